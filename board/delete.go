package board

import (
	"context"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// DeleteTask removes a task with its subtasks and their history, for good. Their keys are never used again.
// Only admins can, and not while an open task depends on one of them. Ended tasks lose their links to them.
func (b *Board) DeleteTask(ctx context.Context, a Actor, ref string) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		t, err := tx.findTask(ref)
		if err != nil {
			return err
		}
		if err := tx.Me.MustBeAdmin("delete a task"); err != nil {
			return err
		}
		if err := tx.unlinkDependents(t); err != nil {
			return err
		}
		doomed, err := store.LoadAll(tx.Tx, tx.task, `SELECT task_id FROM lineage WHERE ancestor_id = $1 ORDER BY task_id`, t.id)
		if err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM blockers WHERE task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = $1)`, t.id); err != nil {
			return err
		}
		slices.Reverse(doomed) // subtasks before their parents
		if err := sliceutil.ForEach(doomed, tx.erase); err != nil {
			return err
		}
		if err := tx.AppendEvent(t.project.ProjectRow, t.parentID, store.Event{Kind: EventDeleted, Before: t.key()}); err != nil {
			return err
		}
		tx.Wake(wake.AccessChanged)
		if t.status.Ended() {
			return nil // its parent was not waiting for it
		}
		return tx.subtasksChanged(t.parentID)
	})
}

// unlinkDependents removes the links from other tasks to t and its subtasks. An open task's link is refused,
// since losing it could start work that nobody meant to start.
func (tx *tx) unlinkDependents(t *task) error {
	links, err := sqldb.All(tx.SQL, func(r sqldb.Row) (ids [2]store.RowID, err error) {
		err = r.Scan(&ids[0], &ids[1])
		return ids, err
	}, `SELECT b.task_id, b.blocker_id FROM lineage l JOIN blockers b ON b.blocker_id = l.task_id
		WHERE l.ancestor_id = $1 AND b.task_id NOT IN (SELECT task_id FROM lineage WHERE ancestor_id = $1) ORDER BY b.task_id, b.blocker_id`, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(links, func(ids [2]store.RowID) error {
		pair, err := tx.tasksByID(ids[:])
		if err != nil {
			return err
		}
		dependent, blocker := pair[0], pair[1]
		if !dependent.status.Ended() {
			return Conflict.Errorf("%[1]s depends on %[2]s. Remove that blocker from %[1]s first.", dependent.key(), blocker.key())
		}
		return tx.changeBlockers(dependent, nil, []string{blocker.publicID})
	})
}

func (tx *tx) erase(t *task) error {
	if err := tx.eraseHandles(t); err != nil {
		return err
	}
	if err := tx.unindex(t); err != nil {
		return err
	}
	if err := tx.recount(t.counted, -1); err != nil {
		return err
	}
	delete(tx.tasks, t.id)
	return tx.Exec(`DELETE FROM tasks WHERE id = $1`, t.id)
}
