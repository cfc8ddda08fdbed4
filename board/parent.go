package board

import (
	"slices"

	"docket/board/internal/ledger"
	"docket/board/internal/sliceutil"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// reparenting is the move of a task, with its descendants, to another parent. parent_rules.go says when one is allowed.
type reparenting struct {
	task *task
	// tree holds the task and its descendants, parents first.
	tree []*task
	// from and to are the old and the new parent. Either can be nil.
	from, to *task
	// left holds the ancestors that the task loses, joined those that it gains, and kept the others. Each has the nearest first.
	left, joined, kept []*task
}

// editParent gives a task another parent, or none.
func (tx *tx) editParent(t *task, c *TaskChange) (err error) {
	m := reparenting{task: t}
	switch {
	case c.Parent != "":
		m.to, err = tx.findTask(c.Parent)
		if err != nil || m.to.id == t.parentID {
			return err
		}
	case !c.clears(PropParent) || t.parentID == 0:
		return nil
	}
	if err := tx.loadRelatives(&m); err != nil {
		return err
	}
	if err := tx.mayReparent(m); err != nil {
		return err
	}
	for _, parent := range []*task{m.from, m.to} {
		if parent == nil {
			continue
		}
		if err := tx.mustNotBeGoingAway(parent); err != nil {
			return err
		}
	}
	if changing, err := stepwise.Within(tx.Tx, t.id); err != nil {
		return err
	} else if changing {
		return Conflict.Errorf("A large change to the subtasks of %s is under way. Try again when that is done.", t.key())
	}
	if err := tx.keepReviewUnderPolicy(m); err != nil {
		return err
	}
	if err := tx.keepingAssistantsLimits(m, func() error { return tx.relink(m) }); err != nil {
		return err
	}
	if err := tx.refuseCycles(m.tree); err != nil {
		return err
	}
	return tx.afterReparenting(m, c.Column != "")
}

func (tx *tx) loadRelatives(m *reparenting) (err error) {
	m.tree, err = tx.loadTree(m.task, "subtasks to move")
	if err != nil {
		return err
	}
	m.left, err = tx.lineFrom(m.task.parentID)
	if err != nil {
		return err
	}
	if len(m.left) > 0 {
		m.from = m.left[0]
	}
	if m.to != nil {
		m.joined, err = tx.lineFrom(m.to.id)
		if err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(m.left, func(a *task) bool { return slices.Contains(m.joined, a) }); i >= 0 {
		m.left, m.kept = m.left[:i:i], m.left[i:]
		m.joined = m.joined[:len(m.joined)-len(m.kept)]
	}
	return nil
}

// lineFrom lists a task and its ancestors, the nearest first. It is empty if id is zero.
func (tx *tx) lineFrom(id store.RowID) (line []*task, _ error) {
	for id != 0 {
		t, err := tx.task(id)
		if err != nil {
			return nil, err
		}
		line, id = append(line, t), t.parentID
	}
	return line, nil
}

// levels is how much deeper the tree will be. It is negative if the tree moves up.
func (m reparenting) levels() int { return len(m.joined) - len(m.left) }

// relink stores the new parent, as its last step, with all that is copied from ancestors: lineage, depths and sums of usage.
func (tx *tx) relink(m reparenting) error {
	t := m.task
	if err := ledger.RemoveTree(tx.Tx, t.id); err != nil {
		return err
	}
	for _, a := range m.left {
		err := tx.Exec(`DELETE FROM lineage WHERE ancestor_id = $1 AND task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = $2)`, a.id, t.id)
		if err != nil {
			return err
		}
	}
	for _, a := range m.joined {
		err := tx.Exec(`INSERT INTO lineage (ancestor_id, task_id) SELECT CAST($1 AS BIGINT), task_id FROM lineage WHERE ancestor_id = $2`, a.id, t.id)
		if err != nil {
			return err
		}
	}
	if err := ledger.AddTree(tx.Tx, t.id); err != nil {
		return err
	}
	t.parentID, t.stepRank, t.ref = 0, 0, "" // a ref is a name among the old siblings
	if m.to != nil {
		last, err := tx.lastStepRank(m.to.id)
		if err != nil {
			return err
		}
		t.parentID, t.stepRank = m.to.id, last+1
	}
	return sliceutil.ForEach(m.tree, func(s *task) error {
		s.depth += m.levels()
		return tx.writeRow(s)
	})
}

// afterReparenting records a move, and does all that follows from it. keepsColumn says that the caller chose the task's column.
func (tx *tx) afterReparenting(m reparenting, keepsColumn bool) error {
	t, wasBlocked := m.task, m.task.blocked
	if err := tx.recordChange(t, PropParent, keyOf(m.from), keyOf(m.to)); err != nil {
		return err
	}
	// These change the inherited blockers, the counts of subtasks, and whether a failure is beneath something archived.
	if err := sliceutil.ForEach(m.tree, tx.refresh); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM unread_subtasks WHERE task_id = $1`, t.id); err != nil {
		return err
	}
	if m.to != nil {
		if err := tx.joinParent(m, keepsColumn); err != nil {
			return err
		}
	}
	if err := tx.releaseOutOfReach(m); err != nil {
		return err
	}
	// Waits and handles report the questions beneath their tasks. Those on the moved tasks, or limited to one, were woken by the
	// refresh. A wait for work may have named one as its parent.
	tx.Wake(wake.WorkReady)
	for _, a := range slices.Concat(m.left, m.joined) {
		tx.Wake(wake.Task(a.id))
	}
	if m.from != nil {
		if err := tx.leaveParent(m); err != nil {
			return err
		}
	}
	if !wasBlocked {
		return nil
	}
	return tx.endFreedGroupsBeneath(t)
}

// keyOf is empty for no task.
func keyOf(t *task) string {
	if t == nil {
		return ""
	}
	return t.key()
}

func (tx *tx) joinParent(m reparenting, keepsColumn bool) error {
	if err := tx.recordChange(m.to, PropSubtasks, "", m.task.key()); err != nil {
		return err
	}
	if err := tx.save(m.to); err != nil {
		return err
	}
	if m.task.status.Ended() {
		return tx.markUnread(m.task)
	}
	for _, group := range m.joined {
		if err := tx.joinGroup(m, group, keepsColumn); err != nil {
			return err
		}
	}
	return nil
}

// joinGroup brings the columns of a moved tree and of a new ancestor into line, if that is a group. Ready steps wait in the backlog
// with their group, and a claimed step starts a group that is ready.
func (tx *tx) joinGroup(m reparenting, group *task, keepsColumn bool) error {
	t := m.task
	switch {
	case !group.group || group.status.Ended():
	case group.home.Stage == ReadyStage && slices.ContainsFunc(m.tree, func(s *task) bool { return s.claim != nil }):
		return tx.AsBoard(func() error { return tx.moveAlong(group, t.project.firstColumn(ActiveStage)) })
	case group.home.Stage == BacklogStage && !keepsColumn:
		review, err := tx.openReview(t)
		if err != nil {
			return err
		}
		if t.home.Stage == ReadyStage && t.claim == nil && review == nil {
			t.rank = t.project.bottomRank()
			if err := tx.moveAlong(t, group.home); err != nil {
				return err
			}
		}
		return tx.moveSteps(t, group.home)
	}
	return nil
}

// leaveParent tells the old parent, and ends it if it is a group that was waiting only for this step. Its event must be later than
// any that the tree had in its scope, so that the feed of a token for that parent never goes back: see [tx.feedStart].
func (tx *tx) leaveParent(m reparenting) error {
	if err := tx.recordChange(m.from, PropSubtasks, m.task.key(), ""); err != nil {
		return err
	}
	if err := tx.save(m.from); err != nil || m.task.status.Ended() {
		return err
	}
	return tx.subtasksChanged(m.from.id)
}
