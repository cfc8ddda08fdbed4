package web

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"docket/board"
	accountview "docket/web/internal/views/account"
)

func (s *site) cookieName() string {
	if s.https {
		// The prefix keeps a sibling domain from planting a cookie of its own.
		return "__Host-docket_session"
	}
	return "docket_session"
}

// newCookie makes one that the browser drops if its life is negative.
func (s *site) newCookie(name, value string, life time.Duration) *http.Cookie {
	return &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: s.https, SameSite: http.SameSiteLaxMode,
	}
}

// admit is the reply to every way of signing in, and the only one that holds the proof.
func (s *site) admit(v visit, session board.Session, next string) error {
	v.SetCookie(s.newCookie(s.cookieName(), session.Secret, session.ExpiresAt.Sub(s.board.Now())))
	if s.https {
		return v.goTo(next)
	}
	v.Response().Header().Set(proofHeader, session.Proof)
	if !v.keepsProof {
		return v.goTo(next)
	}
	// A script cannot read the headers of a navigation, so it gets a page that stores the proof and goes on.
	return s.send(v, accountview.SignedIn(session.Proof, next))
}

func (s *site) forget(c echo.Context, cookie string) {
	c.SetCookie(s.newCookie(cookie, "", -time.Second))
}

// person is the only way in. It never looks at a bearer token, so no assistant can use a page or a form.
func (s *site) person(c echo.Context) (board.Actor, error) {
	cookie, err := c.Cookie(s.cookieName())
	if err != nil || !s.https && !board.HasProof(cookie.Value) {
		return board.Actor{}, board.ErrCredential
	}
	return s.board.ActorForSession(c.Request().Context(), cookie.Value)
}
