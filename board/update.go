package board

import (
	"context"

	"docket/board/internal/store"
)

// UpdateTask changes a task. People can still correct an ended task; assistants can change only its labels and links.
func (b *Board) UpdateTask(ctx context.Context, a Actor, c TaskChange) (Task, error) {
	ctx = expecting(ctx, a, named{task: c.Task, claimID: c.ClaimID})
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Task, error) {
		t, err := tx.updateOnce(c)
		if err != nil {
			return Task{}, err
		}
		return tx.showTask(t)
	})
}

// updateOnce applies a change, unless its request id shows that it was applied before.
func (tx *tx) updateOnce(c TaskChange) (*task, error) {
	r, err := findRequest(tx, c.RequestID, c)
	if err != nil || r.seen() {
		return r.task, err
	}
	t, err := tx.update(c)
	if err != nil {
		return nil, err
	}
	return t, tx.saveRequest(r, t, "")
}

func (tx *tx) update(c TaskChange) (*task, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	t, holding, err := tx.findTaskAndRenew(c.Task, c.ClaimID)
	if err != nil {
		return nil, err
	}
	if err := tx.mayUpdate(t, &c, holding); err != nil {
		return nil, err
	}
	eventsBefore := t.project.LastEvent
	// The parent comes late, since leaving one can end groups, and the place last, since it is among the new parent's steps.
	edits := []func(*task, *TaskChange) error{tx.editText, tx.editFields, tx.editRetries, tx.editLists, tx.editPlan, tx.editParent, tx.editPlace}
	for _, edit := range edits {
		if err := edit(t, &c); err != nil {
			return nil, err
		}
	}
	if t.project.LastEvent == eventsBefore {
		return t, nil
	}
	if err := tx.save(t); err != nil {
		return t, err
	}
	if len(c.RemoveBlockedBy) == 0 {
		return t, nil
	}
	return t, tx.endFreedGroupsBeneath(t)
}

// mayUpdate refuses a change that the caller may not make. holding says that the caller gave the id of the task's claim.
func (tx *tx) mayUpdate(t *task, c *TaskChange, holding bool) error {
	if err := t.mustNotBeQuestionOnly(); err != nil {
		return err
	}
	turnsReviewOff := c.NeedsReview != nil && !*c.NeedsReview && t.needsReview
	if turnsReviewOff && t.project.Policy.IsSet() {
		return errReviewStaysOn
	}
	if !tx.Me.IsAssistant() {
		if c.needsClaim() || len(c.AddBlockedBy) > 0 {
			return t.mustBeOpen()
		}
		return nil
	}
	if t.status.Ended() {
		if c.onlyLabelsAndLinks() {
			return nil
		}
		return Conflict.Errorf("%s has ended as %s. Only a person can reopen it, and until then you can change only its labels and links.", t.key(), t.status)
	}
	if err := tx.mustNotBeUnderReview(t); err != nil {
		return err
	}
	switch {
	case turnsReviewOff:
		return Forbidden.Errorf("Only a person can turn review off.")
	case c.clears(PropAssignee) && tx.Me.TaskID != 0:
		return errAssignsOnlyItself
	case (c.needsClaim() || c.movesInTree()) && t.claim != nil && !holding:
		return tx.alreadyClaimedError(t)
	}
	return nil
}
