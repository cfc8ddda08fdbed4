package board

import (
	"fmt"

	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
)

// endGroupIfDone ends a group once all its subtasks have ended: as failed if any failed, as cancelled if none completed, and
// otherwise as completed or by going to review. An open question delays any ending, and an unmet blocker delays completing. It is
// triggered by changes such as a subtask's end, so a reopened group does not end again at once.
func (tx *tx) endGroupIfDone(t *task) error {
	open, err := tx.hasOpenSubtasks(t)
	if err != nil {
		return err
	}
	if open || t.status == InputRequired {
		return nil
	}
	counts, err := tx.subtaskCounts(t)
	if err != nil || counts.Total() == 0 {
		return err
	}
	var parts []string
	for _, s := range statuses {
		if counts[s] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[s], s))
		}
	}
	o := Outcome{Status: Completed, Summary: "Subtasks: " + textutil.Join(parts) + "."}
	switch {
	case counts[Failed] > 0:
		o.Status = Failed
	case counts[Completed] == 0:
		o.Status = Cancelled
	case t.blocked:
		return nil
	case t.reviewed():
		_, err := tx.submit(t, o)
		return err
	}
	return tx.end(t, o)
}

// endGroupIfFreed ends a group that was waiting only for a question or a blocker that is now out of the way. A reopened
// group stays open until another subtask has ended. It does nothing to other tasks.
func (tx *tx) endGroupIfFreed(t *task) error {
	if !t.group || t.status.Ended() {
		return nil
	}
	if t.attempt > 1 {
		ended, err := tx.subtaskEndedSinceReopening(t)
		if err != nil {
			return err
		}
		if !ended {
			return nil
		}
	}
	return tx.AsBoard(func() error { return tx.endGroupIfDone(t) })
}

func (tx *tx) subtaskEndedSinceReopening(t *task) (bool, error) {
	return tx.Exists(`SELECT 1 FROM tasks s JOIN events e ON e.task_id = s.id WHERE s.parent_id = $1 AND e.kind = $2
		AND (e.at, e.id) > (SELECT at, id FROM events WHERE task_id = $1 AND kind = $3 ORDER BY id DESC LIMIT 1)`, t.id, EventEnded, EventReopened)
}

// endFreedGroupsBeneath calls endGroupIfFreed on t and its descendants. Call it when t has lost a blocker, which they inherited.
func (tx *tx) endFreedGroupsBeneath(t *task) error {
	groups, err := tx.tasksFrom(
		`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1 AND t.is_group AND t.status`+isOpen, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(groups, tx.endGroupIfFreed)
}

// startGroupsAbove moves the groups above a step that was just claimed to the first active column, unless they are in an active one.
// Only its first claim takes a group out of the backlog. If it is there after that, somebody has paused it.
func (tx *tx) startGroupsAbove(step *task) error {
	groups, err := tx.openGroupsAround(step)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(groups, func(t *task) error {
		if t.home.Stage == ActiveStage {
			return nil
		}
		if t.home.Stage == BacklogStage {
			paused, err := tx.Exists(`SELECT 1 FROM lineage l CROSS JOIN claims c WHERE l.ancestor_id = $1 AND c.task_id = l.task_id AND c.id <> $2`,
				t.id, step.claim.id)
			if err != nil || paused {
				return err
			}
		}
		return tx.AsBoard(func() error { return tx.moveAlong(t, t.project.firstColumn(ActiveStage)) })
	})
}

// openGroupsAround lists the open groups among a task and its ancestors, the nearest first.
func (tx *tx) openGroupsAround(t *task) (groups []*task, err error) {
	for {
		if t.group && !t.status.Ended() {
			groups = append(groups, t)
		}
		if t.parentID == 0 {
			return groups, nil
		}
		t, err = tx.task(t.parentID)
		if err != nil {
			return nil, err
		}
	}
}

// queueFor returns the column in which a task, or a new subtask of it, waits to be claimed. That is the first ready column,
// unless the task is or belongs to a group in the backlog, whose steps wait there with it.
func (tx *tx) queueFor(t *task) (*column, error) {
	groups, err := tx.openGroupsAround(t)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		if group.home.Stage == BacklogStage {
			return group.home, nil
		}
	}
	return t.project.firstColumn(ReadyStage), nil
}

// takeStepsAlong pauses or resumes a group that has just left the column from. In the backlog its ready steps join it. In a ready
// column its backlog steps do, and if it went from the backlog straight to an active column they become ready.
// It does nothing for other tasks.
func (tx *tx) takeStepsAlong(t *task, from *column) error {
	switch {
	case !t.group || t.home == from:
		return nil
	case t.home.Stage == BacklogStage:
		return tx.moveSteps(t, `c.stage = 'ready'`, t.home)
	case t.home.Stage == ReadyStage:
		return tx.moveSteps(t, `c.stage = 'backlog'`, t.home)
	case from.Stage == BacklogStage:
		return tx.moveSteps(t, `c.stage = 'backlog'`, t.project.firstColumn(ReadyStage))
	}
	return nil
}

// moveSteps moves a group's open steps whose column c meets a condition, at any depth and in their order. It leaves those that
// are claimed or under review, which an assistant could not move one by one either. [tx.queueFor] places them if they come back.
func (tx *tx) moveSteps(group *task, condition string, to *column) error {
	steps, err := tx.tasksFrom(`SELECT t.id FROM lineage l CROSS JOIN tasks t CROSS JOIN columns c
		WHERE l.ancestor_id = $1 AND t.id = l.task_id AND t.id <> $1 AND c.id = t.home_column_id AND `+condition+`
		AND NOT t.question_only AND t.status`+isOpen+`
		AND NOT EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id AND q.state = 'open' AND q.kind = 'review')
		ORDER BY t.rank, t.id`, group.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(steps, func(step *task) error {
		if step.claim != nil {
			return nil
		}
		step.rank = group.project.bottomRank()
		return tx.moveAlong(step, to)
	})
}
