package web

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/inflight"
	"docket/web/internal/views"
)

var readMethods = []string{http.MethodGet, http.MethodHead}

// router adds routes. Those of get, form and upload need a person who is signed in.
type router struct {
	*echo.Echo
	site *site
}

func (r router) get(path string, h handler) { r.Match(readMethods, path, r.site.private(h)) }

func (r router) form(path string, show, submit handler) {
	r.get(path, show)
	r.POST(path, r.site.private(submit))
}

// getLive is get for a page that scripts keep up to date. A post's reply can carry only these.
func (r router) getLive(path string, h handler) {
	r.site.liveRoutes[path] = true
	r.get(path, r.site.queued(r.site.live(h)))
}

// formLive is form for such a page.
func (r router) formLive(path string, show, submit handler) {
	r.getLive(path, show)
	r.POST(path, r.site.private(submit))
}

// upload is form for a handler that reads the files from the request's body itself.
func (r router) upload(path string, show, submit handler) {
	r.get(path, show)
	r.POST(path, r.site.privateUpload(submit))
}

// setRoutePattern puts the matched route in the request, as [http.ServeMux] does, so that the server's metrics can name it.
func setRoutePattern(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Request().Pattern = c.Path()
		return next(c)
	}
}

// public serves a page that needs no sign-in.
func (s *site) public(h handler) echo.HandlerFunc {
	return func(c echo.Context) error { return s.serve(c, board.Actor{}, s.withForm(h)) }
}

// private serves a page that needs a sign-in. Over plain HTTP, posting to it also needs the session's proof.
func (s *site) private(h handler) echo.HandlerFunc {
	return s.requireSession(s.withForm(s.requireProofToPost(h)))
}

// privateUpload is private for a handler that reads files from the request's body itself.
func (s *site) privateUpload(h handler) echo.HandlerFunc {
	return s.requireSession(asUpload(s.requireProofToUpload(h)))
}

// asUpload counts a request among its person's uploads, and not against the memory for forms.
func asUpload(h handler) handler {
	return func(v visit) error {
		if err := inflight.Stream(v.Request()); err != nil {
			inflight.Discard(v.Request(), maxUpload)
			return err
		}
		return h(v)
	}
}

// requireSession redirects to the sign-in page without a session cookie. It does not check the proof,
// so a handler that changes anything must do so, or check the password.
func (s *site) requireSession(h handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		me, err := s.signedInPerson(c)
		if errors.Is(err, board.ErrCredential) {
			return askToSignIn(c)
		} else if err != nil {
			return err
		}
		inflight.Identify(c.Request(), me)
		return s.serve(c, me, h)
	}
}

func (s *site) serve(c echo.Context, me board.Actor, h handler) error {
	ctx := views.WithUploadPassword(c.Request().Context(), !s.https && !s.board.Accounts.SignOn().NoPasswords)
	return h(visit{Context: c, ctx: ctx, me: me})
}

func (s *site) withForm(h handler) handler {
	return func(v visit) (err error) {
		v.form, err = s.readForm(v.Context)
		if err != nil {
			return err
		}
		v.canStoreProof = v.form.Has(proofField)
		v.me = v.me.WithAssertion(v.form.Get(views.PasskeyField))
		return h(v)
	}
}
