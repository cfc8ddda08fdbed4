package board

import (
	"slices"

	"docket/board/internal/sliceutil"
)

// A task's ancestors hold it to their blockers, reviews, pauses, result schemas and limits. A person may move it out from under
// those, and an assistant may not. The caller sees both the task and its new parent, so whoever widens the reach of a token for
// that parent already reaches both. These refusals name only ancestors that the task leaves or joins, which are in the caller's scope.

// mayReparent refuses a move that the caller may not make. [tx.keepingAssistantsLimits] and [tx.refuseCycles] check the rest,
// once it is stored.
func (tx *tx) mayReparent(m reparenting) error {
	t := m.task
	if m.to == nil && tx.Me.TaskID != 0 {
		return Forbidden.Errorf("With a token for one task, you cannot take %s out from under its parent. Ask a person.", t.key())
	}
	if m.to != nil {
		if err := tx.mustFitBeneath(m); err != nil {
			return err
		}
	}
	if !tx.Me.IsAssistant() {
		// What a reviewer decides is what they were shown.
		return sliceutil.ForEach(slices.Concat(m.left, m.kept), tx.mustNotBeUnderReview)
	}
	if t.cancelRequested {
		return Conflict.Errorf("Cancelling %s was requested, so it stays where it is.", t.key())
	}
	if err := sliceutil.ForEach(m.left, func(a *task) error { return tx.assistantMayLeave(m, a) }); err != nil {
		return err
	}
	if m.from == nil || !m.from.group || !slices.Contains(m.left, m.from) {
		return nil
	}
	others, err := tx.Exists(`SELECT 1 FROM tasks WHERE parent_id = $1 AND id <> $2 AND NOT question_only AND status`+isOpen, m.from.id, t.id)
	if err != nil || others {
		return err
	}
	return Forbidden.Errorf("%s is the last open step of the group %s, so only a person can move it out. Finish or cancel it, or ask one.",
		t.key(), m.from.key())
}

// mustFitBeneath checks that the new parent can take the tree.
func (tx *tx) mustFitBeneath(m reparenting) error {
	t, to := m.task, m.to
	switch {
	case to.project != t.project:
		return Invalid.Errorf("%s is in another project. A subtask stays in its parent's project.", to.key())
	case to == t:
		return Invalid.Errorf("%s cannot be its own parent.", t.key())
	case slices.Contains(m.tree, to):
		return Invalid.Errorf("%s is beneath %s, so it cannot be its parent. Move it out first.", to.key(), t.key())
	}
	if err := tx.mustAcceptAdditions(to); err != nil {
		return err
	}
	if deepest := m.tree[len(m.tree)-1]; deepest.depth+m.levels() > maxDepth {
		return TooLarge.Errorf("Subtasks go at most %d levels deep, and under %s, %s would be deeper. Choose a parent higher up.",
			maxDepth, to.key(), deepest.key())
	}
	if !to.group || !t.status.Ended() {
		return nil
	}
	open, err := tx.hasOpenSubtasks(to)
	if err != nil || open {
		return err
	}
	return Conflict.Errorf("%s has ended, and the group %s has no open step, so it would end too. Give it an open step first.", t.key(), to.key())
}

// assistantMayLeave refuses an assistant that would take a task out from under what a person has put on its ancestor a.
func (tx *tx) assistantMayLeave(m reparenting, a *task) error {
	const onlyAPerson = ", so only a person can move %[1]s out of it. Ask one."
	t := m.task
	if a.needsReview {
		return Forbidden.Errorf("%[2]s needs review"+onlyAPerson, t.key(), a.key())
	}
	paused, err := tx.isPausedGroup(a)
	if err != nil {
		return err
	}
	if paused {
		return Forbidden.Errorf("%[2]s is paused"+onlyAPerson, t.key(), a.key())
	}
	// Whatever waits for the ancestor waits for its subtasks too.
	awaited, err := tx.Exists(`SELECT 1 FROM blockers b JOIN tasks t ON t.id = b.task_id WHERE b.blocker_id = $1 AND b.by_person AND t.status`+isOpen, a.id)
	if err != nil {
		return err
	}
	if awaited {
		return Forbidden.Errorf("A person made another task wait for all of %[2]s"+onlyAPerson, t.key(), a.key())
	}
	blocker, err := tx.QueryID(`SELECT min(t.id) FROM blockers b JOIN tasks t ON t.id = b.blocker_id
		WHERE b.task_id = $1 AND b.by_person AND t.status <> 'completed'`, a.id)
	if err != nil || blocker == 0 {
		return err
	}
	name, err := tx.nameInRefusal(blocker)
	if err != nil {
		return err
	}
	return Forbidden.Errorf("A person made %[2]s wait for %[3]s"+onlyAPerson, t.key(), a.key(), name)
}

// keepingAssistantsLimits runs relink. It then refuses an assistant's move that has changed the task's result schema, which only
// people change, or has set back an ancestor's count of the runs that no person attended.
func (tx *tx) keepingAssistantsLimits(m reparenting, relink func() error) error {
	if !tx.Me.IsAssistant() {
		return relink()
	}
	t, ancestors := m.task, slices.Concat(m.left, m.joined)
	schema, err := tx.resultSchemaOf(t)
	if err != nil {
		return err
	}
	runs, err := sliceutil.Map(ancestors, tx.unattendedRuns)
	if err != nil {
		return err
	}
	if err := relink(); err != nil {
		return err
	}
	for i, a := range ancestors {
		now, err := tx.unattendedRuns(a)
		if err != nil {
			return err
		}
		if was := runs[i]; now.all < was.all || now.unanswered < was.unanswered || now.withSubtasks < was.withSubtasks {
			return Forbidden.Errorf("%s has been run several times without a person, so only a person can move %s in or out of it.", a.key(), t.key())
		}
	}
	now, err := tx.resultSchemaOf(t)
	if err != nil {
		return err
	}
	if schema != "" && now != schema {
		return Forbidden.Errorf("%s has its result schema from its group, so only a person can move it to where it would have another or none.", t.key())
	}
	return tx.mustBringNoOtherSchema(m)
}

// mustBringNoOtherSchema is [tx.mustKeepGroupsSchema] for steps that were made elsewhere, and then moved into the group.
func (tx *tx) mustBringNoOtherSchema(m reparenting) error {
	if tx.Me.TaskID == 0 {
		return nil
	}
	return sliceutil.ForEach(m.tree, func(step *task) error {
		if !step.hasResultSchema {
			return nil
		}
		source, err := tx.inheritFrom(step, func(a *task) bool { return a.hasResultSchema && a.depth < m.task.depth })
		if source == nil {
			return err
		}
		schemas, err := sliceutil.Map([]*task{step, source}, tx.ownResultSchema)
		if err != nil || schemas[0] == schemas[1] {
			return err
		}
		return Forbidden.Errorf("%s has another result schema than its new group, whose schema a task's token cannot replace.", step.key())
	})
}

// keepReviewUnderPolicy holds people to a review that a policy governs: a task that leaves one needs its own from then on. One that
// has ended can get none, so it stays until the review is over.
func (tx *tx) keepReviewUnderPolicy(m reparenting) error {
	t := m.task
	i := slices.IndexFunc(m.left, func(a *task) bool { return a.needsReview && a.status != Completed })
	switch {
	case i < 0 || !t.project.Policy.IsSet() || t.needsReview:
		return nil
	case t.status == Completed:
		return Forbidden.Errorf("%s is part of %s, whose review the project's policy lets nobody pass over. Move it once that is accepted.",
			t.key(), m.left[i].key())
	}
	t.needsReview = true
	return tx.recordChange(t, PropNeedsReview, "false", "true")
}
