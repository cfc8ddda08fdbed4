package web

import (
	"errors"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

func (s *site) signOn() accountview.SignOn {
	if s.sso == nil {
		return accountview.SignOn{}
	}
	return accountview.SignOn{SignOn: s.board.Accounts.SignOn(), Provider: s.sso.Name(), RedirectURL: s.sso.RedirectURL()}
}

func (s *site) startSignOn(v visit) error {
	n := account.NewSignOnAttempt{Next: localPath(v.FormValue("next"), "/"), Address: v.RealIP(), Invitation: v.form.Get("invitation")}
	if err := s.redirectToProvider(v, n.Invitation, func() (account.SignOnAttempt, error) { return s.board.Accounts.StartSignOn(v.ctx, n) }); err != nil {
		return s.showSignOnStart(v.refused(err), n.Invitation, n.Next)
	}
	return nil
}

// showSignOnStart shows the page on which a failed single sign-on began. Somebody who was invited must get back to
// their invitation, since trying again from the sign-in page would not use it.
func (s *site) showSignOnStart(v visit, invitation, next string) error {
	if invitation != "" {
		return s.showInvitation(v, invitation)
	}
	return s.showSignInTo(v, next)
}

func (s *site) startLinking(v visit) error {
	err := s.redirectToProvider(v, "", func() (account.SignOnAttempt, error) {
		return s.board.Accounts.StartLinking(v.ctx, v.me, account.NewSignOnAttempt{Address: v.RealIP()})
	})
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return nil
}

// redirectToProvider sends the browser to the provider.
func (s *site) redirectToProvider(v visit, invitation string, start func() (account.SignOnAttempt, error)) error {
	// The browser comes back to the public address, and would not bring a cookie that was set under another name.
	if origin := v.Request().Header.Get("Origin"); origin != "" && origin != s.publicURL {
		return &board.Error{Code: board.Invalid, Message: "Single sign-on works only at " + s.publicURL + ". Open that, or start the server with another --public-url."}
	}
	// The provider is checked first, so that tries while it is down do not count towards the limit on unfinished login attempts.
	if err := s.sso.Check(v.ctx); err != nil {
		return err
	}
	attempt, err := start()
	if err != nil {
		return err
	}
	address, err := s.sso.Address(v.ctx, attempt)
	if err != nil {
		return err
	}
	if err := s.setSignOnCookie(v, signOnCookie{Secret: attempt.Secret, Invitation: invitation, CanStoreProof: v.canStoreProof}, attempt.ExpiresAt); err != nil {
		return err
	}
	// Browsers apply the content policy's form-action to a form's redirects, so they would block one to the provider.
	// A Refresh header starts a new navigation, to which it does not apply.
	v.Response().Header().Set("Refresh", "0; url="+address)
	return s.send(v, accountview.RedirectToProvider(s.sso.Name(), address))
}

func (s *site) returnFromProvider(v visit) error {
	cookie := s.takeSignOnCookie(v, v.QueryParam("state"))
	invitation := cookie.Invitation
	v.canStoreProof = cookie.CanStoreProof
	attempt, err := s.board.Accounts.ResumeSignOn(v.ctx, cookie.Secret)
	if err != nil {
		return s.showSignOnStart(v.refused(err), invitation, "/")
	}
	if attempt.Linking() {
		return s.finishLinking(v, attempt)
	}
	if attempt.AddingPasskey() {
		return s.resumeAddingPasskey(v, attempt)
	}
	identity, err := s.sso.Identify(v.ctx, attempt, v.QueryParams())
	if err != nil {
		return s.showSignOnStart(v.refused(err), invitation, attempt.Next)
	}
	session, err := s.board.Accounts.SignInWithIdentity(v.ctx, attempt, identity, v.Request().UserAgent())
	if err != nil {
		s.logUnverified(err)
		return s.showSignOnStart(v.refused(err), invitation, attempt.Next)
	}
	return s.startSession(v, session, localPath(attempt.Next, "/"))
}

func (s *site) finishLinking(v visit, attempt account.SignOnAttempt) (err error) {
	v.me, err = s.signedInPerson(v)
	if errors.Is(err, board.ErrCredential) {
		return v.goTo("/login?next=/account")
	} else if err != nil {
		return err
	}
	identity, err := s.sso.Identify(v.ctx, attempt, v.QueryParams())
	if err == nil {
		err = s.board.Accounts.LinkIdentity(v.ctx, v.me, attempt, identity)
	}
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.Linked.At("/account"))
}

func (s *site) unlink(v visit) error {
	return s.backToManage(v, views.Unlinked, s.board.Accounts.UnlinkIdentity(v.ctx, v.me, v.FormValue("email")))
}
