package record

import (
	"time"

	"docket/board/template"
)

// maxTemplateBytes is how much of a reply the templates of all its projects may take, so that they crowd out no claim or question.
const maxTemplateBytes = 6000

// TemplateName is what it takes to start a template.
type TemplateName struct {
	Name   string   `json:"name"`
	Inputs []string `json:"inputs"`
}

// Template is a template. A list leaves out its steps.
type Template struct {
	ID string `json:"id"`
	TemplateName
	Project      string         `json:"project"`
	Version      int            `json:"version"`
	Title        string         `json:"title"`
	Tasks        int            `json:"task_count"`
	AssigneeGone bool           `json:"assignee_gone,omitempty"`
	UpdatedBy    string         `json:"updated_by,omitempty"`
	UpdatedAt    time.Time      `json:"updated_at"`
	Steps        []TemplateStep `json:"steps,omitempty"`
}

// TemplateStep is one task of a template.
type TemplateStep struct {
	template.Step
	// Parent hides the step's field of that name, whose JSON leaves out 0. Here 0 means the top task, and only that has no parent.
	Parent     *int   `json:"parent,omitempty"`
	AssignedTo string `json:"assignee,omitempty"`
	Gone       bool   `json:"assignee_gone,omitempty"`
}

// ListedTemplate makes a template's record without its steps.
func ListedTemplate(t template.Summary) Template {
	return Template{
		ID: t.ID, TemplateName: TemplateName{t.Name, t.Inputs}, Project: t.Project, Version: t.Version, Title: t.Title, Tasks: t.Tasks,
		AssigneeGone: t.AssigneeGone, UpdatedBy: name(t.UpdatedBy), UpdatedAt: stamp(t.UpdatedAt),
	}
}

// WholeTemplate makes a template's record with its steps.
func WholeTemplate(t template.Template) Template {
	r := ListedTemplate(t.Summary)
	r.Steps = Each(t.Steps, func(s template.Step) TemplateStep {
		return TemplateStep{s, &s.Parent, name(s.Assignee), s.AssigneeGone}
	})
	r.Steps[0].Parent = nil
	return r
}

// templateNames lists a project's templates as far as room goes, and takes their size from it.
func (m *Maker) templateNames(all []template.Signature, room *int) (names []TemplateName) {
	rest := Cut{What: "more templates; create_task's refusal of an unknown template lists the project's"}
	for _, t := range first(m, all, len(all), rest) {
		n := TemplateName(t)
		if *room -= len(encode(n)); *room < 0 && !m.unlimited {
			m.leaveOut(rest)
			break
		}
		names = append(names, n)
	}
	return names
}
