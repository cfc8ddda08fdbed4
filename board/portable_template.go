package board

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
	"docket/board/template"
)

// PortableTemplate is a template.
type PortableTemplate struct {
	Name  string         `json:"name"`
	Steps []PortableStep `json:"steps"`
}

// PortableStep is a template's step, with its assignee by name.
type PortableStep struct {
	template.Step
	AssignedTo PortableWho `json:"assignee,omitzero"`
}

func (ex *exporter) templates(p *project) ([]PortableTemplate, error) {
	all, err := template.In(ex.Tx, p.ProjectRow)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(all, func(listed template.Summary) (PortableTemplate, error) {
		t, err := template.Load(ex.Tx, listed.RowID)
		exported := PortableTemplate{Name: t.Name}
		for _, s := range t.Steps {
			exported.Steps = append(exported.Steps, PortableStep{s, ex.names[s.AssigneeID()]})
		}
		return exported, err
	})
}

// unassigned returns the steps without their assignees.
func (t PortableTemplate) unassigned() []template.Step {
	steps := make([]template.Step, len(t.Steps))
	for i, s := range t.Steps {
		steps[i] = s.Step
	}
	return steps
}

// planTemplates checks an export's templates. Like its settings, they go only to a new project, so that importing a file again
// cannot bring back one that was removed.
func (im *importer) planTemplates() error {
	if !im.report.NewProject {
		return im.warnOfTemplates()
	}
	if err := refusal.CheckCount("templates", len(im.from.Templates), template.MaxInProject); err != nil {
		return damaged("the templates", err)
	}
	seen := map[string]bool{}
	for _, t := range im.from.Templates {
		err := im.board.Templates.Check(im.Tx, im.into.ProjectRow, t.Name, t.unassigned())
		if seen[textutil.NameKey(t.Name)] {
			err = Invalid.Errorf("Another has the same name.")
		}
		if err != nil {
			return damaged("the template "+textutil.Quote(t.Name), err)
		}
		seen[textutil.NameKey(t.Name)] = true
	}
	im.report.Templates = len(im.from.Templates)
	return nil
}

func (im *importer) warnOfTemplates() error {
	present, err := template.In(im.Tx, im.into.ProjectRow)
	lacking := 0
	for _, t := range im.from.Templates {
		key := textutil.NameKey(t.Name)
		if !slices.ContainsFunc(present, func(s template.Summary) bool { return textutil.NameKey(s.Name) == key }) {
			lacking++
		}
	}
	if lacking > 0 {
		im.warn(nil, "The export has %s that %s lacks. Templates are imported only into a new project.", textutil.Plural(lacking, "template"), im.into.Key)
	}
	return err
}

func (im *importer) writeTemplates() error {
	return sliceutil.ForEach(im.from.Templates, func(t PortableTemplate) error {
		steps := t.unassigned()
		for i, s := range t.Steps {
			id, err := im.people.id(s.AssignedTo)
			if err != nil {
				return err
			}
			steps[i].Assignee, err = im.Who(id)
			if err != nil {
				return err
			}
		}
		_, err := im.board.Templates.Insert(im.Tx, im.into.ProjectRow, t.Name, steps)
		return err
	})
}
