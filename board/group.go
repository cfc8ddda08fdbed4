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
func (tx *tx) startGroupsAbove(step *task) error {
	for id := step.parentID; id != 0; {
		t, err := tx.task(id)
		if err != nil {
			return err
		}
		id = t.parentID
		if !t.group || t.status.Ended() || t.home.Stage == ActiveStage {
			continue
		}
		if err := tx.AsBoard(func() error { return tx.moveAlong(t, t.project.firstColumn(ActiveStage)) }); err != nil {
			return err
		}
	}
	return nil
}

// bringBacklogSteps moves a group's backlog steps, at any depth and in their order, to the ready column that it has just entered.
// A claimed step stays where it is. It does nothing for other tasks or other columns.
func (tx *tx) bringBacklogSteps(t *task) error {
	if !t.group || t.home.Stage != ReadyStage {
		return nil
	}
	steps, err := tx.tasksFrom(`SELECT t.id FROM lineage l CROSS JOIN tasks t CROSS JOIN columns c
		WHERE l.ancestor_id = $1 AND t.id = l.task_id AND t.id <> $1 AND c.id = t.home_column_id AND c.stage = 'backlog'
		AND NOT t.question_only AND t.status`+isOpen+` ORDER BY t.rank, t.id`, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(steps, func(step *task) error {
		if step.claim != nil {
			return nil
		}
		step.rank = t.project.bottomRank()
		return tx.moveAlong(step, t.home)
	})
}
