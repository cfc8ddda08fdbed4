package board

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

const (
	defaultHandleTTL = 30 * 24 * time.Hour
	maxOpenHandles   = 10_000
	// maxHandlesOnTask is for each assistant. The write that ends a task also stores the replies of all its handles.
	maxHandlesOnTask = 250
)

// claimedTaskPosition is the position in handle_tasks of the task that the handle's claim is on. It sorts before the
// awaited tasks, which count from 0.
const claimedTaskPosition = -1

var errNoHandle = NotFound.Errorf("There is no such handle, or it has expired. Its task is still on the board.").
	WithToolAdvice("on the board", "on the board: get_board lists your claims and questions")

// HandleKind says what call made a [Handle], which decides what cancelling it does.
type HandleKind string

// The kinds of handle.
const (
	WaitHandle   HandleKind = "wait"
	AskHandle    HandleKind = "ask"
	CreateHandle HandleKind = "create"
)

// Handle is a stored wait, which an assistant polls by its id. It outlives connections and restarts. By default it
// expires after 30 days unless it is polled, and its tasks stay on the board even then.
type Handle struct {
	// ID is empty if there was nothing left to wait for, so that no handle was stored.
	ID   string
	Kind HandleKind
	// Status starts as [Working], and changes once, to [Completed] or [Cancelled].
	Status                          Status
	CreatedAt, UpdatedAt, ExpiresAt time.Time
	// PollInterval and Pending are set while it is working, and Reply once it is completed.
	PollInterval time.Duration
	Pending      *Pending
	Reply        *HandleReply
}

type handle struct {
	id              store.RowID
	publicID        string
	assistantID     store.RowID
	projectID       store.RowID // with taskID and rootID, the scope that it was made in
	taskID          store.RowID
	rootID          store.RowID
	kind            HandleKind
	life            time.Duration
	createdAt       store.Instant
	expiresAt       store.Instant
	cancelRequested bool
	status          Status
	endedAt         store.Instant
	awaited
}

// WaitWithHandle is [Board.Wait] that returns a handle to poll instead of blocking. w.Timeout is ignored.
func (b *Board) WaitWithHandle(ctx context.Context, a Actor, w Wait) (Handle, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Handle, error) { return tx.openHandle(WaitHandle, w) })
}

// AskWithHandle is [Board.Ask] and a wait for the answer, in one transaction.
func (b *Board) AskWithHandle(ctx context.Context, a Actor, n NewQuestion) (Handle, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Handle, error) {
		id, _, err := tx.askOnce(n)
		if err != nil {
			return Handle{}, err
		}
		q, err := tx.question(id)
		if err != nil {
			return Handle{}, err
		}
		return tx.openHandle(AskHandle, Wait{Question: q.publicID, ClaimID: n.ClaimID})
	})
}

// CreateWithHandle is [Board.CreateTask] and a wait for the task to end, in one transaction.
func (b *Board) CreateWithHandle(ctx context.Context, a Actor, n NewTask) (Handle, error) {
	return inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (Handle, error) {
		t, err := tx.createOnce(n)
		if err != nil {
			return Handle{}, err
		}
		return tx.openHandle(CreateHandle, Wait{Tasks: []string{t.publicID}})
	})
}

// openHandle stores a handle for a wait, and polls it once. If the wait is already over, or the holder already has a
// message, it stores nothing and returns the reply at once.
func (tx *tx) openHandle(kind HandleKind, w Wait) (s Handle, err error) {
	if !tx.Me.IsAssistant() {
		return s, Forbidden.Errorf("Only an assistant can have a handle.")
	}
	h := &handle{
		publicID: textutil.NewID(), assistantID: tx.Me.ID, projectID: tx.Me.ProjectID, taskID: tx.Me.TaskID, rootID: tx.Me.RootID, kind: kind,
		life: tx.board.handleTTL, createdAt: tx.Now, expiresAt: tx.Now.Add(tx.board.handleTTL), status: Working,
	}
	h.awaited, err = tx.findAwaited(w)
	if err != nil {
		return s, err
	}
	if err := h.mustBeAbleToEnd(); err != nil {
		return s, err
	}
	if err := tx.keepAlive(h.awaited, true); err != nil {
		return s, err
	}
	messages, forHolder, err := tx.messagesDuring(h.awaited, watchNothing)
	if err != nil {
		return s, err
	}
	if h.over() || forHolder {
		s = Handle{Kind: kind, Status: Completed}
		s.Reply, err = tx.replyOf(h, new(lastCards))
		if err != nil {
			return s, err
		}
		s.Reply.setMessages(messages)
		return s, tx.collectIn(s.Reply, h.tasks[0])
	}
	if err := tx.MustWrite(); err != nil {
		return s, err
	}
	earlier, err := tx.sameHandle(h)
	if err != nil {
		return s, err
	}
	if earlier != nil {
		return tx.pollHandle(earlier)
	}
	if err := tx.insertHandle(h); err != nil {
		return s, err
	}
	return tx.pollHandle(h)
}

func watchNothing(...wake.Topic) {}

// sameHandle finds the working handle of an earlier, identical ask or create, so that a retry gets the same one. Plain
// waits never share a handle, since cancelling one must not end another.
func (tx *tx) sameHandle(h *handle) (*handle, error) {
	if h.kind == WaitHandle {
		return nil, nil
	}
	open, err := tx.handlesOn(h.tasks[0].id, `h.status = 'working' AND h.assistant_id = ? AND h.kind = ?`, h.assistantID, h.kind)
	if err != nil {
		return nil, err
	}
	for _, o := range open {
		if o.projectID == h.projectID && o.taskID == h.taskID && o.rootID == h.rootID &&
			o.questionID() == h.questionID() && o.claimID() == h.claimID() {
			return o, nil
		}
	}
	return nil, nil
}

func (tx *tx) insertHandle(h *handle) error {
	open, err := tx.Count(`SELECT count(*) FROM handles WHERE assistant_id = $1 AND status = 'working' AND expires_at > $2`, h.assistantID, tx.Now)
	if err != nil {
		return err
	}
	if err := refusal.CheckCount("open handles for one assistant", open+1, maxOpenHandles); err != nil {
		return err
	}
	if open >= maxHandlesOnTask {
		if err := tx.checkRoomOnTasks(h); err != nil {
			return err
		}
	}
	h.id, err = tx.QueryID(`INSERT INTO handles (public_id, assistant_id, scope_project_id, scope_task_id, scope_root_id, kind,
			question_id, until_any, claim_id, life_ms, created_at, expires_at, cancel_requested, status)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, FALSE, 'working') RETURNING id`,
		h.publicID, h.assistantID, h.projectID, h.taskID, h.rootID, h.kind, h.questionID(), h.any, h.claimID(),
		h.life.Milliseconds(), h.createdAt, h.expiresAt)
	if err != nil {
		return err
	}
	for position, t := range h.watched() {
		if position == len(h.tasks) {
			position = claimedTaskPosition
		}
		if err := tx.Exec(`INSERT INTO handle_tasks (handle_id, position, task_id) VALUES ($1, $2, $3)`, h.id, position, t.id); err != nil {
			return err
		}
	}
	return nil
}

// checkRoomOnTasks refuses a handle if its assistant already has too many on one of its tasks.
func (tx *tx) checkRoomOnTasks(h *handle) error {
	for _, t := range h.watched() {
		open, err := tx.Count(`SELECT count(*) FROM handle_tasks w CROSS JOIN handles h WHERE w.task_id = $1 AND h.id = w.handle_id
			AND h.status = 'working' AND h.assistant_id = $2 AND h.expires_at > $3`, t.id, h.assistantID, tx.Now)
		if err != nil {
			return err
		}
		if err := refusal.CheckCount("open handles for one assistant on "+t.key(), open+1, maxHandlesOnTask); err != nil {
			return err
		}
	}
	return nil
}

// findHandle finds one of the caller's unexpired handles. A token with a narrower scope than the one that made the
// handle does not find it, since the reply could show tasks outside that scope.
func (tx *tx) findHandle(publicID string) (*handle, error) {
	id, err := tx.QueryID(`SELECT id FROM handles WHERE public_id = $1 AND assistant_id = $2 AND expires_at > $3`,
		textutil.NameKey(publicID), tx.Me.ID, tx.Now)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, errNoHandle
	}
	h, err := tx.handle(id)
	if err != nil {
		return nil, err
	}
	if tx.Me.ProjectID != 0 && tx.Me.ProjectID != h.projectID {
		return nil, errNoHandle
	}
	ok, err := tx.isWithin(tx.Me.TaskID, h.taskID)
	if ok && h.question != nil {
		ok, err = tx.seesRow("questions", h.question.id)
	}
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, errNoHandle
	}
	for _, t := range h.watched() {
		ok, err := tx.sees(t)
		if err != nil {
			return nil, err
		}
		if !ok {
			return nil, errNoHandle
		}
	}
	return h, nil
}

// handlesOn loads the unexpired handles that watch a task and meet an SQL condition, in which h is the handle.
func (tx *tx) handlesOn(taskID store.RowID, condition string, args ...any) ([]*handle, error) {
	var w sqldb.Where
	w.And(`w.task_id = ? AND h.expires_at > ?`, taskID, tx.Now)
	w.And(condition, args...)
	// CROSS JOIN keeps SQLite from starting at all of an assistant's handles.
	return store.LoadAll(tx.Tx, tx.handle,
		`SELECT DISTINCT h.id FROM handle_tasks w CROSS JOIN handles h`+w.String()+`AND h.id = w.handle_id ORDER BY h.id`, w.Args...)
}

// handle loads a handle by its row id, with no access check.
func (tx *tx) handle(id store.RowID) (*handle, error) {
	tasks, err := store.LoadAll(tx.Tx, tx.task, `SELECT task_id FROM handle_tasks WHERE handle_id = $1 ORDER BY position`, id)
	if err != nil {
		return nil, err
	}
	h := &handle{id: id, awaited: awaited{tasks: tasks}}
	var questionID store.RowID
	var claimID string
	var lifeMS int64
	err = tx.Row(`SELECT public_id, assistant_id, scope_project_id, scope_task_id, scope_root_id, kind, question_id, until_any, claim_id,
		life_ms, created_at, expires_at, cancel_requested, status, ended_at FROM handles WHERE id = $1`, id).Scan(
		&h.publicID, &h.assistantID, &h.projectID, &h.taskID, &h.rootID, &h.kind, &questionID, &h.any, &claimID,
		&lifeMS, &h.createdAt, &h.expiresAt, &h.cancelRequested, &h.status, &h.endedAt)
	if err != nil {
		return nil, err
	}
	h.life = store.Milliseconds(lifeMS)
	if questionID != 0 {
		h.question, err = tx.question(questionID)
		if err != nil {
			return nil, err
		}
	}
	if claimID != "" {
		h.held, h.tasks = tasks[0], tasks[1:]
		h.claim, err = tx.claimOn(h.held, claimID)
		if err != nil {
			return nil, err
		}
	}
	return h, nil
}
