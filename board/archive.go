package board

import (
	"context"
	"strconv"
)

// Archive takes an ended task off the board, or puts it back. Search still finds it. Only people can.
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
	t.archived = archived
	if err := tx.recordChange(t, PropArchived, strconv.FormatBool(!archived), strconv.FormatBool(archived)); err != nil {
		return err
	}
	return tx.save(t)
}
