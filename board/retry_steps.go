package board

import (
	"context"
	"encoding/json"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/stepwise"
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
		if err := tx.mustNotBeGoingAway(group); err != nil {
			return err
		}
		// A new list would replace the stored one, and lack what was cancelled with a task that is already open again.
		if retrying, err := stepwise.Covers(tx.Tx, group.id, stepwise.Retry); err != nil {
			return err
		} else if retrying {
			return Conflict.Errorf("The failed steps of %s are still being reopened. Try again when that is done.", group.key())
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
		list, err := json.Marshal(inTreeOrder(steps))
		if err != nil {
			return err
		}
		return tx.begin(group.project, stepwise.Change{Kind: stepwise.Retry, TaskID: group.id, Text: string(list)})
	})
}

// inTreeOrder takes tasks with parents first, and gives their ids with each followed by those beneath it.
func inTreeOrder(tasks []*task) (ids []store.RowID) {
	beneath, listed := map[store.RowID][]*task{}, map[store.RowID]bool{}
	for _, t := range tasks {
		beneath[t.parentID] = append(beneath[t.parentID], t)
	}
	var add func([]*task)
	add = func(some []*task) {
		for _, t := range some {
			if !listed[t.id] {
				ids, listed[t.id] = append(ids, t.id), true
				add(beneath[t.id])
			}
		}
	}
	add(tasks)
	return ids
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

// retrySome is a step of [stepwise.Retry]. Its list is from [inTreeOrder].
func (tx *tx) retrySome(c *stepwise.Change) (done bool, _ error) {
	var ids, parentIDs []store.RowID
	if err := json.Unmarshal([]byte(c.Text), &ids); err != nil {
		return false, err
	}
	resumed := c.DoneID != 0
	for ; len(ids) > 0; ids = ids[1:] {
		if !tx.step.Take() {
			// A task that was reopened without a subtask would be ready, and so be worked on before them.
			isFirstSubtask, err := tx.Exists(`SELECT 1 FROM tasks WHERE id = $1 AND parent_id = $2`, ids[0], c.DoneID)
			if err != nil {
				return false, err
			}
			if !isFirstSubtask {
				break
			}
		}
		c.DoneID = ids[0]
		// Since the list was made, a step may have been deleted, moved or reopened, and its parent may have ended.
		found, err := tx.tasksFrom(`SELECT s.id FROM lineage l CROSS JOIN tasks s CROSS JOIN tasks t
			WHERE l.ancestor_id = $1 AND l.task_id = $2 AND s.id = l.task_id AND s.status IN ('failed', 'cancelled')
			AND t.id = s.parent_id AND `+taskIsOpen+` AND NOT t.cancel_requested AND NOT `+taskIsInReview, c.TaskID, ids[0])
		if err != nil {
			return false, err
		}
		for _, step := range found {
			if err := tx.startAttempt(step, stepsRetriedNote, ""); err != nil {
				return false, err
			}
			parentIDs = append(parentIDs, step.parentID)
		}
	}
	if err := sliceutil.ForEach(sliceutil.Unique(parentIDs), tx.subtasksChanged); err != nil {
		return false, err
	}
	if len(ids) > 0 || !resumed {
		rest, err := json.Marshal(ids)
		c.Text = string(rest)
		return len(ids) == 0, err
	}
	// No group has ended meanwhile, though all its steps may have.
	if err := stepwise.Remove(tx.Tx, *c); err != nil {
		return false, err
	}
	group, err := tx.task(c.TaskID)
	if err != nil {
		return false, err
	}
	return true, tx.endFreedGroupsBeneath(group)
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
