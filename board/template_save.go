package board

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/template"
)

// SavedTemplate is a template that was just made from a task.
type SavedTemplate struct {
	template.Template
	// Notes holds a sentence for each kind of thing that was not kept, and one if an assignee keeps it from starting.
	Notes []string
}

// SaveTemplate makes a template from a task and its subtasks, in the task's project. Only people can.
func (b *Board) SaveTemplate(ctx context.Context, a Actor, ref, name string) (SavedTemplate, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (saved SavedTemplate, _ error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return saved, err
		}
		if err := tx.Me.MustBePerson("save a template"); err != nil {
			return saved, err
		}
		tree, err := tx.readTree(t, template.MaxBytes)
		if err != nil {
			return saved, err
		}
		if err := tx.keepInherited(t, &tree.steps[0]); err != nil {
			return saved, err
		}
		for _, s := range tree.steps {
			if s.DueInDays != nil {
				*s.DueInDays = max(*s.DueInDays, 0) // it was overdue when it was made
			}
		}
		saved.Template, err = b.Templates.Add(tx.Tx, t.project.ProjectRow, name, tree.steps)
		saved.Notes = tree.notKept()
		if gone := saved.MustHaveAssignees(); gone != nil {
			saved.Notes = append(saved.Notes, ErrorOf(gone).Message)
		}
		return saved, err
	})
}

// keepInherited gives the top step the retries and the result schema that its task has from a group, which is not saved with it.
func (tx *tx) keepInherited(t *task, top *template.Step) error {
	retries, err := tx.retriesOf(t)
	if err != nil {
		return err
	}
	if retries > 0 {
		top.Retries = &retries
	}
	top.ResultSchema, err = tx.resultSchemaOf(t)
	return err
}

// notKept says what a template lacks of the tree. It names no blocker, since the caller may not see it.
func (r tree) notKept() (notes []string) {
	var blockers []*task
	for _, outside := range r.outside {
		blockers = append(blockers, outside...)
	}
	if n := len(sliceutil.Unique(blockers)); n > 0 {
		notes = append(notes, fmt.Sprintf("The template leaves out %s from outside the task.", textutil.Plural(n, "blocker")))
	}
	if n := len(r.questionOnly); n > 0 {
		notes = append(notes, fmt.Sprintf("The template leaves out %s that only carried a question.", textutil.Plural(n, "subtask")))
	}
	return notes
}

// checkSteps is the [template.CheckSteps] of every board.
func checkSteps(t *store.Tx, row *store.ProjectRow, steps []template.Step) error {
	tx, p := txOf(t), &project{ProjectRow: row} // an import checks steps before their project is stored
	depths := make([]int, len(steps))
	for i := range steps {
		if i > 0 {
			depths[i] = depths[steps[i].Parent] + 1
		}
		if depths[i] > maxDepth {
			return template.InStep(i, TooLarge.Errorf("Subtasks go at most %d levels deep.", maxDepth))
		}
		if err := tx.checkStep(p, &steps[i]); err != nil {
			return template.InStep(i, err)
		}
	}
	return nil
}

// checkStep checks and tidies a step as [tx.createTask] does a new task.
func (tx *tx) checkStep(p *project, s *template.Step) (err error) {
	n := newTaskOf(*s, time.Time{})
	n.Due = "" // a step has only a number of days
	if err := cmp.Or(n.check(), refusal.CheckLength("ref", s.Ref, refusal.MaxName)); err != nil {
		return err
	}
	s.Title, s.Checklist, s.ResultSchema = n.Title, n.Checklist, strings.TrimSpace(s.ResultSchema)
	if s.ResultSchema != "" {
		if _, err := tx.compileSchema(s.ResultSchema); err != nil {
			return err
		}
	}
	s.Priority, s.Ref = string(cmp.Or(n.Priority, Normal)), textutil.OneLine(s.Ref)
	s.Labels, err = tx.labelNames(p, s.Labels)
	if err != nil || s.Assignee == nil || s.Assignee.ID != 0 {
		return err
	}
	who, err := tx.findActive(s.Assignee.Address(), p)
	s.Assignee = &who
	return err
}
