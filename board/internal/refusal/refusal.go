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

// Error is a refusal. Operations return their errors in this form.
type Error struct {
	Code Code
	// Message says what was wrong and what to do, and is fit to show to the caller.
	Message string
	// Fields holds what is wrong with each field of a form's answer, by the field's name.
	Fields map[string]string
	// Version is the task's current version, when an edit gave a stale one.
	Version int
	// Unconfirmed is set if the operation would go ahead with the assertion of the caller's passkey.
	Unconfirmed *Unconfirmed

	plainAdvice, toolAdvice string // see [Error.WithToolAdvice]

	cause    error
	sentinel *Error // a sentinel that [errors.Is] also finds; see [Error.Matching]
}

// Unconfirmed describes an operation that was refused for want of a passkey.
type Unconfirmed struct {
	// Act completes "Confirm with your passkey to".
	Act string
	// Purpose is a hash of exactly what is to be confirmed.
	Purpose string
	// Rejection says why the assertion that came with the operation did not serve. It is empty if there was none.
	Rejection string
}

// ErrCredential says that a token or a session is unknown, expired or revoked.
var ErrCredential = &Error{Code: Forbidden, Message: "This token or sign-in is unknown, expired or revoked. Get a new one."}

var errBusy = &Error{
	Code:    Unavailable,
	Message: "The database is busy with a long write, such as an import, so nothing was changed. Try again shortly.",
}

var errSchemaChanged = &Error{
	Code: Unavailable, cause: sqldb.ErrSchemaChanged,
	Message: "Another version of Docket has changed the database, so this server has stopped writing. It must be restarted with that version.",
}

// Errorf returns a refusal with this code. The message is shown to the caller, so it says what was wrong and what to do.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Of returns err as a refusal. An unexpected error becomes [Unavailable], with its text kept from the caller.
func Of(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	switch {
	case sqldb.Busy(err):
		return errBusy
	case errors.Is(err, sqldb.ErrSchemaChanged):
		return errSchemaChanged
	case sqldb.NotText(err):
		return Of(CheckText("input", "\x00")) // the refusal that the text would have got if it had been checked
	}
	return &Error{Code: Unavailable, Message: "Docket could not complete that just now. Try again shortly.", cause: err}
}

// Wrap is [Of] for an error that may be nil.
func Wrap(err error) error {
	if err == nil {
		return nil
	}
	return Of(err)
}

func (e *Error) Error() string { return e.Message }

// Unwrap gives the fault behind an [Unavailable] error. It is for logs, not for callers.
func (e *Error) Unwrap() error { return e.cause }

// Is makes [errors.Is] match the sentinel in Kind, such as [ErrCredential], although e has a message of its own.
func (e *Error) Is(target error) bool { return e.sentinel != nil && target == e.sentinel }

// Matching makes errors.Is(e, sentinel) true, and returns e.
func (e *Error) Matching(sentinel *Error) *Error {
	e.sentinel = sentinel
	return e
}

// WithToolAdvice records that, for a caller that has MCP tools, the words plain in the message are replaced by withTools. It
// returns e. Message itself names no tool, since pages and the JSON API show it too.
func (e *Error) WithToolAdvice(plain, withTools string) *Error {
	e.plainAdvice, e.toolAdvice = plain, withTools
	return e
}

// MessageForTools is the message for a caller that has MCP tools.
func (e *Error) MessageForTools() string {
	return strings.Replace(e.Message, e.plainAdvice, e.toolAdvice, 1)
}
