package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb/sqldbtest"
)

// Watchers is the number of waits in progress.
func (b *Board) Watchers() int { return b.waker.count() }

// StopPolling leaves waits with only their wake-ups, so that the poll cannot hide one that is missing.
func (b *Board) StopPolling() { b.poll = maxWait }

// UseClock replaces this node's own clock.
func (b *Board) UseClock(now func() time.Time) { b.clock.source.Store(&now) }

// SkewClock sets this node's own clock wrong.
func (b *Board) SkewClock(by time.Duration) {
	b.UseClock(func() time.Time { return time.Now().Add(by) })
}

// Plans gives SQLite's plan for each statement that has run since the board was opened.
func (b *Board) Plans(ctx context.Context) (map[string][]string, error) {
	return sqldbtest.Plans(ctx, b.db)
}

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

// Heartbeat is how often a test must call [Board.Beat] for the server to count as running.
const Heartbeat = heartbeat

// WatchForGaps has the board take a leap of the test's clock for downtime.
func (b *Board) WatchForGaps() { b.uptime.watch() }

// Beat is one heartbeat.
func (b *Board) Beat() { b.uptime.beat() }

// Enqueue adds an operation to the queue that does nothing until it leaves.
func (b *Board) Enqueue() (leave func()) { return b.uptime.enqueue() }

// Queued is the length of that queue.
func (b *Board) Queued() int {
	b.uptime.mu.Lock()
	defer b.uptime.mu.Unlock()
	return b.uptime.queue.Len()
}

// WhileWriting makes a write that lasts as long as during does.
func (b *Board) WhileWriting(ctx context.Context, during func()) error {
	return b.transact(ctx, true, func(*tx) error {
		during()
		return nil
	})
}
