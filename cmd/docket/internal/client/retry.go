package client

import (
	"context"
	"errors"
	"time"

	"docket/board"
)

// MayPass reports whether the same call could succeed later.
func MayPass(err error) bool {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Stage != Refused || errors.Is(f, errBusy)
	}
	return CodeOf(err) == board.Unavailable || CodeOf(err) == board.RateLimited
}

// Sleep is for the time between two tries. It reports whether ctx outlasted it.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
