// Package wire holds what the MCP tools and the JSON API share: checking the bearer token,
// the size limit on a request, and the HTTP status of an error.
//
// Its subpackages cover the rest of a call. input declares the arguments, args parses
// them and makes their schemas, and record builds the replies.
package wire

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"docket/board"
	"docket/board/account"
	"docket/board/inflight"
)

const (
	maxRequest = 4 << 20
	// maxDiscarded is how much of a refused body is read first, since a client that is cut off while sending may never see why.
	maxDiscarded = 32 << 20
)

const (
	// WorkerHeader marks the requests of a program that holds a claim for another, and passes no replies on to it, as docket
	// work does. They collect no messages, a message does not end their waits, and work that they complete with an unseen
	// message goes to review.
	WorkerHeader = "Docket-Worker"
	// KnownSpentHeader names the projects whose budgets the caller of claim_task knows to be spent, as [KnownSpent] writes them.
	// The call stops waiting once that is out of date.
	KnownSpentHeader = "Docket-Known-Spent"
	// MessagesHeader lists the ids of the messages in a brief, with spaces between them.
	MessagesHeader = "Docket-Messages"
)

// LeftOutNote starts the first line of a diff from which a worker left files out. The pages show that line as a warning.
const LeftOutNote = "The diff is too large to attach whole"

// KnownSpent gives the value of [KnownSpentHeader]. It is never empty, since a proxy may drop an empty header.
func KnownSpent(projects []string) string {
	if len(projects) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(slices.Values(projects)), " ")
}

// IsWorker reports whether r has the [WorkerHeader].
func IsWorker(r *http.Request) bool { return r.Header.Get(WorkerHeader) != "" }

var (
	errNoToken  = &board.Error{Code: board.Forbidden, Message: "Send a token as Authorization: Bearer TOKEN. A person makes one on the Connect page."}
	errTooLarge = &board.Error{Code: board.TooLarge, Message: "The limit for a request is 4 MiB. Send less in one call."}
	errBody     = &board.Error{Code: board.Invalid, Message: "The request broke off. Send it again."}
)

// Authenticate returns the assistant whose token r bears, narrowed to the address's scope. It never looks at a cookie.
func Authenticate(b *board.Board, r *http.Request, at account.Address) (board.Actor, error) {
	words := strings.Fields(r.Header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return board.Actor{}, errNoToken
	}
	actor, err := b.Accounts.ActorAt(r.Context(), words[1], at)
	if err == nil {
		inflight.Identify(r, actor)
	}
	return actor, err
}

// ReadBody reads a body of up to 4 MiB.
func ReadBody(r *http.Request) ([]byte, error) {
	if r.ContentLength > maxDiscarded {
		return nil, errTooLarge
	}
	if r.ContentLength > maxRequest {
		Discard(r)
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest+1))
	if len(body) > maxRequest {
		Discard(r)
		return nil, errTooLarge
	} else if err != nil {
		Discard(r)
		return nil, inflight.Refusal(err, errBody)
	}
	return body, nil
}

// Discard reads and drops up to 32 MiB of a refused body, so that the client can finish sending and read the error.
func Discard(r *http.Request) {
	inflight.Discard(r, maxDiscarded)
}

// Refuse sets the headers that go with a refusal, and returns its status.
func Refuse(h http.Header, err error) (status int) {
	if errors.Is(err, board.ErrCredential) || errors.Is(err, errNoToken) {
		h.Set("WWW-Authenticate", `Bearer realm="Docket"`)
		return http.StatusUnauthorized
	}
	status = Status(board.ErrorOf(err).Code)
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		h.Set("Retry-After", "1") // the rate limit is per second, and wait slots free up all the time
	}
	return status
}

// Status is the HTTP status for a refusal's code, on pages too.
func Status(code board.Code) int {
	switch code {
	case board.Invalid:
		return http.StatusBadRequest
	case board.Forbidden:
		return http.StatusForbidden
	case board.NotFound:
		return http.StatusNotFound
	case board.Conflict, board.ClaimLost:
		return http.StatusConflict
	case board.TooLarge:
		return http.StatusRequestEntityTooLarge
	case board.RateLimited:
		return http.StatusTooManyRequests
	default:
		return http.StatusServiceUnavailable
	}
}
