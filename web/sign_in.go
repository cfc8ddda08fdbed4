package web

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/account"
	accountview "docket/web/internal/views/account"
)

func askToSignIn(c echo.Context) error {
	path := "/login"
	if next := c.Request().URL.RequestURI(); next != "/" {
		path += "?" + url.Values{"next": {next}}.Encode()
	}
	return c.Redirect(http.StatusSeeOther, path)
}

func (s *site) showSignIn(v visit) error { return s.showSignInTo(v, v.FormValue("next")) }

func (s *site) showSignInTo(v visit, next string) error {
	needsSetup, err := s.board.Accounts.NeedsSetup(v.ctx)
	if err != nil {
		return err
	}
	withPasskey, err := s.board.Accounts.OffersPasskeySignIn(v.ctx, s.passkeys)
	if err != nil {
		return err
	}
	return s.send(v, accountview.SignIn(localPath(next, "/"), needsSetup, withPasskey, s.signOn(), v.draft))
}

func (s *site) signIn(v visit) error {
	session, err := s.board.Accounts.SignIn(v.ctx, account.Credentials{
		Email: v.form.Get("email"), Password: v.form.Get("password"), Address: v.RealIP(), UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return s.showSignIn(v.refused(err))
	}
	return s.startSession(v, session, localPath(v.FormValue("next"), "/"))
}

// signInAgain gives a new session and proof to a browser that has only its cookie left.
func (s *site) signInAgain(v visit) error {
	session, err := s.board.Accounts.SignInAgain(v.ctx, v.me, account.Credentials{
		Password: v.form.Get("password"), Address: v.RealIP(), UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return err
	}
	return s.startSession(v, session, "/")
}

func (s *site) signOut(v visit) (err error) {
	v.me, err = s.signedInPerson(v)
	if errors.Is(err, board.ErrCredential) {
		return s.endSession(v)
	} else if err != nil {
		return err
	}
	return s.requireProofToPost(s.endSession)(v)
}

func (s *site) endSession(v visit) error {
	if err := s.forgetDevice(v); err != nil {
		return err
	}
	if cookie, err := v.Cookie(s.cookieName()); err == nil {
		if err := s.board.Accounts.SignOut(v.ctx, cookie.Value); err != nil {
			return err
		}
	}
	s.clearCookie(v, s.cookieName())
	return v.goTo("/login")
}
