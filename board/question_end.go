package board

import (
	"context"

	"docket/board/approval"
	"docket/board/form"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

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

// settle stores how a question ended, and does what follows for its task.
func (tx *tx) settle(q *question, t *task) error {
	if err := tx.closeQuestion(q, t); err != nil {
		return err
	}
	switch {
	case t.questionOnly:
		return tx.end(t, q.asOutcome())
	case q.kind == Review:
		return tx.reviewDecided(t, q)
	case q.askedBy == 0:
		return tx.applyRetryAnswer(t, q)
	}
	if err := tx.save(t); err != nil {
		return err
	}
	return tx.endGroupIfFreed(t)
}

// closeQuestion stores how a question ended and records the event. Unlike settle, it leaves the task as it is.
func (tx *tx) closeQuestion(q *question, t *task) error {
	if err := tx.closeApprovals(q, t); err != nil {
		return err
	}
	err := tx.Exec(`UPDATE questions SET state = $2, ended_at = $3, ended_by = $4, relayed_by = $5, note = $6, value = $7,
		form_values = $8, edited = $9, edited_by = NULL, imported = FALSE WHERE id = $1`,
		q.id, q.state, tx.Now, q.endedBy, q.relayedBy, q.note, q.value, store.JSON(&q.values), q.edited)
	if err != nil {
		return err
	}
	return tx.record(t, store.Event{
		Kind: EventSettled, Subject: q.id, Before: string(Unanswered), After: string(q.state), Note: textutil.Excerpt(q.note, refusal.MaxLine),
	})
}

// closeApprovals keeps the approvals of a question as they count at its end, and drops an edit that was not approved.
func (tx *tx) closeApprovals(q *question, t *task) error {
	if !q.mayBeGoverned() {
		return nil
	}
	if q.state != Accepted && q.edited != nil {
		if err := approval.DropEdit(tx.Tx, q.id, q.editedBy, *q.edited); err != nil {
			return err
		}
		q.edited = nil
	}
	tally, err := tx.tally(q, t)
	if err != nil {
		return err
	}
	return approval.Close(tx.Tx, q.id, tally)
}

// asOutcome returns the outcome of a task that only carries this question. The answer is its result, so that whatever waits
// for the task gets the answer.
func (q *question) asOutcome() Outcome {
	o := Outcome{Status: Cancelled, Summary: textutil.Excerpt(q.note, refusal.MaxLine)}
	switch q.state {
	case Accepted:
		o.Status, o.Result = Completed, q.value+q.approvedAction()
		if q.kind == Form {
			o.Result = string(form.ValueOf(q.values))
		}
	case Declined:
		o.Status = Failed
	case Expired:
		o.Summary = "The question expired."
	}
	return o
}

// withdrawAll withdraws a task's open questions without updating the task. The caller saves the task.
func (tx *tx) withdrawAll(t *task, reason string) error {
	open, err := tx.openQuestions(t)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(open, func(q *question) error {
		q.state, q.note = Withdrawn, reason
		return tx.closeQuestion(q, t)
	})
}

func (tx *tx) openQuestions(t *task) ([]*question, error) {
	return store.LoadAll(tx.Tx, tx.question, `SELECT id FROM questions WHERE task_id = $1 AND state = 'open' ORDER BY id`, t.id)
}
