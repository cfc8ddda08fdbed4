package board

import (
	"context"
	"maps"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

const cancelledByHandle = "The assistant that asked for it cancelled its request."

// HandleReply is what the same call without a handle would have returned when its wait ended.
//
// It is stored as JSON, which makes a fixed format of every type that it holds: a field keeps its tag, and a new field
// is tagged omitzero. Replies that an earlier release stored lack the new field, so its zero value must make sense.
type HandleReply struct {
	// Waited is set for a [WaitHandle] and an [AskHandle], and Task for an [AskHandle] and a [CreateHandle].
	Waited Waited `json:"Waited"`
	Task   *Task  `json:"Task"`
}

// setMessages puts the messages of any kind of reply in Waited, in place of those that were unseen when the wait ended.
func (r *HandleReply) setMessages(messages []Message) {
	r.Waited.Messages = messages
	if r.Task != nil {
		r.Task.Messages = nil
	}
}

// CancelHandle ends a wait. For an [AskHandle] it withdraws the question. For a [CreateHandle] it asks to cancel the task,
// and the handle ends when the task does: as completed, if the work was done first. An ended handle is left as it is.
func (b *Board) CancelHandle(ctx context.Context, a Actor, id string) error {
	return b.inTx(ctx, a, store.WriteOwn|store.OpenToSubmitters, func(tx *tx) error {
		h, err := tx.findHandle(id)
		if err != nil || h.status != Working {
			return err
		}
		return tx.cancelHandle(h)
	})
}

func (tx *tx) cancelHandle(h *handle) error {
	if h.kind == WaitHandle {
		return tx.endHandle(h, Cancelled, nil)
	}
	if err := tx.Me.MustBeAbleToWrite(); err != nil {
		return err
	}
	if h.kind == AskHandle {
		if err := tx.withdraw(h.question, h.tasks[0], cancelledByHandle); err != nil {
			return err
		}
		return tx.endHandle(h, Cancelled, nil)
	}
	if err := tx.Exec(`UPDATE handles SET cancel_requested = TRUE WHERE id = $1`, h.id); err != nil {
		return err
	}
	return tx.cancel(h.tasks[0], cancelledByHandle)
}

// endHandles ends the handles whose waits this transaction ended. It runs just before the commit, so that their replies
// show all of the transaction's changes.
func (tx *tx) endHandles() error {
	if len(tx.waitsMayEnd) == 0 {
		return nil
	}
	tasks := sqldb.SetOf(tx.SQL, slices.Collect(maps.Keys(tx.waitsMayEnd)))
	ids, err := tx.QueryIDs(`SELECT DISTINCT h.id FROM `+tasks.From+` CROSS JOIN handle_tasks w CROSS JOIN handles h
		WHERE w.task_id = s.value AND h.id = w.handle_id AND h.status = 'working' AND h.expires_at > $2 ORDER BY h.id`, tasks.Arg, tx.Now)
	if err != nil {
		return err
	}
	cards := new(lastCards)
	return sliceutil.ForEach(ids, func(id store.RowID) error {
		h, err := tx.handle(id)
		switch {
		case err != nil:
			return err
		case !h.over() && h.mustBeAbleToEnd() == nil:
			return nil
		case h.cancelRequested && h.tasks[0].status == Cancelled:
			return tx.endHandle(h, Cancelled, nil)
		}
		reply, err := tx.replyOf(h, cards)
		if err != nil {
			return err
		}
		reply.trim()
		return tx.endHandle(h, Completed, reply)
	})
}

// endsWaits reports whether an event of this kind can end a wait on its task.
func endsWaits(k EventKind) bool {
	return k == EventEnded || k == EventSettled || k == EventCancelRequested || k == EventReleased
}

// endHandle gives a handle its final status, and stores the reply of a completed one.
func (tx *tx) endHandle(h *handle, status Status, reply *HandleReply) error {
	if err := tx.renewHandle(h); err != nil {
		return err
	}
	tx.Wake(wake.Task(h.tasks[0].id))
	return tx.Exec(`UPDATE handles SET status = $2, ended_at = $3, reply = $4 WHERE id = $1`, h.id, status, tx.Now, store.JSON(&reply))
}

func (tx *tx) eraseHandles(t *task) error {
	return tx.Exec(`DELETE FROM handles WHERE id IN (SELECT handle_id FROM handle_tasks WHERE task_id = $1)`, t.id)
}

// replyOf builds a handle's reply. It acts as the handle's assistant, in the handle's scope, since the caller may be
// anybody whose change ended the wait.
func (tx *tx) replyOf(h *handle, cards *lastCards) (r *HandleReply, err error) {
	defer func(me store.Caller) { tx.Me = me }(tx.Me)
	tx.Me = store.Caller{ID: h.assistantID, RootID: h.rootID, Kind: store.AssistantActor, ProjectID: h.projectID, TaskID: h.taskID}
	err = tx.Row(`SELECT o.id, o.role, a.submit_only FROM actors a JOIN actors o ON o.id = a.owner_id WHERE a.id = $1`, h.assistantID).
		Scan(&tx.Me.PersonID, &tx.Me.Role, &tx.Me.SubmitOnly)
	if err != nil {
		return nil, err
	}
	r = new(HandleReply)
	if h.kind != CreateHandle {
		r.Waited, err = tx.showAwaited(h.awaited, cards)
		if err != nil {
			return nil, err
		}
	}
	if h.kind != WaitHandle {
		r.Task = new(Task)
		*r.Task, err = tx.showTask(h.tasks[0])
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// deliver gives a completed handle's reply to its assistant. The first time, that collects the answers in it, and
// adds the messages that are unseen by then.
func (tx *tx) deliver(h *handle) (r *HandleReply, err error) {
	var delivered bool
	if err := tx.Row(`SELECT reply, delivered FROM handles WHERE id = $1`, h.id).Scan(store.JSON(&r), &delivered); err != nil {
		return nil, err
	}
	if delivered {
		return r, nil
	}
	if err := tx.MustWrite(); err != nil {
		return nil, err
	}
	if err := tx.collectIn(r, h.tasks[0]); err != nil {
		return nil, err
	}
	messages, err := tx.handleMessages(h)
	if err != nil {
		return nil, err
	}
	r.setMessages(messages)
	return r, tx.Exec(`UPDATE handles SET reply = $2, delivered = TRUE WHERE id = $1`, h.id, store.JSON(&r))
}

// handleMessages returns the unseen messages for a handle's reply. It keeps to the handle's scope, since the reply is stored,
// and a token that is narrower than the caller's may read it later.
func (tx *tx) handleMessages(h *handle) ([]Message, error) {
	defer func(me store.Caller) { tx.Me = me }(tx.Me)
	tx.Me.TaskID = h.taskID
	if h.claim != nil {
		h.claim.given = true // by the call that made the handle
	}
	messages, _, err := tx.messagesDuring(h.awaited, watchNothing)
	return messages, err
}

// collectIn marks as collected only the answers that a reply holds, and sets their CollectedAt in the reply.
func (tx *tx) collectIn(r *HandleReply, t *task) error {
	questions := []*Question{r.Waited.Question}
	if r.Task != nil {
		for i := range r.Task.Questions {
			questions = append(questions, &r.Task.Questions[i])
		}
	}
	return sliceutil.ForEach(questions, func(q *Question) error {
		if q == nil || q.State == Unanswered {
			return nil
		}
		id, err := tx.QueryID(`SELECT id FROM questions WHERE public_id = $1`, q.ID)
		if err != nil {
			return err
		}
		if err := tx.collect(t, id); err != nil {
			return err
		}
		at, err := sqldb.Value[store.Instant](tx.SQL, `SELECT collected_at FROM questions WHERE id = $1`, id)
		q.CollectedAt = at.Time()
		return err
	})
}
