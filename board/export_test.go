package board

import (
	"context"
	"docket/board/internal/sqldb/sqldbtest"
	"time"

	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// Watchers is the number of waits in progress.
func (b *Board) Watchers() int { return b.store.Waits.Count() }

// StopPolling leaves waits with only their wake-ups, so that the poll cannot hide one that is missing.
func (b *Board) StopPolling() { b.store.Waits.PollEvery = wake.MaxWait }

// OpenWithNodeClock opens a board on PostgreSQL's time, on a node whose own clock is local.
func OpenWithNodeClock(ctx context.Context, o Options, local func() time.Time) (*Board, error) {
	return openWithClock(ctx, o, store.NewClock(local, true))
}

// Plans gives SQLite's plan for each statement that has run since the board was opened.
func (b *Board) Plans(ctx context.Context) (map[string][]string, error) {
	return sqldbtest.Plans(ctx, b.store.DB)
}

// The sizes at which a search changes its way.
const ManyHits, Nearby = manyHits, store.Nearby

// PollAmong is the time to one wait's next poll.
var PollAmong = wake.PollInterval

// Crowd has the board count so many more waits.
func (b *Board) Crowd(waits int) {
	for range waits {
		b.store.Waits.Watch(make(chan struct{}), wake.AccessChanged)
	}
}

// Heartbeat is how often a test must call [Board.Beat] for the server to count as running.
const Heartbeat = store.HeartbeatEvery

// WatchForGaps has the board take a leap of the test's clock for downtime.
func (b *Board) WatchForGaps() { b.store.Uptime.Watch() }

// Beat is one heartbeat.
func (b *Board) Beat() { b.store.Uptime.Heartbeat() }

// Enqueue adds an operation to the queue that does nothing until it leaves.
func (b *Board) Enqueue() (leave func()) { return b.store.Uptime.Enqueue() }

// Queued is the length of that queue.
func (b *Board) Queued() int {
	n, _ := b.store.Uptime.Queued()
	return n
}

// WhileWriting makes a write that lasts as long as during does.
func (b *Board) WhileWriting(ctx context.Context, during func()) error {
	return b.transact(ctx, store.Write, func(*tx) error {
		during()
		return nil
	})
}

// Anonymous is the actor of signed-out flows.
var Anonymous = store.Anonymous

// Reindex takes one step through the search backlog, and reports whether none was left.
func (b *Board) Reindex(ctx context.Context) (bool, error) { return b.reindex(ctx) }

// Tidy does now what a server does once a minute.
func (b *Board) Tidy(ctx context.Context) error {
	_, err := b.tidy(ctx)
	return err
}

// FireSchedules does now what a server does each second.
func (b *Board) FireSchedules(ctx context.Context) error { return b.fireSchedules(ctx) }

// WatchAsEveryWaitDoes returns a channel that holds a signal once all waits have been woken.
func (b *Board) WatchAsEveryWaitDoes() chan struct{} {
	woken := make(chan struct{}, 1)
	b.store.Waits.Watch(woken, wake.AccessChanged)
	return woken
}
