package a2aclient

import (
	"context"
	"time"

	"docket/cmd/docket/internal/client"
)

const (
	firstPause = 250 * time.Millisecond
	maxPause   = 30 * time.Second
	// readTimeout bounds a request that only reads. One that sends has no limit, since an agent may do the whole task before it replies.
	readTimeout = 5 * time.Minute
	// maxLoneFailures is how often in a row a request may fail as if the agent were down, while it answers others.
	maxLoneFailures = 3
)

// NextPause returns the wait before the next try: 250 ms after none, and then twice the last, up to 30 seconds.
func NextPause(last time.Duration) time.Duration { return min(max(2*last, firstPause), maxPause) }

// persist repeats a step for as long as the agent is down. The worker claims nothing meanwhile, so it gives up
// on a step that alone keeps failing, as when a proxy cuts a large or slow request.
func (j *job) persist(ctx context.Context, step func() error) error {
	err := step()
	if !j.isOutage(ctx, err) {
		return err
	}
	j.stalled.Add(1)
	defer j.stalled.Add(-1)
	j.say("Waiting for the remote agent: " + j.reason(err))
	for lone, pause := 0, firstPause; client.Sleep(ctx, pause); pause = NextPause(pause) {
		if err = step(); !j.isOutage(ctx, err) {
			if ctx.Err() == nil {
				j.say("The remote agent is back.")
			}
			return err
		}
		if lone++; isAny(err, errUnsent, errUnavailable) || !j.answers(ctx) {
			lone = 0
		} else if lone == maxLoneFailures {
			return err
		}
	}
	return ctx.Err()
}

// isOutage reports whether an error is the agent's as a whole. An internal error is, if another request meets one too.
func (c *Connection) isOutage(ctx context.Context, err error) bool {
	switch {
	case err == nil || ctx.Err() != nil:
		return false
	case isDown(err):
		return true
	case isClear(err):
		return false
	}
	return !c.answers(ctx)
}

func (c *Connection) answers(ctx context.Context) bool {
	err := c.probe(ctx)
	return err == nil || isClear(err)
}
