package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"docket/board"
	"docket/board/wire"
)

var errAddress = &board.Error{Code: board.NotFound, Message: "There is no such address. " + root + "/openapi.json lists them."}

// problem is a refusal in the form of RFC 9457. It has no type, which means about:blank, so its title is the status's name.
type problem struct {
	Title   string            `json:"title"`
	Status  int               `json:"status"`
	Code    board.Code        `json:"code"`
	Detail  string            `json:"detail"`
	Fields  map[string]string `json:"fields,omitempty"`
	Version int               `json:"version,omitempty"`
}

func invalid(format string, a ...any) *board.Error {
	return &board.Error{Code: board.Invalid, Message: fmt.Sprintf(format, a...)}
}

func (s *server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	// A client that sent Expect: 100-continue, as curl does, is spared the upload: reading the body would tell it to start.
	if r.Header.Get("Expect") == "" {
		wire.Discard(r)
	}
	e := board.ErrorOf(err)
	if cause := e.Unwrap(); cause != nil && !errors.Is(cause, context.Canceled) {
		s.log.Error("an API request failed", "error", cause)
	}
	writeProblem(w, wire.Refuse(w.Header(), err), e)
}

func refuseMethod(allowed string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", allowed)
		writeProblem(w, http.StatusMethodNotAllowed, invalid("This address takes only %s.", allowed))
	}
}

func writeProblem(w http.ResponseWriter, status int, e *board.Error) {
	w.Header().Set("Cache-Control", "no-store")
	write(w, status, "application/problem+json", encode(problem{http.StatusText(status), status, e.Code, e.Message, e.Fields, e.Version}))
}
