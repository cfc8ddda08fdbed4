package board

import (
	"context"
	"strconv"

	"docket/board/internal/sliceutil"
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
	return tx.archiveSubtasks(t, archived)
}

// archiveSubtasks archives or puts back what has ended beneath a task. It leaves what is open, and only asked to cancel.
func (tx *tx) archiveSubtasks(t *task, archived bool) error {
	// Parents come first, since whether a failure is stuck depends on those above it.
	ended, err := tx.tasksFrom(`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id
		WHERE l.ancestor_id = $1 AND t.id <> $1 AND NOT t.status`+isOpen+` ORDER BY t.depth, t.id`, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(ended, func(s *task) error {
		// A task that only carries a question was archived by its own ending.
		if s.archived == archived || s.archived && s.questionOnly {
			return tx.updateStuckRows(s)
		}
		return tx.setArchived(s, archived)
	})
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
