package client

import (
	"errors"
	"strings"

	"docket/board"
)

// Refusal is the board's no to a call.
type Refusal struct {
	Code board.Code
	text string
}

func (r *Refusal) Error() string { return r.text }

func refusalOf(text string) error {
	code, _, _ := strings.Cut(text, ":")
	return &Refusal{board.Code(code), strings.TrimSpace(text)}
}

// CodeOf is empty unless err is a [*Refusal].
func CodeOf(err error) board.Code {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return r.Code
	}
	return ""
}
