package templateview

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"docket/board"
	"docket/board/template"
	"docket/web/internal/views"
)

// StepForm edits one step of a template, or adds one.
type StepForm struct {
	Template
	// Index may be [template.NewStep].
	Index   int
	Choices views.Choices
	Draft   views.Draft
}

const (
	// StepState follows [views.SeenPrefix] in the name of the field that holds a [template.Template.Fingerprint].
	StepState = "step"
	// AsNewField names the button that saves the form as a new step after a collision. Its value is a fingerprint too.
	AsNewField = "as_new"
	// GoneAssignee is the choice that leaves a step with an assignee who has gone, and whose name may by now be another's.
	GoneAssignee = views.Nobody
)

func (p StepForm) isNew() bool { return p.Index == template.NewStep }

func (p StepForm) stored() template.Step {
	if p.isNew() {
		return template.Step{}
	}
	return p.Steps[p.Index]
}

func (p StepForm) collided() bool {
	return p.Draft.Refusal != nil && errors.Is(p.Draft.Refusal, template.ErrStepChanged)
}

// fields holds what was typed, or in a fresh form the stored step.
func (p StepForm) fields() views.Draft {
	if p.Draft.Values != nil {
		return p.Draft
	}
	s := p.stored()
	values := url.Values{
		"title": {s.Title}, "description": {s.Description}, "priority": {cmp.Or(s.Priority, string(board.Normal))},
		"labels": {strings.Join(s.Labels, ", ")}, "checklist": {strings.Join(s.Checklist, "\n")}, "schema": {s.ResultSchema},
		"needs_review": {views.If(s.NeedsReview, "on", "")}, "group": {views.If(s.Group, "on", "")},
		"retries": {optionalNumber(s.Retries)}, "due_in_days": {optionalNumber(s.DueInDays)},
	}
	if s.Assignee != nil {
		values.Set("assignee", views.If(s.AssigneeGone, GoneAssignee, s.Assignee.Address()))
	}
	for _, index := range s.BlockedBy {
		values.Add("blocker", strconv.Itoa(index))
	}
	return views.Draft{Values: values}
}

func optionalNumber(n *int) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(*n)
}

func (p StepForm) assigneeOptions() []views.Option {
	s, options := p.stored(), p.Choices.PeopleOptions(views.Option{Label: "Nobody"})
	switch {
	case s.AssigneeGone:
		return append(options, views.Option{Value: GoneAssignee, Label: views.Isolate(s.Assignee.Name) + " (gone)"})
	case s.Assignee != nil:
		return views.EnsureOption(options, s.Assignee.Address(), views.NameWithOwner(*s.Assignee))
	}
	return options
}

// othersOfAssignee counts the other steps that have this one's assignee.
func (p StepForm) othersOfAssignee() (n int) {
	for i, s := range p.Steps {
		if i != p.Index && s.AssigneeID() == p.stored().AssigneeID() {
			n++
		}
	}
	return n
}

func (p StepForm) parentOptions() (options []views.Option) {
	for i := range p.Steps {
		options = append(options, p.stepOption(i))
	}
	return options
}

// blockerOptions leaves out the step's ancestors and subtasks, which it could never wait for.
func (p StepForm) blockerOptions() (options []views.Option) {
	for i := 1; i < len(p.Steps); i++ {
		if p.isNew() || !p.IsWithin(i, p.Index) && !p.IsWithin(p.Index, i) {
			options = append(options, p.stepOption(i))
		}
	}
	return options
}
