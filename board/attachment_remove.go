package board

import (
	"context"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// RemoveAttachment deletes the content of one of a task's files. Its name stays in the history and in reviews that showed it.
// Only people can, nobody while a review of the file is open, and only admins once one was accepted.
func (b *Board) RemoveAttachment(ctx context.Context, a Actor, ref, id string) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "remove an attachment", func(tx *tx, t *task) error {
		found, err := tx.attachments(t.project, `t.id = $1 AND f.public_id = $2`, t.id, idAtEnd(id))
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return NotFound.Errorf("%s has no attachment %s.", t.key(), textutil.Quote(id))
		}
		f := found[0]
		if f.Removed {
			return nil
		}
		if err := tx.mayRemove(f); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM attachment_chunks WHERE attachment_id = $1`, f.id); err != nil {
			return err
		}
		tx.erased.content = true
		if err := tx.Exec(`UPDATE attachments SET removed = TRUE WHERE id = $1`, f.id); err != nil {
			return err
		}
		if err := tx.record(t, store.Event{Kind: EventDetached, Before: f.Name}); err != nil {
			return err
		}
		return tx.save(t)
	})
}

// mayRemove keeps what was submitted as it was. Admins are let through so that a leaked secret can still be taken down.
func (tx *tx) mayRemove(f Attachment) error {
	reviews, err := sqldb.Values[QuestionState](tx.SQL, `SELECT q.state FROM review_attachments r JOIN questions q ON q.id = r.question_id
		WHERE r.attachment_id = $1`, f.id)
	switch {
	case slices.Contains(reviews, Unanswered):
		return Conflict.Errorf("%s is part of the work under review. Accept or decline that first.", textutil.Quote(f.Name))
	case slices.Contains(reviews, Accepted):
		return tx.Me.MustBeAdmin("remove a file that a review accepted")
	}
	return err
}
