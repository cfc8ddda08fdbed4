package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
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
	id              rowID
	publicID        string
	assistantID     rowID
	projectID       rowID // with taskID and rootID, the scope that it was made in
	taskID          rowID
	rootID          rowID
	kind            HandleKind
	life            time.Duration
	createdAt       instant
	expiresAt       instant
	cancelRequested bool
	status          Status
	endedAt         instant
	awaited
}

// heldPosition marks the task of a handle's claim among those that it waits for.
const heldPosition = -1

// handle loads a handle by row, with no access check.
func (tx *tx) handle(id rowID) (*handle, error) {
	tasks, err := loadAll(tx, tx.task, `SELECT task_id FROM handle_tasks WHERE handle_id = $1 ORDER BY position`, id)
	if err != nil {
		return nil, err
	}
	h := &handle{id: id, awaited: awaited{tasks: tasks}}
	var questionID rowID
	var claimID string
	var lifeMS int64
	err = tx.Row(`SELECT public_id, assistant_id, scope_project_id, scope_task_id, scope_root_id, kind, question_id, until_any, claim_id,
		life_ms, created_at, expires_at, cancel_requested, status, ended_at FROM handles WHERE id = $1`, id).Scan(
		&h.publicID, &h.assistantID, &h.projectID, &h.taskID, &h.rootID, &h.kind, &questionID, &h.any, &claimID,
		&lifeMS, &h.createdAt, &h.expiresAt, &h.cancelRequested, &h.status, &h.endedAt)
	h.life = milliseconds(lifeMS)
	if err == nil && questionID != 0 {
		h.question, err = tx.question(questionID)
	}
	if err == nil && claimID != "" {
		h.held, h.tasks = tasks[0], tasks[1:]
		h.claim, err = tx.claimOn(h.held, claimID)
	}
	return h, err
}

var errNoHandle = NotFound.Errorf("There is no such handle, or it has expired. Its task is still on the board: get_board lists your claims and questions.")

// findHandle finds one of the caller's handles. A narrower scope than it was made in does not, since its reply would say too much.
func (tx *tx) findHandle(publicID string) (*handle, error) {
	id, err := tx.id(`SELECT id FROM handles WHERE public_id = $1 AND assistant_id = $2 AND expires_at > $3`, textutil.NameKey(publicID), tx.me.id, tx.now)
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
	if tx.me.projectID != 0 && tx.me.projectID != h.projectID {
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
	return read(ctx, b, a, func(tx *tx) (Handle, error) {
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
		CreatedAt: h.createdAt.time(), UpdatedAt: h.endedAt.time(), ExpiresAt: h.expiresAt.time(),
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
	if h.expiresAt.since(tx.now) >= h.life/4 {
		return nil
	}
	if err := tx.mustWrite(); err != nil {
		return err
	}
	h.expiresAt = tx.now.add(h.life)
	return tx.Exec(`UPDATE handles SET expires_at = $2 WHERE id = $1`, h.id, h.expiresAt)
}

// handlesOn loads the unexpired handles that watch a task and meet a condition on h.
func (tx *tx) handlesOn(taskID rowID, condition string, args ...any) ([]*handle, error) {
	var w sqldb.Where
	w.And(`w.task_id = ? AND h.expires_at > ?`, taskID, tx.now)
	w.And(condition, args...)
	// CROSS JOIN keeps SQLite from starting at all of an assistant's handles.
	return loadAll(tx, tx.handle, `SELECT DISTINCT h.id FROM handle_tasks w CROSS JOIN handles h`+w.String()+`AND h.id = w.handle_id ORDER BY h.id`, w.Args...)
}
