package board

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/wake"
)

// unmetBlockers selects the blockers of task $1, and of its ancestors, that are not completed.
const unmetBlockers = `FROM lineage l JOIN blockers b ON b.task_id = l.ancestor_id JOIN tasks t ON t.id = b.blocker_id
	WHERE l.task_id = $1 AND t.status <> 'completed'`

// derive is the one place that works out a task's status, column and readiness. It reports whether the task waits for a
// question or a subtask.
func (tx *tx) derive(t *task) (waiting bool, _ error) {
	var asking, hasOpenSubtasks bool
	t.blocked = false
	if !t.status.Ended() {
		err := tx.Row(`SELECT EXISTS (SELECT 1 FROM questions WHERE task_id = $1 AND state = 'open'),
			EXISTS (SELECT 1 FROM tasks WHERE parent_id = $1 AND status`+isOpen+`),
			EXISTS (SELECT 1 `+unmetBlockers+`)`, t.id).Scan(&asking, &hasOpenSubtasks, &t.blocked)
		if err != nil {
			return false, err
		}
		t.status = Working
		if asking {
			t.status = InputRequired
		}
	}
	t.column = t.home
	if t.status != Working {
		t.column = t.project.fixedColumn(t.status)
	}
	t.ready = t.status == Working && t.home.Stage == ReadyStage && t.claim == nil && !t.blocked && !t.group && !hasOpenSubtasks
	return asking || hasOpenSubtasks, nil
}

// refresh works out a task's status, column and readiness, stores its row and wakes its waiters. Call it whenever the task's
// questions, subtasks or blockers have changed.
func (tx *tx) refresh(t *task) error {
	tx.Ahead(func() { _, _ = tx.storedStuck(t) })
	waiting, err := tx.derive(t)
	if err != nil {
		return err
	}
	stuck, err := tx.storedStuck(t) // before the writes, which can then wait for the next query
	if err != nil {
		return err
	}
	// A claim's timer pauses while its task waits. After a cancel request it runs anyway, or a dead holder would keep the task open for ever.
	if err := tx.setLeaseRunning(t.claim, t.cancelRequested || !waiting); err != nil {
		return err
	}
	if err := tx.updateColumnCounts(t); err != nil {
		return err
	}
	tx.recordReadyTime(t)
	tx.recordEndTime(t)
	tx.changed[t.id] = true
	tx.Wake(wake.Task(t.id))
	if t.ready {
		tx.Wake(wake.WorkReady)
	}
	if err := tx.writeRow(t); err != nil {
		return err
	}
	return tx.trackStuckFrom(t, stuck)
}

// recordReadyTime notes when an attempt could first be worked on, from which insights measure its time to done. That is when
// it is first unblocked in a ready or an active column, since work can skip the ready one.
func (tx *tx) recordReadyTime(t *task) {
	if t.status.Ended() || t.home.Stage == BacklogStage {
		t.readyAt = 0
	} else if !t.blocked && t.readyAt == 0 {
		t.readyAt = tx.Now
	}
}

func (tx *tx) recordEndTime(t *task) {
	if !t.status.Ended() {
		t.endedAt = 0
	} else if t.endedAt == 0 {
		t.endedAt = tx.Now
	}
}

func (tx *tx) updateColumnCounts(t *task) error {
	was := t.counted
	t.counted = t.columnShare()
	if was == t.counted {
		return nil
	}
	if err := tx.addToColumnCounts(was, -1); err != nil {
		return err
	}
	return tx.addToColumnCounts(t.counted, 1)
}

// refreshSubtree refreshes a task and its open descendants after its blockers have changed, since descendants inherit
// blockers.
func (tx *tx) refreshSubtree(t *task) error {
	tasks, err := tx.tasksFrom(`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1 AND t.status`+isOpen, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(tasks, tx.refresh)
}

// refreshDependents refreshes the open tasks that t blocks, after t has been completed or reopened.
func (tx *tx) refreshDependents(t *task) error {
	tasks, err := tx.tasksFrom(`SELECT DISTINCT t.id FROM blockers b JOIN lineage l ON l.ancestor_id = b.task_id JOIN tasks t ON t.id = l.task_id
		WHERE b.blocker_id = $1 AND t.status`+isOpen, t.id)
	if err != nil {
		return err
	}
	if err := sliceutil.ForEach(tasks, tx.refresh); err != nil {
		return err
	}
	if t.status != Completed {
		return nil
	}
	return sliceutil.ForEach(tasks, tx.endGroupIfFreed)
}

// bottomRank returns a rank that puts a card at the bottom of any column. It grows with the project's event count, so each
// use must come with an event, or two cards would get the same rank.
func (p *project) bottomRank() int64 {
	return (p.LastEvent + 1) * rankGap
}
