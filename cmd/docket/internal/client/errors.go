package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"docket/board"
)

// Stage is how far a failed POST got, which says whether it can have done anything and whether another could succeed.
type Stage int

const (
	// Unreachable means that nothing was sent, for a lasting reason such as an unknown name or a bad certificate.
	Unreachable Stage = iota
	// Down means that nothing was sent, since nothing took the connection.
	Down
	// Refused means that the answer was an HTTP refusal, or was not MCP.
	Refused
	// Unanswered means that the message may have arrived, and that Docket did not begin to answer.
	Unanswered
	// Cut means that the answer began and did not end.
	Cut
)

// Failure is a POST that brought no JSON-RPC response.
type Failure struct {
	Stage    Stage
	endpoint string
	cause    error
}

func (c *Client) failure(s Stage, cause error) error { return &Failure{s, c.endpoint, cause} }

func (f *Failure) Unwrap() error { return f.cause }

func (f *Failure) Error() string {
	switch f.Stage {
	case Unreachable, Down:
		return fmt.Sprintf("Docket cannot be reached at %s (%v)", f.endpoint, f.cause)
	case Refused:
		return fmt.Sprintf("%s answered %v", f.endpoint, f.cause)
	default:
		return fmt.Sprintf("The call to %s broke off (%v)", f.endpoint, f.cause)
	}
}

func stageOfConnecting(err error) Stage {
	name, isName := errors.AsType[*net.DNSError](err)
	op, isOp := errors.AsType[*net.OpError](err)
	if isOp && op.Op == "dial" && (!isName || !name.IsNotFound) {
		return Down
	}
	return Unreachable
}

// Refusal is an error that the board returned for a call, such as not_found.
type Refusal struct {
	Code board.Code
	text string
}

func (r *Refusal) Error() string { return r.text }

func refusalOf(text string) error {
	code, _, _ := strings.Cut(text, ":")
	return &Refusal{board.Code(code), strings.TrimSpace(text)}
}

// CodeOf returns the board's error code, or "" if err is not a [*Refusal].
func CodeOf(err error) board.Code {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return r.Code
	}
	return ""
}

// IsTransient reports whether the call that gave err could succeed if it is tried again later.
func IsTransient(err error) bool {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Stage != Refused || errors.Is(f, errBusy)
	}
	return CodeOf(err) == board.Unavailable || CodeOf(err) == board.RateLimited
}

// Sleep waits for d. It returns false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
