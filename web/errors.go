package web

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/web/internal/views/frame"
)

var errNoPage = &board.Error{Code: board.NotFound, Message: "There is no page at this address. Check the link, or search for the task."}

func (s *site) showError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	if errors.Is(err, echo.ErrNotFound) || errors.Is(err, echo.ErrMethodNotAllowed) {
		err = errNoPage
	}
	v := visit{Context: c, ctx: c.Request().Context()}.refused(err)
	page := frame.ErrorPage{Refusal: v.draft.Refusal}
	// Somebody who is signed in gets the sidebar, unless the same error keeps that from loading.
	v.me, err = s.signedInPerson(c)
	if err == nil && s.show(v, "", page) == nil {
		return
	}
	if err := s.send(v, page.Standalone()); err != nil {
		s.logServerError(c, err)
	}
}

// logServerError logs the cause of an internal error, which the page does not show.
// It logs the route and not the address, which may hold a secret.
func (s *site) logServerError(c echo.Context, err error) {
	if e := board.ErrorOf(err); e.Code == board.Unavailable && c.Request().Context().Err() == nil {
		s.log.Error("could not serve a page", "route", c.Path(), "error", cmp.Or(e.Unwrap(), err))
	}
}

func withStack(_ echo.Context, panicked error, stack []byte) error {
	return fmt.Errorf("panic: %w\n%s", panicked, stack)
}
