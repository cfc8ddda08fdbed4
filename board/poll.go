package board

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// A wake-up is only a hint. Behind it every wait polls, to notice a lost hint or a credential that has expired.
const (
	slowPoll = time.Second
	// pollsPerSecond is what all waits make together, at most. When there are more than that, each polls less often.
	pollsPerSecond = 100
	// pollsAtOnce keeps thousands of polls from queueing for connections ahead of calls and probes.
	pollsAtOnce = 3
	// longestTurn keeps a look that is stuck on a lock, or on a client that does not read, from holding up the others.
	longestTurn = 100 * time.Millisecond
)

// pollAmong is at random among many waits, or those that began together would keep polling together.
func pollAmong(alone time.Duration, waits int) time.Duration {
	spread := alone * time.Duration(waits) / pollsPerSecond
	if spread <= alone {
		return alone
	}
	return spread/2 + rand.N(spread)
}

// noticeOutside has every wait poll if another program has written a SQLite file since seen. On PostgreSQL, that sends hints.
func (b *Board) noticeOutside(ctx context.Context, seen *int64) error {
	if b.db.Postgres() {
		return nil
	}
	version, err := b.db.Outside(ctx)
	if err == nil && version != *seen {
		*seen = version
		b.waker.wake(map[topic]bool{accessChanged: true})
	}
	return err
}

// turns holds a token for each look that is running among those that are in no hurry.
type turns chan struct{}

// during runs a step whose turn has been taken, and gives the turn back.
func (t turns) during(step func()) {
	giveBack := sync.OnceFunc(func() { <-t })
	defer giveBack()
	defer time.AfterFunc(longestTurn, giveBack).Stop()
	step()
}

// take waits for a turn, and runs step in it.
func (t turns) take(ctx context.Context, step func()) error {
	select {
	case t <- struct{}{}:
		t.during(step)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
