package board

import (
	"context"
	"fmt"
	"strconv"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/stepwise"
	"docket/board/internal/textutil"
)

// SetGroup makes a task with open subtasks a group, or makes a group an ordinary task again. Only people can.
func (b *Board) SetGroup(ctx context.Context, a Actor, ref string, group bool) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "make a group or undo one", func(tx *tx, t *task) error {
		if err := tx.mustBeAtWork(t); err != nil {
			return err
		}
		if t.group == group {
			return nil
		}
		if group {
			if err := tx.mayBecomeGroup(t); err != nil {
				return err
			}
		}
		if err := tx.recordChange(t, PropGroup, strconv.FormatBool(t.group), strconv.FormatBool(group)); err != nil {
			return err
		}
		home, err := tx.homeAfterRegrouping(t)
		if err != nil {
			return err
		}
		if group && t.reviewedWhoeverCompletes() && !t.needsReview {
			// A project's review leaves groups out, so the task would otherwise lose its review.
			t.needsReview = true
			if err := tx.recordChange(t, PropNeedsReview, "false", "true"); err != nil {
				return err
			}
		}
		if !group {
			if err := tx.handDownToSteps(t); err != nil {
				return err
			}
		}
		t.group = group
		return tx.moveAlong(t, home)
	})
}

// mustBeAtWork refuses a task that has ended, only carries a question or is under review.
func (tx *tx) mustBeAtWork(t *task) error {
	if err := t.mustBeOpen(); err != nil {
		return err
	}
	if err := t.mustNotBeQuestionOnly(); err != nil {
		return err
	}
	return tx.mustNotBeUnderReview(t)
}

func (tx *tx) mayBecomeGroup(t *task) error {
	if t.claim != nil {
		return Conflict.Errorf("An assistant holds %s, and nobody can hold a group. Take it back first.", t.key())
	}
	open, err := tx.hasOpenSubtasks(t)
	if err != nil {
		return err
	}
	if !open {
		return Conflict.Errorf("%s has no open subtasks for a group to end with. Add one first.", t.key())
	}
	return nil
}

// homeAfterRegrouping returns the column for a task that is about to become a group, or to stop being one. A new group whose
// steps have started is active, unless a group above it is paused. A former group leaves the active column, or it would never be claimed.
func (tx *tx) homeAfterRegrouping(t *task) (*column, error) {
	queue, err := tx.queueFor(t)
	if err != nil {
		return nil, err
	}
	active := t.home.Stage == ActiveStage
	if t.group && active {
		return queue, nil
	}
	if t.group || active || queue.Stage == BacklogStage {
		return t.home, nil
	}
	started, err := tx.stepsHaveStarted(t)
	if err != nil || !started {
		return t.home, err
	}
	return t.project.firstColumn(ActiveStage), nil
}

// SetPaused pauses a group by moving it to the backlog, or resumes it in the first active column. Unlike [Board.MoveTask], it
// also works while the group has an open question. Only people can.
func (b *Board) SetPaused(ctx context.Context, a Actor, ref string, paused bool) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "pause or resume a group", func(tx *tx, t *task) error {
		if err := tx.mustBeAtWork(t); err != nil {
			return err
		}
		if !t.group {
			return Conflict.Errorf("%s is not a group, so it has no steps to pause or resume.", t.key())
		}
		from, to := t.home, t.project.firstColumn(ActiveStage)
		if paused == (from.Stage == BacklogStage) {
			return nil
		}
		if paused {
			to = t.project.firstColumn(BacklogStage)
		}
		t.rank = t.project.bottomRank()
		if err := tx.moveAlong(t, to); err != nil {
			return err
		}
		return tx.takeStepsAlong(t, from)
	})
}

// stepsHaveStarted reports whether an assistant or a person has worked on any task beneath t.
func (tx *tx) stepsHaveStarted(t *task) (bool, error) {
	return tx.Exists(`SELECT 1 FROM lineage l CROSS JOIN tasks t CROSS JOIN columns c
		WHERE l.ancestor_id = $1 AND t.id = l.task_id AND t.id <> $1 AND c.id = t.home_column_id
		AND (c.stage = 'active' OR t.status IN ('completed', 'failed') OR EXISTS (SELECT 1 FROM claims WHERE task_id = t.id))`, t.id)
}

// isPausedGroup tells an open group that went back to the backlog from one that has yet to start.
func (tx *tx) isPausedGroup(t *task) (bool, error) {
	if !t.group || t.home.Stage != BacklogStage {
		return false, nil
	}
	return tx.stepsHaveStarted(t)
}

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
	// A large change may have yet to reach the group, or some of its steps.
	if changing, err := stepwise.Covers(tx.Tx, t.id, stepwise.Cancel, stepwise.Force, stepwise.Delete, stepwise.Retry); changing || err != nil {
		return err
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
	case t.home.Stage == BacklogStage, t.home.Stage == ReadyStage:
		return tx.moveSteps(t, t.home)
	case from.Stage == BacklogStage:
		return tx.moveSteps(t, t.project.firstColumn(ReadyStage))
	}
	return nil
}

// moveSteps moves a group's ready steps to a backlog column, or its backlog steps to a ready one, at any depth and in their order.
// It leaves those that are claimed or under review, which an assistant could not move one by one either. [tx.queueFor] places them
// if they come back.
func (tx *tx) moveSteps(group *task, to *column) error {
	c := stepwise.Change{Kind: stepwise.Move, TaskID: group.id, TargetID: to.id, Text: string(to.Stage)}
	// Two such moves would pass the steps that they share back and forth for ever.
	id, err := stepwise.Opposing(tx.Tx, c)
	if err != nil {
		return err
	}
	if id != 0 {
		other, err := tx.task(id)
		if err != nil {
			return err
		}
		if seen, err := tx.sees(other); err != nil {
			return err
		} else if !seen {
			other = group
		}
		return Conflict.Errorf("The many steps of %s are still being paused or resumed. Try again when that is done.", other.key())
	}
	if err := stepwise.Remove(tx.Tx, c); err != nil { // an unfinished move the other way
		return err
	}
	return tx.begin(group.project, c)
}

// moveSome is a step of [stepwise.Move].
func (tx *tx) moveSome(c *stepwise.Change) (done bool, _ error) {
	p, err := tx.project(c.ProjectID)
	if err != nil {
		return false, err
	}
	stage, from := Stage(c.Text), BacklogStage
	if stage == BacklogStage {
		from = ReadyStage
	}
	to := p.columnByID(c.TargetID)
	if to == nil || to.Stage != stage { // it was changed between two steps
		to = p.firstColumn(stage)
	}
	return tx.forSome(func(step *task) error {
		step.rank = p.bottomRank()
		return tx.moveAlong(step, to)
	}, `SELECT t.id FROM lineage l CROSS JOIN tasks t CROSS JOIN columns h
		WHERE l.ancestor_id = $1 AND t.id = l.task_id AND t.id <> $1 AND h.id = t.home_column_id AND h.stage = $2
		AND NOT t.question_only AND `+taskIsOpen+` AND NOT `+taskIsInReview+` AND NOT `+taskIsHeld+` ORDER BY t.rank, t.id`, c.TaskID, from)
}

// inheritFrom returns the nearest of t and the groups above it that has a setting, or nil. A parent that is no group passes
// nothing on.
func (tx *tx) inheritFrom(t *task, has func(*task) bool) (_ *task, err error) {
	for !has(t) {
		if t.parentID == 0 {
			return nil, nil
		}
		t, err = tx.task(t.parentID)
		if err != nil || !t.group {
			return nil, err
		}
	}
	return t, nil
}

// handDownToSteps is for a group that is about to become an ordinary task, which passes nothing on. Its steps get what they
// inherited as their own. It gives up its result schema, which describes their results and not its own. The caller saves the group.
func (tx *tx) handDownToSteps(group *task) error {
	retries, err := tx.retriesOf(group)
	if err != nil {
		return err
	}
	schema, err := tx.resultSchemaOf(group)
	if err != nil || retries == 0 && schema == "" {
		return err
	}
	ids, err := tx.QueryIDs(`SELECT id FROM tasks WHERE parent_id = $1 AND NOT question_only`, group.id)
	if err != nil {
		return err
	}
	if err := refusal.CheckCount("steps to give the group's retries or result schema", len(ids), maxSubtasksAtOnce); err != nil {
		return err
	}
	steps, err := tx.tasksByID(ids)
	if err != nil {
		return err
	}
	if err := sliceutil.ForEach(steps, func(step *task) error { return tx.handDownTo(step, retries, schema) }); err != nil {
		return err
	}
	if !group.hasResultSchema {
		return nil
	}
	if err := tx.setResultSchema(group, ""); err != nil {
		return err
	}
	return tx.recordChange(group, PropResultSchema, schema, "")
}

// handDownTo gives a step the retries and the schema of its group, where it has none of its own.
func (tx *tx) handDownTo(step *task, retries int, schema string) error {
	if retries > 0 && step.retries == nil {
		step.retries = new(retries)
		if err := tx.recordChange(step, PropRetries, "", retriesText(step.retries)); err != nil {
			return err
		}
	}
	if schema != "" && !step.hasResultSchema {
		if err := tx.setResultSchema(step, schema); err != nil {
			return err
		}
		if err := tx.recordChange(step, PropResultSchema, "", schema); err != nil {
			return err
		}
	}
	return tx.writeRow(step)
}
