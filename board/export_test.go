package board

import (
	"context"
	"time"
)

// Watchers is the number of waits in progress.
func (b *Board) Watchers() int { return b.waker.count() }

// StopPolling leaves waits with only their wake-ups, so that the poll cannot hide one that is missing.
func (b *Board) StopPolling() { b.poll = maxWait }

// UseClock replaces this node's own clock.
func (b *Board) UseClock(now func() time.Time) { b.clock.local = now }

// SkewClock sets this node's own clock wrong.
func (b *Board) SkewClock(by time.Duration) {
	b.clock.local = func() time.Time { return time.Now().Add(by) }
}

// Plans gives SQLite's plan for each statement that has run since the board was opened.
func (b *Board) Plans(ctx context.Context) (map[string][]string, error) { return b.db.Plans(ctx) }

// The sizes at which a search changes its way.
const ManyHits, Nearby = manyHits, nearby

// PollAmong is the time to one wait's next poll.
var PollAmong = pollAmong

// Crowd has the board count so many more waits.
func (b *Board) Crowd(waits int) {
	for range waits {
		b.waker.watch(make(chan struct{}), accessChanged)
	}
}
