package board

import (
	"fmt"

	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
)

// endGroupIfDone ends a group whose subtasks all have, unless it waits for a question or, to complete, for a blocker.
// It runs when a subtask ends, not whenever that is so, which is why a group that was reopened stays open until then.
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

// endGroupIfFreed is for a task whose question has ended or whose blocker is met. If it is a group, that may have been all it waited for.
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

// endFreedGroupsBeneath is for a task that has lost a blocker, which its descendants inherited.
func (tx *tx) endFreedGroupsBeneath(t *task) error {
	groups, err := tx.tasksFrom(
		`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1 AND t.is_group AND t.status`+isOpen, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(groups, tx.endGroupIfFreed)
}
