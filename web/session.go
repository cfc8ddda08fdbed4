package web

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/account"
	accountview "docket/web/internal/views/account"
)

func (s *site) cookieName() string {
	if s.https {
		// The prefix keeps a sibling domain from planting a cookie of its own.
		return "__Host-docket_session"
	}
	return "docket_session"
}

// newCookie makes a cookie that scripts cannot read. A negative life tells the browser to delete it.
func (s *site) newCookie(name, value string, life time.Duration) *http.Cookie {
	return &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: s.https, SameSite: http.SameSiteLaxMode,
	}
}

// startSession sets the session cookie and leads to next. Every way of signing in ends here,
// and no other reply holds the session's proof.
func (s *site) startSession(v visit, session account.Session, next string) error {
	v.SetCookie(s.newCookie(s.cookieName(), session.Secret, session.ExpiresAt.Sub(s.board.Now())))
	if err := s.resumeDevice(v, session); err != nil {
		return err
	}
	if s.https {
		return v.goTo(next)
	}
	v.Response().Header().Set(proofHeader, session.Proof)
	if !v.canStoreProof {
		return v.goTo(next)
	}
	// A script cannot read the headers of a navigation, so it gets a page that stores the proof and goes on.
	return s.send(v, accountview.SignedIn(session.Proof, next))
}

func (s *site) clearCookie(c echo.Context, cookie string) {
	c.SetCookie(s.newCookie(cookie, "", -time.Second))
}

// signedInPerson identifies the caller by the session cookie. It never looks at a bearer token, so no assistant can use a page or a form.
func (s *site) signedInPerson(c echo.Context) (board.Actor, error) {
	cookie, err := c.Cookie(s.cookieName())
	if err != nil || !s.https && !account.HasProof(cookie.Value) {
		return board.Actor{}, board.ErrCredential
	}
	return s.board.Accounts.ActorForBrowser(c.Request().Context(), cookie.Value, browserZone(c))
}
