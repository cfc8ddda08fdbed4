package wake

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// pollsPerSecond is about the most polls that all waits make together, if each would poll once a second. With more waits than
	// this, each polls less often.
	pollsPerSecond = 100
	// pollsAtOnce limits how many polls query the database at once, so that thousands of them cannot queue for connections ahead
	// of calls and health checks.
	pollsAtOnce = 3
	// maxLimited is how long one step counts against a [Limiter], so that one which is stuck does not hold up the others.
	maxLimited = 100 * time.Millisecond
)

// PollInterval returns the time until a wait's next poll. With up to 100 waits, that is base. Beyond that it grows in
// proportion, with jitter so that waits which began together do not poll together: with a base of 1 second, each of 1,000
// waits polls after 5 to 15 seconds.
func PollInterval(base time.Duration, waits int) time.Duration {
	spread := base * time.Duration(waits) / pollsPerSecond
	if spread <= base {
		return base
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

// run runs a step for which the caller has already taken a place in l. It frees the place when the step ends, or after
// maxLimited.
func (l Limiter) run(step func()) {
	free := sync.OnceFunc(func() { <-l })
	defer free()
	defer time.AfterFunc(maxLimited, free).Stop()
	step()
}
