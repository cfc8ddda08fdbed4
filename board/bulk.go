package board

import (
	"context"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// UpdateTasks makes one change to up to 100 tasks. If it is refused for any, none is changed. c.Task is ignored. Only people can.
func (b *Board) UpdateTasks(ctx context.Context, a Actor, tasks []string, c TaskChange) error {
	return b.actOnEach(ctx, a, tasks, func(tx *tx, t *task) error {
		c.Task = t.publicID
		_, err := tx.update(c)
		return err
	})
}

// ReopenTasks reopens those of up to 100 tasks that have ended. Only people can.
func (b *Board) ReopenTasks(ctx context.Context, a Actor, tasks []string) error {
	return b.actOnEach(ctx, a, tasks, func(tx *tx, t *task) error {
		if err := t.mustNotBeQuestionOnly(); err != nil {
			return err
		}
		if !t.status.Ended() {
			return nil
		}
		return tx.reopen(t, "")
	})
}

// ArchiveTasks archives up to 100 ended tasks. If any is still open, none is archived. Only people can.
func (b *Board) ArchiveTasks(ctx context.Context, a Actor, tasks []string) error {
	return b.actOnEach(ctx, a, tasks, func(tx *tx, t *task) error { return tx.archive(t, true) })
}

// actOnEach runs act on each task in one transaction. The first refusal undoes them all, and its message names the task.
func (b *Board) actOnEach(ctx context.Context, a Actor, refs []string, act func(*tx, *task) error) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		tasks, err := tx.findTasks(refs)
		if err != nil {
			return err
		}
		if err := tx.Me.MustBePerson("change many tasks at once"); err != nil {
			return err
		}
		return sliceutil.ForEach(tasks, func(t *task) error {
			err := act(tx, t)
			if err == nil {
				return nil
			}
			e := *ErrorOf(err)
			if !strings.Contains(e.Message, t.key()) {
				e.Message = t.key() + ": " + e.Message
			}
			e.Message += " No task was changed."
			return &e
		})
	})
}
