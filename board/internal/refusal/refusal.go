// Package refusal is how an operation says no: an [Error] with a [Code] and a message that is fit to show.
// It also has the size limits and text checks that many kinds of input share.
package refusal

import (
	"errors"
	"fmt"
	"strings"

	"docket/board/internal/sqldb"
)

// Code says what kind of refusal an [Error] is.
type Code string

// The codes of refusals.
const (
	Invalid     Code = "invalid"
	NotFound    Code = "not_found"
	Forbidden   Code = "forbidden"
	Conflict    Code = "conflict"
	ClaimLost   Code = "claim_lost"
	TooLarge    Code = "too_large"
	RateLimited Code = "rate_limited"
	Unavailable Code = "unavailable"
)

// Error is a refusal. Every error from a [Board] method is one.
type Error struct {
	Code Code
	// Message says what was wrong and what to do, and is fit to show to the caller.
	Message string
	// Fields holds what is wrong with each field of a form's answer, by the field's name.
	Fields map[string]string
	// Version is the task's current version, when an edit gave a stale one.
	Version int

	plainAdvice, toolAdvice string // see [Error.WithToolAdvice]

	cause error
	Kind  *Error // a refusal that this one says more exactly
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the fault behind an [Unavailable] error. It is for logs, not for callers.
func (e *Error) Unwrap() error { return e.cause }

// Is lets [errors.Is] find [ErrCredential] behind a refusal with words of its own.
func (e *Error) Is(target error) bool { return e.Kind != nil && target == e.Kind }

// ErrCredential says that a token or a session is unknown, expired or revoked.
var ErrCredential = &Error{Code: Forbidden, Message: "This token or sign-in is unknown, expired or revoked. Get a new one."}

var errBusy = &Error{Code: Unavailable, Message: "The database is busy with a long write, such as an import, so nothing was changed. Try again shortly."}

var errSchemaChanged = &Error{
	Code: Unavailable, cause: sqldb.ErrSchemaChanged,
	Message: "Another version of Docket has changed the database, so this server has stopped writing. It must be restarted with that version.",
}

// Of returns err as a refusal. Any other error becomes [Unavailable], with its text kept from the caller.
func Of(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if sqldb.Busy(err) {
		return errBusy
	} else if errors.Is(err, sqldb.ErrSchemaChanged) {
		return errSchemaChanged
	} else if sqldb.NotText(err) {
		return Of(CheckText("input", "\x00"))
	}
	return &Error{Code: Unavailable, Message: "Docket could not complete that just now. Try again shortly.", cause: err}
}

func Wrap(err error) error {
	if err == nil {
		return nil
	}
	return Of(err)
}

// Errorf returns a refusal with this code. The message is shown to the caller, so it says what was wrong and what to do.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Matching makes [errors.Is] take e for sentinel too, and returns e.
func (e *Error) Matching(sentinel *Error) *Error {
	e.Kind = sentinel
	return e
}

// WithToolAdvice says how a part of the message reads for a caller that has MCP tools, and returns e.
// Message itself names no tool, since pages and the JSON API show it too.
func (e *Error) WithToolAdvice(plain, withTools string) *Error {
	e.plainAdvice, e.toolAdvice = plain, withTools
	return e
}

// MessageForTools is the message for a caller that has MCP tools.
func (e *Error) MessageForTools() string {
	return strings.Replace(e.Message, e.plainAdvice, e.toolAdvice, 1)
}
