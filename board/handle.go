package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// HandleKind says what call made a [Handle], which decides what cancelling it does.
type HandleKind string

// The kinds of handle.
const (
	WaitHandle   HandleKind = "wait"
	AskHandle    HandleKind = "ask"
	CreateHandle HandleKind = "create"
)

// Handle is an assistant's receipt for one wait, which outlives connections and restarts. It expires; its tasks do not.
type Handle struct {
	// ID is empty if there was nothing left to wait for, so that no handle was stored.
	ID   string
	Kind HandleKind
	// Status is [Working], and then for good [Completed] or [Cancelled].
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

// heldPosition marks the task of a handle's claim among those that it waits for.
const heldPosition = -1

// handle loads a handle by row, with no access check.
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
	h.life = store.Milliseconds(lifeMS)
	if err == nil && questionID != 0 {
		h.question, err = tx.question(questionID)
	}
	if err == nil && claimID != "" {
		h.held, h.tasks = tasks[0], tasks[1:]
		h.claim, err = tx.claimOn(h.held, claimID)
	}
	return h, err
}

var errNoHandle = NotFound.Errorf("There is no such handle, or it has expired. Its task is still on the board.").
	WithToolAdvice("on the board", "on the board: get_board lists your claims and questions")

// findHandle finds one of the caller's handles. A narrower scope than it was made in does not, since its reply would say too much.
func (tx *tx) findHandle(publicID string) (*handle, error) {
	id, err := tx.QueryID(`SELECT id FROM handles WHERE public_id = $1 AND assistant_id = $2 AND expires_at > $3`, textutil.NameKey(publicID), tx.Me.ID, tx.Now)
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
	ok, err := tx.inTaskScope(h.taskID)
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

// Handle polls a handle. While it is working, that keeps it and its claim alive. Once it is completed, that collects its answer.
func (b *Board) Handle(ctx context.Context, a Actor, id string) (Handle, error) {
	b.polls.count(b.Now())
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Handle, error) {
		h, err := tx.findHandle(id)
		if err != nil {
			return Handle{}, err
		}
		return tx.pollHandle(h)
	})
}

func (tx *tx) pollHandle(h *handle) (s Handle, err error) {
	if h.status == Working {
		if err := tx.keepAlive(h.awaited, false); err != nil {
			return s, err
		}
		if err := tx.prolong(h); err != nil {
			return s, err
		}
	}
	s = Handle{
		ID: h.publicID, Kind: h.kind, Status: h.status,
		CreatedAt: h.createdAt.Time(), UpdatedAt: h.endedAt.Time(), ExpiresAt: h.expiresAt.Time(),
	}
	switch h.status {
	case Working:
		err = tx.addPending(&s, h)
	case Completed:
		s.Reply, err = tx.deliver(h)
	}
	return s, err
}

// prolong gives a handle a full life again once under a quarter is left, so that polls seldom write.
func (tx *tx) prolong(h *handle) error {
	if h.expiresAt.Since(tx.Now) >= h.life/4 {
		return nil
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	h.expiresAt = tx.Now.Add(h.life)
	return tx.Exec(`UPDATE handles SET expires_at = $2 WHERE id = $1`, h.id, h.expiresAt)
}

// handlesOn loads the unexpired handles that watch a task and meet a condition on h.
func (tx *tx) handlesOn(taskID store.RowID, condition string, args ...any) ([]*handle, error) {
	var w sqldb.Where
	w.And(`w.task_id = ? AND h.expires_at > ?`, taskID, tx.Now)
	w.And(condition, args...)
	// CROSS JOIN keeps SQLite from starting at all of an assistant's handles.
	return store.LoadAll(tx.Tx, tx.handle, `SELECT DISTINCT h.id FROM handle_tasks w CROSS JOIN handles h`+w.String()+`AND h.id = w.handle_id ORDER BY h.id`, w.Args...)
}
