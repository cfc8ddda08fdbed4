package board

import (
	"context"

	"docket/board/decision"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/resultschema"
	"docket/board/submission"
)

// tx is a transaction with the tasks that it has loaded. It keeps one copy of each, so that a cascade
// which comes back to a task sees what was already done to it.
type tx struct {
	*store.Tx
	board *Board

	projects    map[store.RowID]*project
	tasks       map[store.RowID]*task
	waitsMayEnd map[store.RowID]bool // tasks whose handles are checked before the commit
	changed     map[store.RowID]bool // tasks whose delegations are brought up to date before the commit
	erased      erased
	schemas     map[string]*resultschema.Schema // by their text
	checker     *resultschema.Checker           // nil unless [withSchemaChecks] opened the transaction
	step        stepwise.Step
	resumed     bool     // it takes a later step of a change
	unfinished  []queued // the changes that it has left for later steps
	// questionsChanged is set if some question needs its time of change before the commit.
	questionsChanged bool
	// undo is nil unless a page means to offer Undo for this write.
	undo *undoNotes
}

// inTx runs fn as one operation of an actor, and then any steps that it has left. See [store.Store.InTx].
func (b *Board) inTx(ctx context.Context, a Actor, mode store.Mode, fn func(*tx) error) error {
	_, err := inTxResult(ctx, b, a, mode, func(tx *tx) (struct{}, error) { return struct{}{}, fn(tx) })
	return err
}

// inTxResult is [Board.inTx] for an operation with a result.
func inTxResult[T any](ctx context.Context, b *Board, a Actor, mode store.Mode, fn func(*tx) (T, error)) (T, error) {
	var last *tx
	result, err := store.InTxResult(ctx, b.store, a, mode, func(t *store.Tx) (T, error) {
		last = txOf(t)
		return fn(last)
	})
	if err != nil || len(last.unfinished) == 0 {
		return result, err
	}
	if err := b.finishChanges(ctx, last.unfinished); err != nil {
		var none T
		return none, err
	}
	err = b.showAgain(ctx, a, mode, &result)
	return result, err
}

// transact runs background work, which has no caller. See [store.Store.Transact].
func (b *Board) transact(ctx context.Context, mode store.Mode, fn func(*tx) error) error {
	return b.store.Transact(ctx, mode, func(t *store.Tx) error { return fn(txOf(t)) })
}

// actAsPerson runs fn as a write on one task, and returns the task. It refuses anybody but a person, and act, such as
// "reopen a task", says in the refusal what they tried.
func (b *Board) actAsPerson(ctx context.Context, a Actor, ref, act string, fn func(*tx, *task) error) (Task, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Task, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Task{}, err
		}
		if err := tx.Me.MustBePerson(act); err != nil {
			return Task{}, err
		}
		if err := fn(tx, t); err != nil {
			return Task{}, err
		}
		return tx.showTask(t)
	})
}

// hooks is how the packages beneath board reach tasks within a transaction. [store.Hooks] says when each is called.
type hooks struct{ tx *tx }

func (b *Board) newHooks(t *store.Tx) store.Hooks {
	return hooks{&tx{
		Tx: t, board: b, step: stepwise.Step{Size: b.stepSize},
		projects: map[store.RowID]*project{}, tasks: map[store.RowID]*task{}, waitsMayEnd: map[store.RowID]bool{},
		changed: map[store.RowID]bool{},
	}}
}

// txOf returns the board's transaction that wraps t.
func txOf(t *store.Tx) *tx { return t.Hooks.(hooks).tx }

func (h hooks) ReadAhead(ctx context.Context) {
	_ = h.tx.checkDeadlines()
	_ = h.tx.mustNotBeCancelled(ctx)
}

func (h hooks) CheckDeadlines() error { return h.tx.checkDeadlines() }

func (h hooks) BeforeOperation(ctx context.Context, mode store.Mode) error {
	if id := store.RowID(h.tx.LockedProject()); id != 0 {
		h.tx.projectAhead(id)
	}
	if err := h.tx.mustNotBeCancelled(ctx); err != nil {
		return err
	}
	if mode != store.Write {
		return nil
	}
	h.tx.startUndoNotes(ctx)
	return h.tx.mustBeAsSeen(ctx)
}

func (h hooks) AfterChange(ctx context.Context) error {
	if err := h.tx.saveUndoNotes(); err != nil {
		return err
	}
	return submission.Record(ctx, h.tx.Tx)
}

func (h hooks) BeforeCommit() error {
	if err := h.tx.endHandles(); err != nil {
		return err
	}
	if err := h.tx.trackDelegations(); err != nil {
		return err
	}
	if err := h.tx.eraseCopies(); err != nil || !h.tx.questionsChanged {
		return err
	}
	return decision.StampChanges(h.tx.Tx)
}

func (h hooks) AfterCommit(ctx context.Context) {
	if h.tx.erased.any() {
		h.tx.board.hasDeletedData.Store(true)
		_ = h.tx.board.overwriteDeleted(context.WithoutCancel(ctx)) // the change stands, and a sweep tries again
	}
}

func (h hooks) FindTask(ref string) (taskID, projectID store.RowID, _ error) {
	t, err := h.tx.findTask(ref)
	if err != nil {
		return 0, 0, err
	}
	return t.id, t.project.ID, nil
}

func (h hooks) EventAppended(p *store.ProjectRow, taskID store.RowID, e store.Event) error {
	return h.tx.queueNotices(p, taskID, e)
}

func (h hooks) LinkChanged(taskID store.RowID, e store.Event) error {
	t, err := h.tx.task(taskID)
	if err != nil {
		return err
	}
	if err := h.tx.record(t, e); err != nil {
		return err
	}
	return h.tx.save(t)
}

func (h hooks) Merged(taskID store.RowID, address string, at store.Instant) (string, error) {
	t, err := h.tx.task(taskID)
	if err != nil {
		return "", err
	}
	return h.tx.finishByMerge(t, address, at)
}

func (h hooks) AccessChanged() error { return h.tx.DespiteArchive(h.tx.applyAccessChange) }

func (h hooks) TokenRevoked(assistantID store.RowID) error {
	return h.tx.DespiteArchive(func() error { return h.tx.releaseUnreachableWork(assistantID) })
}

func (h hooks) QueueReminders() error {
	if err := h.tx.sendReminders(); err != nil {
		return err
	}
	return h.tx.sendStuckNotices()
}
