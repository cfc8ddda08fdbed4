package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"docket/board"
	"docket/board/wire"
	"docket/board/wire/record"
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
	// Next and Messages are set if completing a task was refused for an unseen message.
	Next     string            `json:"next,omitempty"`
	Messages []*record.Comment `json:"messages,omitempty"`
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
	s.logFault(e)
	writeProblem(w, wire.Refuse(w.Header(), err), e)
}

// logFault logs the fault behind a refusal, if there is one.
func (s *server) logFault(e *board.Error) {
	if cause := e.Unwrap(); cause != nil && !errors.Is(cause, context.Canceled) {
		s.log.Error("an API request failed", "error", cause)
	}
}

func refuseMethod(allowed string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", allowed)
		writeProblem(w, http.StatusMethodNotAllowed, invalid("This address takes only %s.", allowed))
	}
}

func writeProblem(w http.ResponseWriter, status int, e *board.Error) { problemOf(status, e).write(w) }

func problemOf(status int, e *board.Error) problem {
	return problem{Title: http.StatusText(status), Status: status, Code: e.Code, Detail: e.Message, Fields: e.Fields, Version: e.Version}
}

func (p problem) write(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	write(w, p.Status, "application/problem+json", encode(p))
}
