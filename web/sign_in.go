package web

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/web/internal/views"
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
	needsSetup, err := s.board.NeedsSetup(v.ctx)
	if err != nil {
		return err
	}
	return s.send(v, views.SignIn(localPath(next, "/"), needsSetup, s.signOn(), v.draft))
}

func (s *site) signIn(v visit) error {
	session, err := s.board.SignIn(v.ctx, board.Credentials{
		Email: v.form.Get("email"), Password: v.form.Get("password"), Address: v.RealIP(), UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return s.showSignIn(v.refused(err))
	}
	s.remember(v, session)
	return v.goTo(localPath(v.FormValue("next"), "/"))
}

// SignInPath is the path of a link that signs in and goes on to next, for a secret from [board.Board.NewSignInSecret].
func SignInPath(secret, next string) string {
	return "/enter?" + url.Values{"link": {secret}, "next": {next}}.Encode()
}

// enter lets a browser that has used its link open it again.
func (s *site) enter(v visit) error {
	if session, err := s.board.SignInWithSecret(v.ctx, v.FormValue("link"), v.Request().UserAgent()); err == nil {
		s.remember(v, session)
	} else if _, signedOut := s.person(v); signedOut != nil {
		return err
	}
	return v.goTo(localPath(v.FormValue("next"), "/"))
}

func (s *site) signOut(v visit) error {
	if cookie, err := v.Cookie(s.cookieName()); err == nil {
		if err := s.board.SignOut(v.ctx, cookie.Value); err != nil {
			return err
		}
	}
	s.forget(v, s.cookieName())
	return v.goTo("/login")
}
