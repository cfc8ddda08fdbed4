package web

import (
	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
	"docket/web/internal/views/frame"
)

func (s *site) showPeople(v visit) (err error) {
	page := accountview.People{SignOn: s.signOn(), Flash: v.flash(), Draft: v.draft}
	page.Team, err = s.board.Accounts.Team(v.ctx, v.me)
	if err != nil {
		return err
	}
	if v.me.Role() == board.Admin {
		page.Invitations, err = s.board.Accounts.Invitations(v.ctx, v.me)
		if err != nil {
			return err
		}
	}
	return s.show(v, "", page)
}

func (s *site) showManage(v visit) error {
	account, err := s.board.Accounts.Account(v.ctx, v.me, v.FormValue("email"))
	if err != nil {
		return err
	}
	revocable, err := s.board.Accounts.Leftovers(v.ctx, v.me, account.Email)
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.Manage{Account: account, Revocable: revocable, SignOn: s.signOn(), Flash: v.flash(), Draft: v.draft})
}

func (s *site) askAboutAccount(ask func(account.Person) frame.Confirmation) handler {
	return func(v visit) error {
		account, err := s.board.Accounts.Account(v.ctx, v.me, v.FormValue("email"))
		if err != nil {
			return err
		}
		return s.show(v, "", ask(account.Person))
	}
}

// backToManage ends a form on the page that manages a person. It shows that page again, with flash or with the error.
func (s *site) backToManage(v visit, flash views.Flash, err error) error {
	if err != nil {
		return s.showManage(v.refused(err))
	}
	return v.goTo(flash.At(accountview.ManagePath(v.FormValue("email"))))
}

func (s *site) changeRole(v visit) error {
	target, err := s.board.Accounts.Account(v.ctx, v.me, v.FormValue("email"))
	if err != nil {
		return err
	}
	role := board.Role(v.form.Get("role"))
	if role == "" {
		return s.showManage(v.refused(errBrokenForm))
	}
	loss := account.LostByRoleChange(target.Role, role)
	// The last admin is refused, so there is nothing to ask.
	if loss.Any() && !target.LastAdmin && !v.form.Has("confirmed") {
		return s.show(v, "", accountview.AskToDemote(target.Person, role, loss))
	}
	err = s.board.Accounts.UpdatePerson(v.ctx, v.me, target.Email, account.PersonChange{Role: role})
	if err == nil && target.Email == v.me.Who().Email && role != board.Admin {
		return v.goTo(views.RoleChanged.At("/people"))
	}
	return s.backToManage(v, views.RoleChanged, err)
}

func (s *site) disable(v visit) error {
	err := s.board.Accounts.UpdatePerson(v.ctx, v.me, v.FormValue("email"), account.PersonChange{Disabled: new(true)})
	return s.backToManage(v, views.PersonDisabled, err)
}

func (s *site) enable(v visit) error {
	err := s.board.Accounts.UpdatePerson(v.ctx, v.me, v.FormValue("email"), account.PersonChange{Disabled: new(false)})
	return s.backToManage(v, views.PersonEnabled, err)
}

func (s *site) showRevokeAll(v visit) error {
	account, err := s.board.Accounts.Account(v.ctx, v.me, v.FormValue("email"))
	if err != nil {
		return err
	}
	revocable, err := s.board.Accounts.Leftovers(v.ctx, v.me, account.Email)
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.AskToRevokeAll(account.Person, revocable))
}

func (s *site) revokeAll(v visit) error {
	return s.backToManage(v, views.AllRevoked, s.board.Accounts.UpdatePerson(v.ctx, v.me, v.FormValue("email"), account.PersonChange{RevokeAll: true}))
}

func (s *site) showAccountChanges(v visit) error {
	changes, err := s.board.Accounts.Changes(v.ctx, v.me, v.paging())
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.AccountChanges{Page: changes})
}
