package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// Wait says what to wait for: one question, or up to 100 tasks. With neither, it is the scope's own task.
type Wait struct {
	Question string
	Tasks    []string
	// Any ends the wait with the first of Tasks, not the last.
	Any bool
	// ClaimID names a claim to keep renewing while the wait lasts. The default is the claim that the token
	// was made for, or the caller's claim on the question's task.
	ClaimID string
	// Timeout is at most 240 seconds. Zero checks once, without waiting.
	Timeout time.Duration
	// Worker is set if the caller only runs the program that does the work. A message then does not end the wait.
	Worker bool
}

// Waited is how things stood when a wait returned.
type Waited struct {
	// Ended is false if the time was up, or if a holder's wait returned early.
	Ended    bool      `json:"Ended"`
	Question *Question `json:"Question"`
	// Tasks have their results, cut as in a list.
	Tasks []Card `json:"Tasks"`
	// CancelRequested is the key of the caller's claimed task, if it should stop work on that.
	CancelRequested string `json:"CancelRequested"`
	// ClaimLost says how the caller's claim was lost, if it was, in words for a caller that has MCP tools.
	ClaimLost string `json:"ClaimLost"`
	// Messages holds those that the caller has not seen, on the awaited tasks and on the task that it waits from.
	Messages []Message `json:"Messages,omitzero"`
}

// awaited is a Wait with its rows loaded.
type awaited struct {
	question *question
	tasks    []*task // or the question's task
	any      bool
	claim    *claim
	held     *task
}

// Wait returns when the question or the tasks have ended, or the time is up, which is no error.
// A holder's wait also returns when cancelling its task is requested, its claim is lost or it has a message.
func (b *Board) Wait(ctx context.Context, a Actor, w Wait) (Waited, error) {
	var waited Waited
	first := true
	slot := b.store.Slot(a, wake.WaitSlot)
	err := b.store.Waits.Hold(ctx, slot, w.Timeout, func(watch func(...wake.Topic)) (over bool, within time.Duration, err error) {
		waited, err = inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Waited, error) {
			s, err := tx.findAwaited(w)
			if err != nil {
				return Waited{}, err
			}
			watch(s.topics()...)
			if s.claim != nil {
				w.ClaimID, within = s.claim.id, s.claim.lease/4
			}
			if err := s.mustBeAbleToEnd(); err != nil && w.Timeout > 0 {
				return Waited{}, err
			}
			if err := tx.keepAlive(s, first); err != nil {
				return Waited{}, err
			}
			if err := tx.collectAwaited(s); err != nil {
				return Waited{}, err
			}
			shown, err := tx.showAwaited(s, new(lastCards))
			if err != nil {
				return Waited{}, err
			}
			var forHolder bool
			shown.Messages, forHolder, err = tx.messagesDuring(s, watch)
			over = s.over() || forHolder && !w.Worker
			return shown, err
		})
		first = false
		return over, within, err
	})
	return waited, err
}

func (tx *tx) findAwaited(w Wait) (s awaited, err error) {
	s.any = w.Any
	switch {
	case w.Question != "" && len(w.Tasks) > 0, w.Question == "" && len(w.Tasks) == 0 && tx.Me.TaskID == 0:
		return s, Invalid.Errorf("Give either a question or tasks to wait for.")
	case w.Question != "":
		s.tasks = make([]*task, 1)
		s.question, s.tasks[0], err = tx.findQuestion(w.Question)
	default:
		s.tasks, err = tx.findTasks(w.Tasks)
	}
	if err != nil {
		return s, err
	}
	// Waiting for tasks never renews the claims on them. Another instance of the assistant may hold those,
	// and they must lapse if it has died.
	if id := cmp.Or(w.ClaimID, tx.Me.ClaimID); id != "" {
		s.claim, s.held, err = tx.findClaim(id)
	} else if t := s.tasks[0]; s.question != nil && t.claim != nil && t.claim.assistantID == tx.Me.ID {
		s.claim, s.held = t.claim, t
		// Any copy may come for an answer that get_board lists, but it is the holder that waits for an open question.
		s.claim.given = s.claim.given || !s.ended()
	}
	return s, err
}

func (s awaited) questionID() store.RowID {
	if s.question == nil {
		return 0
	}
	return s.question.id
}

func (s awaited) claimID() string {
	if s.claim == nil {
		return ""
	}
	return s.claim.id
}

// watched returns the tasks whose changes can end the wait: those waited for, and then the claimed one.
func (s awaited) watched() []*task {
	if s.held == nil {
		return s.tasks
	}
	return append(slices.Clip(s.tasks), s.held)
}

func (s awaited) topics() []wake.Topic {
	var all []wake.Topic
	for _, t := range s.watched() {
		all = append(all, wake.Task(t.id))
	}
	return all
}

func (s awaited) over() bool { return s.ended() || s.claimLost() || s.mustStop() }

// mustBeAbleToEnd refuses a wait that cannot end while some project stays archived.
func (s awaited) mustBeAbleToEnd() error {
	if s.over() {
		return nil
	}
	var refused error
	for _, t := range s.tasks {
		switch {
		case t.status.Ended():
		case !t.project.IsActive():
			refused = t.project.MustBeActive()
		case s.any:
			return nil
		}
	}
	return refused
}

func (s awaited) claimLost() bool { return s.claim != nil && s.claim.lost() }

func (s awaited) mustStop() bool {
	return s.claim != nil && s.claim.ending == "" && s.held.cancelRequested
}

func (s awaited) ended() bool {
	if s.question != nil {
		return s.question.state != Unanswered
	}
	ended := 0
	for _, t := range s.tasks {
		if t.status.Ended() {
			ended++
		}
	}
	return ended == len(s.tasks) || s.any && ended > 0
}

// keepAlive renews the waiter's claim on the wait's first check, and then whenever a fifth of its period has passed: every 6
// minutes or so for a claim of 30.
func (tx *tx) keepAlive(s awaited, first bool) error {
	c := s.claim
	if c == nil || c.ending != "" || tx.Me.MustBeAbleToWrite() != nil || !first && c.expiresAt.Since(tx.Now) > c.lease*4/5 {
		return nil
	}
	return tx.renew(s.held)
}

// collectAwaited marks the awaited answer, or the awaited tasks that have ended, as read.
func (tx *tx) collectAwaited(s awaited) error {
	if s.question != nil {
		return tx.collect(s.tasks[0], s.question.id)
	}
	return sliceutil.ForEach(s.tasks, func(t *task) error {
		if !t.status.Ended() {
			return nil
		}
		return tx.markRead(t)
	})
}

// messagesDuring returns the caller's unseen messages on the tasks of a wait, and whether one is for it as a task's holder.
// A holder need not give its claim to wait for subtasks, so without one their parent counts too. watch is told of that parent.
func (tx *tx) messagesDuring(s awaited, watch func(...wake.Topic)) (messages []Message, forHolder bool, err error) {
	tasks := slices.Clip(s.watched())
	if parentID := s.tasks[0].parentID; s.claim == nil && parentID != 0 && tx.Me.IsAssistant() {
		parent, err := tx.task(parentID)
		if err != nil {
			return nil, false, err
		}
		visible, err := tx.sees(parent)
		if err != nil {
			return nil, false, err
		}
		if visible && tx.holds(parent) {
			watch(wake.Task(parent.id))
			tasks = append(tasks, parent)
		}
	}
	messages, err = tx.unseenMessages(tasks...)
	forHolder = slices.ContainsFunc(messages, func(m Message) bool {
		return m.Collectable && slices.ContainsFunc(tasks, func(t *task) bool { return tx.holds(t) && t.key() == m.Task })
	})
	return messages, forHolder, err
}

func (tx *tx) showAwaited(s awaited, cards *lastCards) (w Waited, err error) {
	w.Ended = s.ended()
	switch {
	case s.claimLost():
		w.ClaimLost = lostError(s.claim, s.held).MessageForTools()
	case s.mustStop():
		w.CancelRequested = s.held.key()
	}
	if s.question == nil {
		w.Tasks, err = cards.of(tx, s.tasks)
		return w, err
	}
	q, err := tx.showQuestion(s.question.id)
	w.Question = &q
	return w, err
}

// wakeAncestors wakes the waits on a task's ancestors. It is needed when a question changes, since a handle reports the
// questions of its task's descendants too.
func (tx *tx) wakeAncestors(t *task) error {
	if t.parentID == 0 {
		return nil
	}
	ancestors, err := tx.QueryIDs(`SELECT ancestor_id FROM lineage WHERE task_id = $1`, t.id)
	for _, id := range ancestors {
		tx.Wake(wake.Task(id))
	}
	return err
}
