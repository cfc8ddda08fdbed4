package wake

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// pollsPerSecond is the most polls that all waits make together. With more waits than that, each polls less often.
	pollsPerSecond = 100
	// pollsAtOnce keeps thousands of polls from queueing for connections ahead of calls and probes.
	pollsAtOnce = 3
	// maxLimited is how long one step counts against a [Limiter], so that one which is stuck does not hold up the others.
	maxLimited = 100 * time.Millisecond
)

// PollInterval is the time to a wait's next poll, given the interval of a wait that is alone.
// Among many waits it is random, or those that began together would keep polling together.
func PollInterval(alone time.Duration, waits int) time.Duration {
	spread := alone * time.Duration(waits) / pollsPerSecond
	if spread <= alone {
		return alone
	}
	return spread/2 + rand.N(spread)
}

// Limiter limits how many background reads query the database at once, so that they cannot starve calls.
type Limiter chan struct{}

// NewLimiter returns a limiter that runs n steps at once.
func NewLimiter(n int) Limiter { return make(Limiter, n) }

// Do runs step as soon as there is room.
func (l Limiter) Do(ctx context.Context, step func()) error {
	select {
	case l <- struct{}{}:
		l.run(step)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// run runs a step whose place has been taken, and frees the place.
func (l Limiter) run(step func()) {
	free := sync.OnceFunc(func() { <-l })
	defer free()
	defer time.AfterFunc(maxLimited, free).Stop()
	step()
}
