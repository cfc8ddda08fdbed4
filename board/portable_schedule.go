package board

import (
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
	"docket/board/schedule"
	"docket/board/template"
)

// PortableSchedule is a schedule, without its state and its firings.
type PortableSchedule struct {
	schedule.Portable
	Owner PortableWho `json:"owner"`
}

func (ex *exporter) schedules(p *project) (exported []PortableSchedule, _ error) {
	all, err := schedule.Export(ex.Tx, p.ID)
	for _, s := range all {
		exported = append(exported, PortableSchedule{s.Portable, ex.names[s.OwnerID]})
	}
	return exported, err
}

// planSchedules checks an export's schedules. Like its templates, they go only to a new project.
func (im *importer) planSchedules() error {
	all := im.from.Schedules
	if len(all) == 0 {
		return nil
	}
	if !im.report.NewProject {
		im.warn(nil, "The export's schedules are left out, since schedules are imported only into a new project.")
		return nil
	}
	if err := refusal.CheckCount("schedules", len(all), schedule.MaxInProject); err != nil {
		return damaged("the schedules", err)
	}
	hasTemplate := map[string]bool{}
	for _, t := range im.from.Templates {
		hasTemplate[textutil.NameKey(t.Name)] = true
	}
	for _, s := range all {
		err := s.Check()
		if owner := s.Owner.cleaned(); owner.Name == "" || owner.Assistant != "" {
			err = Invalid.Errorf("Its owner is not a person.")
		}
		if !hasTemplate[textutil.NameKey(s.Template)] {
			err = Invalid.Errorf("The export has no such template.")
		}
		if err != nil {
			return damaged("a schedule of "+textutil.Quote(s.Template), err)
		}
	}
	im.warn(nil, "Imported schedules are paused, and the export has %d. Resume them on the Templates page of %s.", len(all), im.into.Key)
	return nil
}

func (im *importer) writeSchedules() error {
	return sliceutil.ForEach(im.from.Schedules, func(s PortableSchedule) error {
		t, err := template.Find(im.Tx, im.into.ProjectRow, s.Template)
		if err != nil {
			return err
		}
		ownerID, err := im.people.id(s.Owner)
		if err != nil {
			return err
		}
		return schedule.Import(im.Tx, im.into.ProjectRow, t.RowID, schedule.Owned{Portable: s.Portable, OwnerID: ownerID})
	})
}
