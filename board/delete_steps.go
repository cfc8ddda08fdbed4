package board

// A large tree is deleted from its leaves upwards, newest first. What is left stays an ordinary tree until the last step.

import (
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
)

// deleteSome is a step of [stepwise.Delete].
func (tx *tx) deleteSome(c *stepwise.Change) (done bool, _ error) {
	root, err := tx.task(c.TaskID)
	if err != nil {
		return false, err
	}
	tx.erased.moreToCome = true
	for tx.step.Room() > 0 {
		size, err := tx.Count(`SELECT count(*) FROM (SELECT 1 FROM lineage WHERE ancestor_id = $1 LIMIT $2) some_tasks`, root.id, stepwise.MinTasks+1)
		if err != nil {
			return false, err
		}
		if size <= stepwise.MinTasks {
			if done, err := tx.unlinkDependents(root, root); !done {
				return false, err
			}
			tx.erased.moreToCome = false
			return true, tx.deleteRest(root)
		}
		// Stored already now, so that no group in the tree ends for having lost its last open step.
		if _, err := stepwise.Save(tx.Tx, *c); err != nil {
			return false, err
		}
		if err := tx.deleteLeaves(root); err != nil {
			return false, err
		}
	}
	return false, nil
}

func (tx *tx) deleteLeaves(root *task) error {
	var parentIDs []store.RowID
	_, err := tx.forSome(func(leaf *task) error {
		if done, err := tx.unlinkDependents(leaf, root); !done {
			return err
		}
		parentIDs = append(parentIDs, leaf.parentID)
		return tx.removeTree(leaf, []*task{leaf})
	}, `SELECT l.task_id FROM lineage l WHERE l.ancestor_id = $1 AND NOT EXISTS (SELECT 1 FROM tasks s WHERE s.parent_id = l.task_id)
		ORDER BY l.task_id DESC`, root.id)
	if err != nil {
		return err
	}
	parents, err := tx.tasksByID(sliceutil.Unique(parentIDs))
	if err != nil {
		return err
	}
	return sliceutil.ForEach(parents, tx.refreshDoomed)
}

// refreshDoomed refreshes a task that is soon to be deleted, and has lost a subtask or a blocker. If that makes it ready it goes to
// the backlog, since nobody meant its work to start.
func (tx *tx) refreshDoomed(t *task) error {
	if err := tx.refresh(t); err != nil || !t.ready {
		return err
	}
	return tx.moveAlong(t, t.project.firstColumn(BacklogStage))
}

// dependentsOutside selects the blockers b by which tasks d outside the tree of task $1 depend on a task in it.
const dependentsOutside = `FROM lineage l CROSS JOIN blockers b CROSS JOIN tasks d WHERE l.ancestor_id = $1 AND b.blocker_id = l.task_id
	AND d.id = b.task_id AND NOT EXISTS (SELECT 1 FROM lineage i WHERE i.ancestor_id = $1 AND i.task_id = d.id)`

// mustHaveNoOpenDependents refuses to delete a tree that an open task depends on, since unblocking that could start work that nobody
// meant to start.
func (tx *tx) mustHaveNoOpenDependents(t *task) error {
	id, err := tx.QueryID(`SELECT min(d.id) `+dependentsOutside+` AND d.status`+isOpen, t.id)
	if err != nil || id == 0 {
		return err
	}
	dependent, err := tx.task(id)
	if err != nil {
		return err
	}
	blockers, err := tx.blockersWithin(dependent, t)
	if err != nil {
		return err
	}
	return Conflict.Errorf("%[1]s depends on %[2]s. Remove that blocker from %[1]s first.", dependent.key(), blockers[0].key())
}

func (tx *tx) blockersWithin(dependent, top *task) ([]*task, error) {
	return tx.tasksFrom(`SELECT b.blocker_id FROM blockers b CROSS JOIN lineage l
		WHERE b.task_id = $1 AND l.ancestor_id = $2 AND l.task_id = b.blocker_id ORDER BY b.blocker_id`, dependent.id, top.id)
}

// unlinkDependents removes t and its subtasks from the blockers of other tasks. root is the top of all that is being deleted.
func (tx *tx) unlinkDependents(t, root *task) (done bool, _ error) {
	return tx.forSome(func(dependent *task) error {
		blockers, err := tx.blockersWithin(dependent, t)
		if err != nil {
			return err
		}
		if err := sliceutil.ForEach(blockers, func(blocker *task) error { return tx.unlink(dependent, blocker) }); err != nil {
			return err
		}
		line, err := tx.lineFrom(dependent.id)
		if err != nil {
			return err
		}
		if !slices.Contains(line, root) {
			return tx.refreshSubtree(dependent)
		}
		open, err := tx.tasksFrom(openInTree, dependent.id)
		if err != nil {
			return err
		}
		return sliceutil.ForEach(open, tx.refreshDoomed)
	}, `SELECT DISTINCT d.id `+dependentsOutside+` ORDER BY d.id`, t.id)
}

func (tx *tx) unlink(t, blocker *task) error {
	if err := tx.Exec(`DELETE FROM blockers WHERE task_id = $1 AND blocker_id = $2`, t.id, blocker.id); err != nil {
		return err
	}
	return tx.record(t, store.Event{Kind: EventChanged, Field: PropBlockedBy, Subject: blocker.id, Before: blocker.key()})
}

// mustNotBeDeleting refuses a blocker that is about to go.
func (tx *tx) mustNotBeDeleting(t *task) error {
	if deleting, err := stepwise.Covers(tx.Tx, t.id, stepwise.Delete); !deleting {
		return err
	}
	return Conflict.Errorf("%s is being deleted, so nothing can wait for it.", t.key())
}
