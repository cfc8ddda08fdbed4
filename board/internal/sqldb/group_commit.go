package sqldb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

// Group commit. One sync to disk can take longer than a hundred writes, so on SQLite the writes that have queued share a commit:
//
//   - The first to get the writing connection is the leader. It runs its own write, and then those of the waiting followers.
//   - Each follower runs in a savepoint, so its failure undoes nothing else.
//   - No write returns before the commit, not even with an error, which may depend on an earlier write of the group.
//   - The leader never waits for a follower to arrive, so a lone write is not delayed.

// maxGroupTime is how long a leader keeps taking followers. It bounds the delay of the leader's own reply.
const maxGroupTime = 20 * time.Millisecond

var errPanicked = errors.New("a write panicked")

type groups struct {
	leading   chan struct{} // a lock, held by the leader
	followers chan *follower
}

func newGroups() groups { return groups{make(chan struct{}, 1), make(chan *follower)} }

// follower is a write that waits for a leader to run it.
type follower struct {
	ctx  context.Context
	fn   func(*Tx) error
	done chan struct{}

	err      error
	panicked string
}

func (db *DB) writeInGroup(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f := &follower{ctx: context.WithoutCancel(ctx), fn: fn, done: make(chan struct{})}
	queue := db.groups.followers
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case db.groups.leading <- struct{}{}:
			return db.lead(ctx, fn)
		case queue <- f:
		}
		<-f.done
		if f.panicked != "" {
			panic(f.panicked)
		}
		if !errors.Is(f.err, errNeedsExclusive) {
			return f.err
		}
		queue = nil // a bulk write cannot follow, so it now waits to lead
	}
}

// lead runs fn and then the waiting followers' writes in one transaction, and gives each follower its result.
func (db *DB) lead(ctx context.Context, fn func(*Tx) error) (err error) {
	var followers []*follower
	defer func() {
		<-db.groups.leading
		for _, f := range followers {
			f.err = cmp.Or(err, f.err)
			close(f.done)
		}
	}()
	err = errPanicked // what the followers get if fn panics
	return db.writer.transact(ctx, "BEGIN IMMEDIATE", func(t *Tx) error {
		began := time.Now()
		if err := t.checkSchema(db.version); err != nil {
			return err
		}
		if err := t.write(fn); err != nil {
			return err
		}
		for time.Since(began) < maxGroupTime {
			f := db.groups.nextFollower()
			if f == nil {
				break
			}
			followers = append(followers, f)
			if err := f.run(t.conn); err != nil {
				return err
			}
		}
		return nil
	})
}

// nextFollower returns a waiting write, or nil. It yields before it gives up, since on a busy machine
// a write may only need a moment of CPU to reach the queue.
func (gs groups) nextFollower() *follower {
	for range 2 {
		select {
		case f := <-gs.followers:
			return f
		default:
			runtime.Gosched()
		}
	}
	return nil
}

// run makes the follower's write in a savepoint, and leaves its result in f.err.
// It returns an error only if the whole transaction is lost, as it can be on a full disk.
func (f *follower) run(c *conn) error {
	if err := c.control(f.ctx, "SAVEPOINT follower"); err != nil {
		return err
	}
	f.write(c)
	if f.err != nil {
		if err := c.control(f.ctx, "ROLLBACK TO follower"); err != nil {
			if Down(f.err) {
				return f.err
			}
			return err
		}
	}
	return c.control(f.ctx, "RELEASE follower")
}

// write recovers from a panic, so that it can be raised again on the follower's own goroutine.
func (f *follower) write(c *conn) {
	defer func() {
		if p := recover(); p != nil {
			f.err, f.panicked = errPanicked, fmt.Sprintf("%v\n\n%s", p, debug.Stack())
		}
	}()
	f.err = (&Tx{ctx: f.ctx, conn: c, follower: true}).write(f.fn)
}
