package board

import (
	"context"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

const stepsRetriedNote = "The failed steps were retried."

// RetryFailedSteps reopens a group's failed steps at any depth, with what was cancelled only because a task above it failed, and
// the group too if that has failed. It leaves what is beneath a step that was completed, or cancelled on purpose. Only people can.
func (b *Board) RetryFailedSteps(ctx context.Context, a Actor, ref string) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "retry the failed steps", func(tx *tx, group *task) error {
		switch {
		case !group.group:
			return Conflict.Errorf("%s is not a group. Reopen its subtasks one by one.", group.key())
		case group.status.Ended() && group.status != Failed:
			return Conflict.Errorf("%s has ended as %s. Reopen it first.", group.key(), group.status)
		}
		steps, err := tx.stepsToRetry(group)
		if err != nil {
			return err
		}
		if len(steps) == 0 {
			return Conflict.Errorf("%s has no failed step that can be tried again.", group.key())
		}
		if group.status.Ended() {
			err = tx.reopenAttempt(group, stepsRetriedNote, "")
		} else {
			err = tx.mustAcceptAdditions(group)
		}
		if err != nil {
			return err
		}
		return tx.reopenSteps(steps)
	})
}

// OffersRetryOfSteps reports whether to offer a person [Board.RetryFailedSteps].
func (c Card) OffersRetryOfSteps(person Actor) bool {
	if !c.Group || person.ReadOnly() {
		return false
	}
	if c.Status == Failed {
		return c.SubtaskCounts[Failed]+c.SubtaskCounts[Cancelled] > 0
	}
	return !c.Status.Ended() && c.SubtaskCounts[Failed] > 0
}

// reopenSteps reopens tasks, of which parents come first, and refreshes each parent once.
func (tx *tx) reopenSteps(steps []*task) error {
	var parentIDs []store.RowID
	for _, step := range steps {
		if err := tx.startAttempt(step, stepsRetriedNote, ""); err != nil {
			return err
		}
		parentIDs = append(parentIDs, step.parentID)
	}
	return sliceutil.ForEach(sliceutil.Unique(parentIDs), tx.subtasksChanged)
}

// cancelledWithParent is true of a task t whose latest attempt was cancelled along with its parent.
const cancelledWithParent = `t.status = 'cancelled' AND EXISTS (SELECT 1 FROM events e WHERE e.task_id = t.id
	AND e.kind IN ('ended', 'cancel_requested') AND e.note IN ('` + parentEnded + `', '` + parentIsCancelled + `')
	AND NOT EXISTS (SELECT 1 FROM events r WHERE r.task_id = t.id AND r.id > e.id AND r.kind = 'reopened'))`

// stepsToRetry lists the tasks to reopen beneath a group, parents first.
func (tx *tx) stepsToRetry(group *task) ([]*task, error) {
	candidates, err := tx.tasksFrom(`SELECT t.id FROM lineage l CROSS JOIN tasks t
		WHERE l.ancestor_id = $1 AND t.id = l.task_id AND t.id <> $1 AND NOT t.question_only
		AND (t.status = 'failed' OR `+cancelledWithParent+`) ORDER BY t.depth, t.id`, group.id)
	if err != nil {
		return nil, err
	}
	var steps []*task
	chosen := map[store.RowID]bool{group.id: group.status == Failed}
	for _, t := range candidates {
		parent, err := tx.task(t.parentID)
		if err != nil {
			return nil, err
		}
		if !chosen[parent.id] {
			if t.status != Failed || parent.status.Ended() || parent.cancelRequested {
				continue
			}
			review, err := tx.openReview(parent)
			if err != nil {
				return nil, err
			}
			if review != nil {
				continue
			}
		}
		chosen[t.id], steps = true, append(steps, t)
	}
	// A group that is reopened with none of its steps would never end.
	hasStep := map[store.RowID]bool{}
	for _, t := range slices.Backward(steps) {
		if !t.group || hasStep[t.id] {
			hasStep[t.parentID] = true
		}
	}
	return slices.DeleteFunc(steps, func(t *task) bool { return t.group && !hasStep[t.id] }), nil
}
