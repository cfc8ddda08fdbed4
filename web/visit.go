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

// visit is one request for a page, with who makes it and what they posted.
type visit struct {
	echo.Context
	ctx  context.Context
	me   board.Actor
	form url.Values
	// draft is set once the board has refused the form.
	draft views.Draft
	// keepsProof says that the browser sent the form itself and runs scripts, so it can store a new session's proof.
	keepsProof bool
}

type handler func(visit) error

// refused is for showing a form's page again, with what was typed and why it would not do.
func (v visit) refused(err error) visit {
	v.draft = views.Draft{Values: v.form, Refusal: board.ErrorOf(err)}
	return v
}

func (v visit) goTo(path string) error {
	return v.Redirect(http.StatusSeeOther, path)
}

func (s *site) public(h handler) echo.HandlerFunc {
	return func(c echo.Context) error { return s.serve(c, board.Actor{}, withForm(h)) }
}

func (s *site) private(h handler) echo.HandlerFunc {
	return s.identified(withForm(s.proven(h)))
}

// signedIn is private for a handler that reads the request's body itself.
func (s *site) signedIn(h handler) echo.HandlerFunc {
	return s.identified(s.provenUpload(h))
}

// identified needs only the cookie, which over plain HTTP is not enough for a change.
func (s *site) identified(h handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		me, err := s.person(c)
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
		if v.form, err = readForm(v.Context); err != nil {
			return err
		}
		v.keepsProof = v.form.Has(proofField)
		return h(v)
	}
}

// frame loads what the top bar shows. project is the key of the one that the page belongs to, if any.
func (s *site) frame(v visit, project string) (f frame.Frame, err error) {
	f = frame.Frame{Me: v.me, ProjectKey: project, Path: v.Request().URL.Path}
	if f.Projects, err = s.board.Projects(v.ctx, v.me); err != nil {
		return f, err
	}
	f.Waiting, err = s.board.InboxCount(v.ctx, v.me, board.ForMe)
	return f, err
}

// show sends a page beneath the top bar.
func (s *site) show(v visit, project string, page frame.Page) error {
	f, err := s.frame(v, project)
	if err != nil {
		return err
	}
	return s.send(v, page.In(f))
}

// send renders the whole page first, so that a fault cannot leave half of one.
func (s *site) send(v visit, page templ.Component) error {
	var body bytes.Buffer
	if err := page.Render(views.WithNow(v.ctx, s.board.Now()), &body); err != nil {
		return err
	}
	status := http.StatusOK
	if refusal := v.draft.Refusal; refusal != nil {
		status = wire.Status(refusal.Code)
		s.logFault(v, refusal)
	}
	return v.HTMLBlob(status, body.Bytes())
}
