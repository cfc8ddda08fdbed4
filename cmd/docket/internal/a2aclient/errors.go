package a2aclient

import (
	"errors"
	"net/url"
	"slices"

	"github.com/a2aproject/a2a-go/v2/a2a"
)

// DownError says why the agent cannot be reached for now.
type DownError string

func (e DownError) Error() string { return string(e) }

// errUnsent marks a request on which the agent cannot have acted.
var errUnsent = errors.New("not delivered")

// errUnavailable is for an agent that asks to be tried later.
const errUnavailable = DownError("HTTP 503")

// SetupError is a fault that any task would meet, such as a wrong token.
type SetupError string

func (e SetupError) Error() string { return string(e) }

// Failure says why the agent did not do one task.
type Failure string

func (e Failure) Error() string { return string(e) }

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

func isDown(err error) bool {
	_, is := errors.AsType[DownError](err)
	return is
}

func isSetup(err error) bool {
	_, is := errors.AsType[SetupError](err)
	return is || isAny(err, a2a.ErrUnauthenticated, a2a.ErrUnauthorized, a2a.ErrMethodNotFound, a2a.ErrVersionNotSupported, a2a.ErrExtensionSupportRequired)
}

// isInvalid reports whether the agent refused a request for what was in it.
func isInvalid(err error) bool {
	return isAny(err, a2a.ErrInvalidParams, a2a.ErrInvalidRequest, a2a.ErrUnsupportedContentType)
}

// isClear reports whether an error shows that the agent is running. An internal error, for one, does not.
func isClear(err error) bool {
	return isSetup(err) || isInvalid(err) || isAny(err, a2a.ErrTaskNotFound, a2a.ErrTaskNotCancelable, a2a.ErrUnsupportedOperation, errTooLarge, errMayHaveIt)
}

// reason is an error's text without the token, and without the request's address, whose query may hold another secret.
func (a *Agent) reason(err error) string {
	if request, is := errors.AsType[*url.Error](err); is {
		err = request.Err
	}
	return a.blank(err.Error())
}

// giveUp makes an error into a [SetupError] or a [Failure].
func (a *Agent) giveUp(what string, err error) error {
	if isSetup(err) {
		return SetupError(a.reason(err))
	}
	return Failure(what + ": " + a.reason(err))
}
