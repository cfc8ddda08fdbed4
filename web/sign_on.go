package web

import (
	"errors"

	"docket/board"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

func (s *site) signOn() accountview.SignOn {
	if s.sso == nil {
		return accountview.SignOn{}
	}
	return accountview.SignOn{SignOn: s.board.SignOn(), Provider: s.sso.Name(), RedirectURL: s.sso.RedirectURL()}
}

func (s *site) startSignOn(v visit) error {
	n := board.NewTrip{Next: localPath(v.FormValue("next"), "/"), Address: v.RealIP(), Invitation: v.form.Get("invitation")}
	if err := s.leave(v, n.Invitation, func() (board.Trip, error) { return s.board.StartSignOn(v.ctx, n) }); err != nil {
		return s.showStart(v.refused(err), n.Invitation, n.Next)
	}
	return nil
}

// showStart is the page on which a trip began. From the sign-in page, somebody who is invited would try again without their invitation.
func (s *site) showStart(v visit, invitation, next string) error {
	if invitation != "" {
		return s.showInvitation(v, invitation)
	}
	return s.showSignInTo(v, next)
}

func (s *site) startLinking(v visit) error {
	err := s.leave(v, "", func() (board.Trip, error) {
		return s.board.StartLinking(v.ctx, v.me, board.NewTrip{Address: v.RealIP()})
	})
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return nil
}

// leave sends the browser to the provider.
func (s *site) leave(v visit, invitation string, start func() (board.Trip, error)) error {
	// The browser comes back to the public address, and would not bring a cookie that was set under another name.
	if origin := v.Request().Header.Get("Origin"); origin != "" && origin != s.publicURL {
		return &board.Error{Code: board.Invalid, Message: "Single sign-on works only at " + s.publicURL + ". Open that, or start the server with another --public-url."}
	}
	// First, so that tries while the provider is down do not count as unfinished trips.
	if err := s.sso.Check(v.ctx); err != nil {
		return err
	}
	trip, err := start()
	if err != nil {
		return err
	}
	address, err := s.sso.Address(v.ctx, trip)
	if err != nil {
		return err
	}
	if err := s.setTripCookie(v, tripCookie{Secret: trip.Secret, Invitation: invitation, KeepsProof: v.keepsProof}, trip.ExpiresAt); err != nil {
		return err
	}
	// Browsers hold a form's redirects to form-action, and a provider may lead on anywhere. A refresh is a navigation of its own.
	v.Response().Header().Set("Refresh", "0; url="+address)
	return s.send(v, accountview.RedirectToProvider(s.sso.Name(), address))
}

func (s *site) returnFromProvider(v visit) error {
	cookie := s.takeTripCookie(v, v.QueryParam("state"))
	invitation := cookie.Invitation
	v.keepsProof = cookie.KeepsProof
	trip, err := s.board.ReturnFromTrip(v.ctx, cookie.Secret)
	if err != nil {
		return s.showStart(v.refused(err), invitation, "/")
	}
	if trip.Linking() {
		return s.finishLinking(v, trip)
	}
	identity, err := s.sso.Identify(v.ctx, trip, v.QueryParams())
	if err != nil {
		return s.showStart(v.refused(err), invitation, trip.Next)
	}
	session, err := s.board.SignInWithIdentity(v.ctx, trip, identity, v.Request().UserAgent())
	if err != nil {
		s.logUnverified(err)
		return s.showStart(v.refused(err), invitation, trip.Next)
	}
	return s.admit(v, session, localPath(trip.Next, "/"))
}

func (s *site) finishLinking(v visit, trip board.Trip) (err error) {
	if v.me, err = s.person(v); errors.Is(err, board.ErrCredential) {
		return v.goTo("/login?next=/account")
	} else if err != nil {
		return err
	}
	identity, err := s.sso.Identify(v.ctx, trip, v.QueryParams())
	if err == nil {
		err = s.board.LinkIdentity(v.ctx, v.me, trip, identity)
	}
	if err != nil {
		return s.showOwnAccount(v.refused(err))
	}
	return v.goTo(views.Linked.At("/account"))
}

func (s *site) unlink(v visit) error {
	return s.managed(v, views.Unlinked, s.board.UnlinkIdentity(v.ctx, v.me, v.FormValue("email")))
}
