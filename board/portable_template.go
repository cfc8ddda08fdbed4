package board

import (
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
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

// planTemplates checks an export's templates, and chooses those that the project lacks.
func (im *importer) planTemplates() error {
	if err := refusal.CheckCount("templates", len(im.from.Templates), template.MaxInProject); err != nil || len(im.from.Templates) == 0 {
		return damaged("the templates", err)
	}
	taken, err := template.NamesIn(im.Tx, im.into.ID)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, t := range im.from.Templates {
		key := textutil.NameKey(t.Name)
		if seen[key] {
			return damaged("the template "+textutil.Quote(t.Name), Invalid.Errorf("Another has the same name."))
		}
		seen[key] = true
		if err := im.planTemplate(t, taken); err != nil {
			return err
		}
	}
	im.report.Templates = len(im.newTemplates)
	return refusal.CheckCount("templates in one project", len(taken.Present)+len(im.newTemplates), template.MaxInProject)
}

// planTemplate treats a template as the import does a task: one that is there stays as it is, and one that was removed stays away.
func (im *importer) planTemplate(t PortableTemplate, taken template.Names) error {
	key := textutil.NameKey(t.Name)
	if id := taken.Present[key]; id != 0 {
		present, err := template.Load(im.Tx, id)
		if err == nil && !present.HasSteps(t.unassigned()) {
			im.warn(nil, "%s keeps its own template %s, whose steps differ from the export's. To get both, rename it and import again with --restore-deleted.",
				im.into.Key, textutil.Quote(present.Name))
		}
		return err
	}
	if taken.Former[key] && !im.how.RestoreDeleted {
		im.warn(nil, "The template %s is left out, since it was removed or renamed in %s. docket import --restore-deleted adds it.", textutil.Quote(t.Name), im.into.Key)
		return nil
	}
	im.newTemplates = append(im.newTemplates, t)
	return damaged("the template "+textutil.Quote(t.Name), im.board.Templates.Check(im.Tx, im.into.ProjectRow, t.Name, t.unassigned()))
}

// writeTemplates stores the new templates, with their schedules.
func (im *importer) writeTemplates() error {
	ids := map[string]store.RowID{}
	for _, t := range im.newTemplates {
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
		added, err := im.board.Templates.Insert(im.Tx, im.into.ProjectRow, t.Name, steps)
		if err != nil {
			return err
		}
		ids[textutil.NameKey(t.Name)] = added.RowID
	}
	return im.writeSchedules(ids)
}
