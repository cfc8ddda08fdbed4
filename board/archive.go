package board

import (
	"context"
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/stepwise"
	"docket/board/runs"
)

// Archive takes an ended task off the board with its ended subtasks, or puts them back. Search still finds them. Only people can.
func (b *Board) Archive(ctx context.Context, a Actor, ref string, archived bool) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "archive a task", func(tx *tx, t *task) error { return tx.archive(t, archived) })
}

func (tx *tx) archive(t *task, archived bool) error {
	if !t.status.Ended() {
		return Conflict.Errorf("%s is still open. Finish or cancel it first.", t.key())
	}
	if t.archived == archived {
		return nil
	}
	if err := tx.setArchived(t, archived); err != nil {
		return err
	}
	if archived {
		if err := runs.AbandonTree(tx.Tx, t.id); err != nil {
			return err
		}
	}
	return tx.archiveSubtasks(t)
}

// archiveSubtasks archives or puts back what has ended beneath a task, as the task itself just was. It leaves what is open, and
// only asked to cancel.
func (tx *tx) archiveSubtasks(t *task) error {
	if err := tx.begin(t.project, stepwise.Change{Kind: stepwise.Archive, TaskID: t.id}); err != nil {
		return err
	}
	if !t.archived {
		return tx.uncoverFailures(t)
	}
	// The failures that later steps will archive are no longer stuck either.
	return tx.Exec(`DELETE FROM stuck WHERE reason = $2 AND task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = $1)`, t.id, StuckFailed.stored())
}

// archiveSome is a step of [stepwise.Archive].
func (tx *tx) archiveSome(c *stepwise.Change) (done bool, _ error) {
	top, err := tx.task(c.TaskID)
	if err != nil {
		return false, err
	}
	// A task that only carries a question was archived by its own ending.
	return tx.forSome(func(s *task) error {
		c.DoneID = s.id
		if err := tx.setArchived(s, top.archived); err != nil {
			return err
		}
		return tx.uncoverFailures(s)
	}, `SELECT t.id FROM lineage l CROSS JOIN tasks t WHERE l.ancestor_id = $1 AND l.task_id > $2 AND t.id = l.task_id
		AND NOT t.status`+isOpen+` AND t.archived <> $3 AND NOT (t.archived AND t.question_only) ORDER BY l.task_id`, top.id, int64(c.DoneID), top.archived)
}

// catchUpWithArchiving is for a task that a step has just cancelled. If its tree was archived meanwhile, that passed it over as open.
func (tx *tx) catchUpWithArchiving(t *task) error {
	if !tx.resumed || !t.status.Ended() || t.archived {
		return nil
	}
	if archived, err := tx.isWithinArchived(t); !archived {
		return err
	}
	return tx.setArchived(t, true)
}

// uncoverFailures follows the putting back of a task. The failures beneath it that are not archived themselves are stuck again.
func (tx *tx) uncoverFailures(t *task) error {
	if t.archived {
		return nil
	}
	failed, err := tx.tasksFrom(`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id
		WHERE l.ancestor_id = $1 AND t.status = 'failed' AND NOT t.archived ORDER BY t.id`, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(failed, tx.updateStuckRows)
}

// isWithinArchived reports whether a task, or one above it, is archived. The two differ for a subtask that ended afterwards,
// or was put back alone.
func (tx *tx) isWithinArchived(t *task) (bool, error) {
	if t.archived || t.parentID == 0 {
		return t.archived, nil
	}
	parent, err := tx.task(t.parentID)
	if err != nil {
		return false, err
	}
	return tx.isWithinArchived(parent)
}

func (tx *tx) setArchived(t *task, archived bool) error {
	if archived {
		if err := tx.noteArchiving(t); err != nil {
			return err
		}
	}
	t.archived = archived
	if err := tx.recordChange(t, PropArchived, strconv.FormatBool(!archived), strconv.FormatBool(archived)); err != nil {
		return err
	}
	return tx.save(t)
}
