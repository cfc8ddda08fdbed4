package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"docket/board"
	"docket/board/template"
	"docket/web/internal/views"
	templateview "docket/web/internal/views/template"
)

var errNoStep = &board.Error{Code: board.NotFound, Message: "The template has no such step. Somebody may have removed it."}

// stepIndex is the step that the address names, or [template.NewStep] if it names none.
func (v visit) stepIndex() (int, error) {
	if !v.QueryParams().Has("step") {
		return template.NewStep, nil
	}
	index, err := strconv.Atoi(v.QueryParam("step"))
	if err != nil || index < 0 {
		return 0, errNoStep
	}
	return index, nil
}

func (s *site) showStep(v visit, t templateview.Template) error {
	index, err := v.stepIndex()
	if err != nil {
		return err
	}
	if index != template.NewStep && !t.Has(index) {
		return errNoStep
	}
	return s.showStepForm(v, t, index)
}

func (s *site) showStepForm(v visit, t templateview.Template, index int) error {
	choices, err := s.loadChoices(v, t.Project)
	if err != nil {
		return err
	}
	return s.show(v, t.Project, templateview.StepForm{Template: t, Index: index, Choices: choices, Draft: v.draft})
}

func (s *site) saveStep(v visit, t templateview.Template) error {
	index, err := v.stepIndex()
	if err != nil {
		return err
	}
	edit := template.StepEdit{Index: index, Seen: v.seen(templateview.StepState), ReassignAll: v.form.Has("reassign_all")}
	if v.form.Has(templateview.AsNewField) {
		edit.Index, edit.Seen = template.NewStep, v.form.Get(templateview.AsNewField)
	}
	if err := s.putStep(v, t.Template, edit); err != nil {
		// If the step has been removed, what was typed can still become a new one.
		return s.showStepForm(v.refused(err), t, views.If(t.Has(index), index, template.NewStep))
	}
	return v.goTo(templateview.SavedStepPath(t.Summary, views.If(edit.Index == template.NewStep, len(t.Steps), index)))
}

func (s *site) putStep(v visit, t template.Template, edit template.StepEdit) (err error) {
	if t.Has(edit.Index) {
		edit.Step = t.Steps[edit.Index]
	}
	if err := readStep(v.form, &edit.Step); err != nil {
		return err
	}
	change, err := t.WithStep(edit)
	if err != nil {
		return err
	}
	_, err = s.board.Templates.Update(v.ctx, v.me, t.Project, t.ID, change)
	return err
}

// readStep puts a form's fields in a step, which keeps what the form has no field for.
func readStep(form url.Values, step *template.Step) error {
	step.Title, step.Description, step.Priority = form.Get("title"), form.Get("description"), form.Get("priority")
	step.Labels, step.Checklist = typedLabels(form.Get("labels")), splitList(form.Get("checklist"), "\n")
	step.NeedsReview, step.Group, step.ResultSchema = form.Has("needs_review"), form.Has("group"), strings.TrimSpace(form.Get("schema"))
	if name := form.Get("assignee"); name == "" {
		step.Assignee = nil
	} else if name != templateview.GoneAssignee {
		step.Assignee = &board.Who{Name: name}
	}
	step.BlockedBy = nil
	for _, text := range form["blocker"] {
		blocker, err := strconv.Atoi(text)
		if err != nil {
			return errBrokenForm
		}
		step.BlockedBy = append(step.BlockedBy, blocker)
	}
	parent, parentErr := typedNumber("parent", form.Get("parent"))
	if parent != nil {
		step.Parent = *parent
	}
	var retriesErr, dueErr error
	step.Retries, retriesErr = typedNumber("number of retries", form.Get("retries"))
	step.DueInDays, dueErr = typedNumber("number of days", form.Get("due_in_days"))
	return cmp.Or(parentErr, retriesErr, dueErr)
}

// typedNumber is nil for a field that was left empty.
func typedNumber(what, text string) (*int, error) {
	if text = strings.TrimSpace(text); text == "" {
		return nil, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return nil, board.Invalid.Errorf("The %s must be a whole number.", what)
	}
	return &n, nil
}

func (s *site) showRemoveStep(v visit, t templateview.Template) error {
	index, err := v.stepIndex()
	if err != nil || !t.Has(index) {
		return errNoStep
	}
	return s.show(v, t.Project, templateview.RemoveStep{Template: t, Index: index})
}

// removeStep shows the template after a refusal, and not the prompt again, whose number may by now be another step's.
func (s *site) removeStep(v visit, t templateview.Template) error {
	index, err := v.stepIndex()
	if err != nil {
		return err
	}
	change, err := t.WithoutStep(index, v.seen(templateview.StepState))
	if err != nil {
		return s.showTemplate(v.refused(err), t)
	}
	if _, err := s.board.Templates.Update(v.ctx, v.me, t.Project, t.ID, change); err != nil {
		return s.showTemplate(v.refused(err), t)
	}
	return v.goTo(views.TemplateSaved.At(views.TemplatePath(t.Summary)))
}
