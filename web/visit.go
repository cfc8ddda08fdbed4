package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/wire"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// visit is one request for a page: echo's context, the person who makes it and the form that they posted.
// Handlers take it by value, so a change to it reaches only what they call.
type visit struct {
	echo.Context
	ctx  context.Context
	me   board.Actor
	form url.Values
	// draft is set once the board has refused the form.
	draft views.Draft
	// canStoreProof is set if the browser itself sent the form and runs scripts. It can then be given a page
	// that stores a new session's proof.
	canStoreProof bool
}

type handler func(visit) error

// refused returns the visit with a draft, so that the form's page shows what was typed and why it was refused.
func (v visit) refused(err error) visit {
	v.draft = views.Draft{Values: v.form, Refusal: board.ErrorOf(err)}
	return v
}

func (v visit) goTo(path string) error {
	return v.Redirect(http.StatusSeeOther, path)
}

// public serves a page that needs no sign-in.
func (s *site) public(h handler) echo.HandlerFunc {
	return func(c echo.Context) error { return s.serve(c, board.Actor{}, withForm(h)) }
}

// private serves a page that needs a sign-in. Over plain HTTP, posting to it also needs the session's proof.
func (s *site) private(h handler) echo.HandlerFunc {
	return s.requireSession(withForm(s.requireProofToPost(h)))
}

// privateUpload is private for a handler that reads files from the request's body itself.
func (s *site) privateUpload(h handler) echo.HandlerFunc {
	return s.requireSession(s.requireProofToUpload(h))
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
		return s.serve(c, me, h)
	}
}

func (s *site) serve(c echo.Context, me board.Actor, h handler) error {
	ctx := views.WithUploadPassword(c.Request().Context(), !s.https && !s.board.SignOn().NoPasswords)
	return h(visit{Context: c, ctx: ctx, me: me})
}

func withForm(h handler) handler {
	return func(v visit) (err error) {
		v.form, err = readForm(v.Context)
		if err != nil {
			return err
		}
		v.canStoreProof = v.form.Has(proofField)
		return h(v)
	}
}

// loadFrame loads what the top bar shows. project is the key of the one that the page belongs to, if any.
func (s *site) loadFrame(v visit, project string) (f frame.Frame, err error) {
	f = frame.Frame{Me: v.me, ProjectKey: project, Path: v.Request().URL.Path}
	f.Projects, err = s.board.Projects(v.ctx, v.me)
	if err != nil {
		return f, err
	}
	f.Waiting, err = s.board.InboxCount(v.ctx, v.me, board.ForMe)
	return f, err
}

// show sends a page beneath the top bar.
func (s *site) show(v visit, project string, page frame.Page) error {
	f, err := s.loadFrame(v, project)
	if err != nil {
		return err
	}
	return s.send(v, page.In(f))
}

// send renders the whole page before it writes any, so that an error cannot leave half a page. A refused form sets the status.
func (s *site) send(v visit, page templ.Component) error {
	var body bytes.Buffer
	if err := page.Render(views.WithNow(v.ctx, s.board.Now()), &body); err != nil {
		return err
	}
	status := http.StatusOK
	if refusal := v.draft.Refusal; refusal != nil {
		status = wire.Status(refusal.Code)
		s.logServerError(v, refusal)
	}
	return v.HTMLBlob(status, body.Bytes())
}
