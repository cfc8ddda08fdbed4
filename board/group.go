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
