package board

import (
	"context"
	"sync"
	"time"
)

// A read sometimes comes upon something to write. It waits for that only so long, or an import would hold up reads too.
const (
	notingPatience   = 250 * time.Millisecond
	settlingPatience = 2 * time.Second
)

// The keys of chores. The others are tokens whose call is being noted.
const (
	settling rowID = -iota // deadlines
	pinging
	counting
	tryingWrite
	forgiving // downtime
)

// chores runs those writes, and probes, one at a time for each key.
type chores struct {
	mu      sync.Mutex
	running map[rowID]*chore
}

type chore struct {
	late time.Time
	done chan struct{}
	err  error
}

// do starts work unless it is running, and reports whether it ended within patience of its start. It goes on either way.
func (c *chores) do(ctx context.Context, key rowID, patience time.Duration, work func(context.Context) error) (ended bool, _ error) {
	c.mu.Lock()
	run := c.running[key]
	if run == nil {
		if c.running == nil {
			c.running = map[rowID]*chore{}
		}
		run = &chore{late: time.Now().Add(patience), done: make(chan struct{})}
		c.running[key] = run
		go func() {
			run.err = work(context.WithoutCancel(ctx))
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.running, key)
			close(run.done)
		}()
	}
	c.mu.Unlock()
	select {
	case <-run.done:
		return true, run.err
	case <-time.After(time.Until(run.late)):
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}
