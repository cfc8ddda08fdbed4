package web

import (
	"slices"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

func (s *site) accessSettings(v visit) (page settingsview.Access, err error) {
	page = settingsview.Access{Flash: v.flash(), Draft: v.draft}
	page.Project, err = s.projectForAdmin(v)
	if err != nil {
		return page, err
	}
	page.People, err = s.board.Accounts.Memberships(v.ctx, v.me, page.Project.Key)
	return page, err
}

func (s *site) showAccess(v visit) error {
	page, err := s.accessSettings(v)
	if err != nil {
		return err
	}
	return s.show(v, page.Project.Key, page)
}

func (s *site) setMembership(v visit) error {
	membership := account.Membership(v.form.Get("membership"))
	if err := s.board.Accounts.SetMembership(v.ctx, v.me, v.Param("project"), v.form.Get("email"), membership); err != nil {
		return s.showAccess(v.refused(err))
	}
	return v.goToSettings(settingsview.AccessSection, views.MembersSaved)
}

func (s *site) showRemoveMember(v visit) error {
	page, err := s.accessSettings(v)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(page.People, func(p account.ProjectPerson) bool { return p.Email == v.FormValue("email") })
	if i < 0 {
		return &board.Error{Code: board.NotFound, Message: "Nobody on the team has that address."}
	}
	return s.show(v, page.Project.Key, settingsview.AskToRemoveMember(page.Project, page.People[i].Person))
}

func (s *site) removeMember(v visit) error {
	if err := s.board.Accounts.SetMembership(v.ctx, v.me, v.Param("project"), v.FormValue("email"), account.NoMembership); err != nil {
		return s.showAccess(v.refused(err))
	}
	return v.goToSettings(settingsview.AccessSection, views.MemberRemoved)
}

func (s *site) showSetPrivate(private bool) handler {
	return func(v visit) error {
		page, err := s.accessSettings(v)
		if err != nil {
			return err
		}
		if private {
			return s.show(v, page.Project.Key, settingsview.AskToMakePrivate(page.Project, page.People))
		}
		return s.show(v, page.Project.Key, settingsview.AskToOpen(page.Project))
	}
}

func (s *site) setPrivate(private bool) handler {
	return func(v visit) error {
		if err := s.board.Accounts.SetPrivate(v.ctx, v.me, v.Param("project"), private); err != nil {
			return s.showAccess(v.refused(err))
		}
		if private {
			return v.goToSettings(settingsview.AccessSection, views.MadePrivate)
		}
		return v.goToSettings(settingsview.AccessSection, views.MadeOpen)
	}
}
