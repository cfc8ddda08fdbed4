package board

import (
	"context"
	"slices"
)

// DeleteTask removes a task with its subtasks and their history, for good. Their keys are never used again.
// Only admins can, and not while another task depends on one of them.
func (b *Board) DeleteTask(ctx context.Context, a Actor, ref string) error {
	return change(ctx, b, a, func(tx *tx) error {
		t, err := tx.findTask(ref)
		if err != nil {
			return err
		}
		if err := firstError(tx.me.mustBeAdmin("delete a task"), tx.mustHaveNoDependents(t)); err != nil {
			return err
		}
		doomed, err := loadAll(tx, tx.task, `SELECT task_id FROM lineage WHERE ancestor_id = $1 ORDER BY task_id`, t.id)
		if err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM blockers WHERE task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = $1)`, t.id); err != nil {
			return err
		}
		slices.Reverse(doomed) // subtasks before their parents
		if err := forEach(doomed, tx.erase); err != nil {
			return err
		}
		if err := tx.appendEvent(t.project, t.parentID, event{kind: EventDeleted, before: t.key()}); err != nil {
			return err
		}
		tx.topics[accessChanged] = true
		if t.status.Ended() {
			return nil // its parent was not waiting for it
		}
		return tx.subtasksChanged(t.parentID)
	})
}

func (tx *tx) mustHaveNoDependents(t *task) error {
	number, err := tx.id(`SELECT t.number FROM lineage l JOIN blockers b ON b.blocker_id = l.task_id JOIN tasks t ON t.id = b.task_id
		WHERE l.ancestor_id = $1 AND t.id NOT IN (SELECT task_id FROM lineage WHERE ancestor_id = $1) ORDER BY t.id LIMIT 1`, t.id)
	if number == 0 {
		return err
	}
	return refuse(Conflict, "%s depends on %s or one of its subtasks. Remove that link first.", taskKey(t.project.key, int64(number)), t.key())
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
