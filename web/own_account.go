package web

import (
	"slices"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

func (s *site) showOwnAccount(v visit) error {
	browsers, err := s.board.Accounts.Browsers(v.ctx, v.me)
	if err != nil {
		return err
	}
	methods, err := s.board.Accounts.OwnSignInMethods(v.ctx, v.me)
	if err != nil {
		return err
	}
	revocable, err := s.board.Accounts.Leftovers(v.ctx, v.me, v.me.Who().Email)
	if err != nil {
		return err
	}
	passkeys, err := s.ownPasskeys(v)
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.OwnAccount{
		Browsers: browsers, BrowserZone: browserZone(v), SignInMethods: methods, Revocable: revocable, Passkeys: passkeys,
		SignOn: s.signOn(), Flash: v.flash(), Draft: v.draft,
	})
}

func (s *site) changeName(v visit) error {
	if err := s.board.Accounts.ChangeName(v.ctx, v.me, v.form.Get("name")); err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.NameChanged.At("/account"))
}

// changePassword needs no proof, since it checks the current password.
func (s *site) changePassword(v visit) error {
	session, err := s.board.Accounts.ChangePassword(v.ctx, v.me, account.PasswordChange{
		Current: v.form.Get("current"), New: v.form.Get("password"), RevokeAll: v.form.Has(accountview.RevokeField),
		Address: v.RealIP(), UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return s.startSession(v, session, views.PasswordChanged.At("/account"))
}

func (s *site) showSignOutBrowser(v visit) error {
	browsers, err := s.board.Accounts.Browsers(v.ctx, v.me)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(browsers, func(b account.Browser) bool { return b.ID == v.FormValue("browser") })
	if i < 0 {
		return &board.Error{Code: board.NotFound, Message: "That browser is already signed out."}
	}
	return s.show(v, "", accountview.AskToSignOut(browsers[i]))
}

func (s *site) signOutBrowser(v visit) error {
	if err := s.board.Accounts.SignOutBrowser(v.ctx, v.me, v.FormValue("browser")); err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.BrowserSignedOut.At("/account"))
}

func (s *site) showSignOutOthers(v visit) error {
	return s.show(v, "", accountview.AskToSignOutOthers())
}

func (s *site) signOutOthers(v visit) error {
	if err := s.board.Accounts.SignOutOtherBrowsers(v.ctx, v.me); err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.OthersSignedOut.At("/account"))
}
