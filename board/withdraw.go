package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// withdrawAll withdraws a task's open questions, with nothing following from that. The caller saves the task.
func (tx *tx) withdrawAll(t *task, reason string) error {
	open, err := store.LoadAll(tx.Tx, tx.question, `SELECT id FROM questions WHERE task_id = $1 AND state = 'open' ORDER BY id`, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(open, func(q *question) error {
		q.state, q.note = Withdrawn, reason
		return tx.closeQuestion(q, t)
	})
}

// WithdrawQuestion ends a question that the actor asked, or for a person one that their assistant asked.
// Withdrawing again is no error. A review cannot be withdrawn.
func (b *Board) WithdrawQuestion(ctx context.Context, a Actor, id, reason string) (Question, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Question, error) {
		q, t, err := tx.findQuestion(id)
		if err != nil {
			return Question{}, err
		}
		if err := tx.withdraw(q, t, reason); err != nil {
			return Question{}, err
		}
		return tx.showQuestion(q.id)
	})
}

func (tx *tx) withdraw(q *question, t *task, reason string) error {
	switch {
	case q.kind == Review:
		return Forbidden.Errorf("A review cannot be withdrawn. Wait for its decision, or cancel the task.")
	case tx.Me.ID == 0 || q.askedBy == 0 || q.askedBy != tx.Me.ID && q.ownerID != tx.Me.ID:
		return Forbidden.Errorf("Only whoever asked a question can withdraw it.")
	case q.state == Withdrawn:
		return nil
	}
	if err := tx.mustBeUnanswered(q); err != nil {
		return err
	}
	if err := refusal.CheckLength("reason", reason, refusal.MaxLine); err != nil {
		return err
	}
	q.state, q.note = Withdrawn, reason
	return tx.settle(q, t)
}
