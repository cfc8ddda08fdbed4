package board

import (
	"cmp"
	"context"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/template"
)

// TemplateStart asks for one or several copies of a template.
type TemplateStart struct {
	Project string
	// Template is a name or an ID.
	Template string
	// Version, unless it is zero, is the one that the caller saw. The start is refused if there is a newer one.
	Version int
	// Sets holds the inputs for each copy. With none, one copy is started without inputs.
	Sets []template.Set
}

// StartTemplate makes a template's tasks in the first ready column, once for each set of inputs, and returns the top tasks.
// If any set is refused, nothing starts.
func (b *Board) StartTemplate(ctx context.Context, a Actor, s TemplateStart) ([]Card, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) ([]Card, error) {
		p, err := tx.findProject(s.Project)
		if err != nil {
			return nil, err
		}
		t, err := template.Find(tx.Tx, p.ProjectRow, s.Template)
		if err != nil {
			return nil, err
		}
		if err := t.MustBeVersion(s.Version); err != nil {
			return nil, err
		}
		tops, err := tx.startTemplate(p, t, s.Sets...)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(tops, func(top *task) (Card, error) {
			shown, err := tx.showTask(top)
			return shown.Card, err
		})
	})
}

// checkStart makes every check of [tx.startTemplate] and writes nothing. It returns the steps that each set would start.
func (tx *tx) checkStart(p *project, t template.Template, sets ...template.Set) ([][]template.Step, error) {
	if len(sets) == 0 {
		sets = []template.Set{{}}
	}
	if err := t.MustHaveAssignees(); err != nil {
		return nil, err
	}
	copies, err := t.Fill(sets, tx.today(p))
	if err != nil {
		return nil, err
	}
	for i, steps := range copies {
		if err := checkSteps(tx.Tx, p.ProjectRow, steps); err != nil {
			return nil, sets[i].Refuse(err)
		}
	}
	return copies, nil
}

// startTemplate starts a template as tx.Me, whose access the caller has checked, and returns a top task for each set.
// A refusal comes before anything is written.
func (tx *tx) startTemplate(p *project, t template.Template, sets ...template.Set) ([]*task, error) {
	copies, err := tx.checkStart(p, t, sets...)
	if err != nil {
		return nil, err
	}
	ready := p.firstColumn(ReadyStage)
	return sliceutil.Map(copies, func(steps []template.Step) (*task, error) {
		made, err := tx.startSteps(&task{project: p, home: ready}, ready, steps, t.Steps)
		if err != nil {
			return nil, err
		}
		return made[0], sliceutil.ForEach(made, tx.refresh)
	})
}

// startSteps is [tx.makeTree] for steps whose inputs are filled in. It looks for mentions in the steps as they were written, so that
// a pasted value tells nobody.
func (tx *tx) startSteps(top *task, home *column, filled, written []template.Step) ([]*task, error) {
	made, err := tx.makeTree(top, home, filled, tx.today(top.project))
	if err != nil {
		return nil, err
	}
	for i, t := range made {
		if err := tx.mentionInNewTask(t, written[i].Description, filled[i].Description); err != nil {
			return nil, err
		}
	}
	return made, nil
}

func (tx *tx) today(p *project) time.Time { return p.TimeZone.Day(tx.Now.Time()) }

// createFromTemplate is [tx.createTask] for a task that names a template.
func (tx *tx) createFromTemplate(n NewTask) (*task, error) {
	if n.Template == "" {
		return nil, Invalid.Errorf("Inputs are for a template. Name the template too, or leave them out.")
	}
	if len(n.Subtasks) > 0 || n.EndsWithSubtasks != nil {
		return nil, Invalid.Errorf("A template brings its own steps, so leave out subtasks and ends_with_subtasks. More can be added afterwards, with parent.")
	}
	top, err := tx.placeNewTask(n)
	if err != nil {
		return nil, err
	}
	t, err := template.Find(tx.Tx, top.project.ProjectRow, n.Template)
	if err != nil {
		return nil, err
	}
	steps, err := tx.stepsToCreate(top.project, t, n)
	if err != nil {
		return nil, err
	}
	t.Steps[0].Description = cmp.Or(n.Description, t.Steps[0].Description) // the caller's own mentions count
	home := top.home
	if n.Column == "" || home.Stage == ActiveStage { // nobody has started the steps
		home, err = tx.queueFor(top)
		if err != nil {
			return nil, err
		}
	}
	if n.Column == "" {
		top.home = home
	}
	made, err := tx.startSteps(top, home, steps, t.Steps)
	if err != nil {
		return nil, err
	}
	if err := tx.linkBlockers(top, n.BlockedBy, nil); err != nil {
		return nil, err
	}
	if err := tx.changeLinks(top, n.Links, nil); err != nil {
		return nil, err
	}
	if err := tx.refuseCycles(made); err != nil {
		return nil, err
	}
	if err := sliceutil.ForEach(made, tx.refresh); err != nil {
		return nil, err
	}
	return top, tx.subtasksChanged(top.parentID)
}

// stepsToCreate fills in n's inputs and gives the top step n's fields. It checks the steps only after that, so that what n
// replaces cannot stand in the way, such as a title that an input makes too long.
func (tx *tx) stepsToCreate(p *project, t template.Template, n NewTask) ([]template.Step, error) {
	if err := cmp.Or(checkDue(&n.Due), refusal.CheckCount("blockers", len(n.BlockedBy), maxBlockers)); err != nil {
		return nil, err
	}
	copies, err := t.Fill([]template.Set{{Inputs: n.Inputs}}, tx.today(p))
	if err != nil {
		return nil, err
	}
	t.Steps = copies[0]
	overrideStep(&t.Steps[0], n, tx.today(p))
	if err := t.MustHaveAssignees(); err != nil {
		if tx.Me.SubmitOnly { // that refusal names a person
			return nil, Conflict.Errorf("The template cannot be started until the team has edited it.")
		}
		return nil, err
	}
	return t.Steps, checkSteps(tx.Tx, p.ProjectRow, t.Steps)
}

// overrideStep gives a step every field that n sets.
func overrideStep(s *template.Step, n NewTask, today time.Time) {
	s.Title, s.Description, s.Priority = cmp.Or(n.Title, s.Title), cmp.Or(n.Description, s.Description), cmp.Or(string(n.Priority), s.Priority)
	s.NeedsReview, s.Retries = n.NeedsReview || s.NeedsReview, cmp.Or(n.Retries, s.Retries)
	s.ResultSchema = cmp.Or(strings.TrimSpace(n.ResultSchema), s.ResultSchema)
	s.DueInDays = cmp.Or(daysUntil(n.Due, today), s.DueInDays)
	if len(n.Labels) > 0 {
		s.Labels = n.Labels
	}
	if len(n.Checklist) > 0 {
		s.Checklist = n.Checklist
	}
	if n.Assignee != "" {
		s.Assignee, s.AssigneeGone = &Who{Name: n.Assignee}, false
	}
}
