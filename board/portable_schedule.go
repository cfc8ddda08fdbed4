package board

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/schedule"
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

// planSchedules checks an export's schedules, and chooses those whose templates the import adds.
func (im *importer) planSchedules() error {
	if err := refusal.CheckCount("schedules", len(im.from.Schedules), schedule.MaxInProject); err != nil {
		return damaged("the schedules", err)
	}
	present, err := schedule.Export(im.Tx, im.into.ID)
	if err != nil {
		return err
	}
	for _, s := range im.from.Schedules {
		if err := s.check(im.from.Templates); err != nil {
			return damaged("a schedule of "+textutil.Quote(s.Template), err)
		}
		switch {
		case s.startsOneOf(im.newTemplates):
			im.newSchedules = append(im.newSchedules, s)
		case !slices.ContainsFunc(present, func(here schedule.Owned) bool { return here.Equal(s.Portable) }):
			im.warn(nil, "A schedule of %s is left out, since the import does not add that template: %s.", textutil.Quote(s.Template), schedule.Describe(s.Cron))
		}
	}
	if n := len(im.newSchedules); n > 0 {
		im.warn(nil, "Imported schedules are paused, and the import adds %d. Resume them on the Templates page of %s.", n, im.into.Key)
	}
	return refusal.CheckCount("schedules in one project", len(present)+len(im.newSchedules), schedule.MaxInProject)
}

func (s PortableSchedule) check(templates []PortableTemplate) error {
	if !s.startsOneOf(templates) {
		return Invalid.Errorf("The export has no such template.")
	}
	if owner := s.Owner.cleaned(); owner.Name == "" || owner.Assistant != "" {
		return Invalid.Errorf("Its owner is not a person.")
	}
	return s.Check()
}

func (s PortableSchedule) startsOneOf(templates []PortableTemplate) bool {
	return slices.ContainsFunc(templates, func(t PortableTemplate) bool { return textutil.NameKey(t.Name) == textutil.NameKey(s.Template) })
}

// writeSchedules stores the new schedules. templateIDs is by the keys of the templates' names.
func (im *importer) writeSchedules(templateIDs map[string]store.RowID) error {
	return sliceutil.ForEach(im.newSchedules, func(s PortableSchedule) error {
		ownerID, err := im.people.id(s.Owner)
		if err != nil {
			return err
		}
		return schedule.Import(im.Tx, im.into.ProjectRow, templateIDs[textutil.NameKey(s.Template)], schedule.Owned{Portable: s.Portable, OwnerID: ownerID})
	})
}
