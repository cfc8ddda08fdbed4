package board

import (
	"context"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// relayable narrows the search in SQL, so that approvals cannot crowd out the rest. mayBeAnsweredBy still has the last word.
func (tx *tx) relayable(h *handle) ([]Question, error) {
	if h.kind != CreateHandle || h.status != Working || !tx.Me.MayAnswer {
		return nil, nil
	}
	open, err := store.LoadAll(tx.Tx, tx.showQuestion, openBeneath+` AND q.kind NOT IN ('approval', 'review')
		AND (NOT EXISTS (SELECT 1 FROM addressees a WHERE a.question_id = q.id)
			OR EXISTS (SELECT 1 FROM addressees a WHERE a.question_id = q.id AND a.person_id = $2))
		ORDER BY q.id LIMIT $3`, h.tasks[0].id, tx.Me.PersonID, maxOpenQuestions)
	return slices.DeleteFunc(open, func(q Question) bool { return !q.MayAnswer }), err
}

// Relayable is a handle's [Pending.Relayable]. Unlike a poll, it collects nothing.
func (b *Board) Relayable(ctx context.Context, a Actor, handle string) ([]Question, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Question, error) {
		h, err := tx.findHandle(handle)
		if err != nil {
			return nil, err
		}
		return tx.relayable(h)
	})
}

// RelayAnswers answers questions that a handle offers as [Pending.Relayable], and passes over any others.
// If one answer is refused, none is taken.
func (b *Board) RelayAnswers(ctx context.Context, a Actor, handle string, answers []NewAnswer) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		h, err := tx.findHandle(handle)
		if err != nil {
			return err
		}
		offered, err := tx.relayable(h)
		if err != nil {
			return err
		}
		return sliceutil.ForEach(answers, func(n NewAnswer) error {
			if !slices.ContainsFunc(offered, func(q Question) bool { return q.ID == n.Question }) {
				return nil
			}
			q, t, err := tx.findQuestion(n.Question)
			if err != nil || q.state != Unanswered { // an earlier answer may have ended its task
				return err
			}
			if err := tx.answer(q, t, n); err != nil {
				e := *ErrorOf(err)
				e.Message = "Question " + q.publicID + " is still open. " + e.Message
				return &e
			}
			return nil
		})
	})
}
