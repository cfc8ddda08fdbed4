package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Reopen starts an ended task's next attempt, and its ended ancestors' too. Earlier outcomes stay as they were.
// Only people can.
func (b *Board) Reopen(ctx context.Context, a Actor, ref, note string) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "reopen a task", func(tx *tx, t *task) error {
		if err := refusal.CheckLength("note", note, refusal.MaxLine); err != nil {
			return err
		}
		if err := t.mustNotBeQuestionOnly(); err != nil {
			return err
		}
		if !t.status.Ended() {
			return Conflict.Errorf("%s is still open.", t.key())
		}
		return tx.reopen(t, note)
	})
}

func (tx *tx) reopen(t *task, note string) error {
	return tx.reopenAttempt(t, note, textutil.OneLine(note))
}

// reopenAttempt reopens a task and its ended ancestors. It puts note in the task's history, and message on its card until
// work starts.
func (tx *tx) reopenAttempt(t *task, note, message string) error {
	if err := tx.mustNotBeGoingAway(t); err != nil {
		return err
	}
	if t.parentID != 0 {
		parent, err := tx.task(t.parentID)
		if err != nil {
			return err
		}
		if parent.status.Ended() {
			err = tx.reopenAttempt(parent, "A subtask was reopened.", "")
		} else {
			err = tx.mustAcceptAdditions(parent)
		}
		if err != nil {
			return err
		}
	}
	if err := tx.startAttempt(t, note, message); err != nil {
		return err
	}
	return tx.subtasksChanged(t.parentID)
}

// startAttempt reopens a task whose parent is open. The caller must refresh that parent.
func (tx *tx) startAttempt(t *task, note, message string) error {
	queue, err := tx.queueFor(t)
	if err != nil {
		return err
	}
	was, wasArchived := t.status, t.archived
	if err := tx.record(t, store.Event{Kind: EventReopened, Before: string(was), After: string(Working), Note: note}); err != nil {
		return err
	}
	t.attempt++
	t.status, t.archived, t.statusMessage = Working, false, message
	t.home, t.rank = queue, t.project.bottomRank()
	if err := tx.save(t); err != nil {
		return err
	}
	if wasArchived {
		if err := tx.archiveSubtasks(t); err != nil {
			return err
		}
	}
	if was == Completed {
		return tx.refreshDependents(t)
	}
	return nil
}
