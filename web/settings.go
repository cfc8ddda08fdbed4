package web

import (
	"time"

	"docket/board"
	"docket/board/usage"
	"docket/board/zone"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

// projectForAdmin is the project whose settings the request is for, or a refusal for anybody but an admin.
func (s *site) projectForAdmin(v visit) (board.Project, error) {
	return s.board.ProjectSettings(v.ctx, v.me, v.Param("project"))
}

// goToSettings redirects to a section of the settings, after a form that worked.
func (v visit) goToSettings(section settingsview.Section, flash views.Flash) error {
	return v.goTo(flash.At(section.Path(v.Param("project"))))
}

func (s *site) showSettings(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.General{Project: project, Flash: v.flash(), Draft: v.draft})
}

func (s *site) saveSettings(v visit) error {
	seen, wanted := settingsFrom(v.seen), settingsFrom(v.form.Get)
	// The board reads an empty name, period or zone as no change.
	switch {
	case wanted.Lease == 0:
		return s.showSettings(v.refused(errBrokenForm))
	case wanted.Name == "":
		return s.showSettings(v.refused(&board.Error{Code: board.Invalid, Message: "The project's name is empty. Give one."}))
	case wanted.TimeZone == "" && v.form.Has("time_zone"):
		return s.showSettings(v.refused(board.Invalid.Errorf("The time zone is empty. Give one, such as Asia/Seoul or UTC.")))
	}
	budget, err := usage.ParseBudget(v.form.Get("budget"))
	if err != nil {
		return s.showSettings(v.refused(err))
	}
	seen.Budget.Limit, _ = usage.ParseBudget(v.seen("budget")) // zero if it cannot be read
	err = s.board.UpdateProject(v.ctx, v.me, v.Param("project"), board.ProjectChange{
		Name: wanted.Name, Instructions: &wanted.Instructions, NeedsReview: &wanted.NeedsReview, Lease: wanted.Lease,
		TimeZone: wanted.TimeZone, Budget: &budget, Seen: &seen,
	})
	if err != nil {
		return s.showSettings(v.refused(err))
	}
	return v.goToSettings(settingsview.GeneralSection, views.SettingsSaved)
}

func settingsFrom(field func(name string) string) board.Project {
	lease, _ := time.ParseDuration(field("lease")) // zero if it cannot be read
	return board.Project{
		Name: field("name"), Instructions: field("instructions"), NeedsReview: field("needs_review") != "", Lease: lease,
		TimeZone: zone.Name(field("time_zone")),
	}
}
