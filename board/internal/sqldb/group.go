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

// A sync can take longer than a hundred writes, so on SQLite the writes that have queued share a commit:
//
//   - The first to get the writer is the host. It runs its own write, and then those of the guests that are waiting.
//   - Each guest has a savepoint, so its failure undoes nothing else. The rows of [Tx.InsertLate] fail, like the commit, for all.
//   - Nobody is answered before the commit, not even with a refusal, which may rest on an earlier write of the group.
//   - The host never waits for a guest to turn up, so a lone write is not delayed.

// longestGroup is how long a host takes guests. It bounds the delay of its own reply.
const longestGroup = 20 * time.Millisecond

var errPanicked = errors.New("a write panicked")

type groups struct {
	hosting chan struct{} // holds one while there is a host
	guests  chan *guest
}

func newGroups() groups { return groups{make(chan struct{}, 1), make(chan *guest)} }

type guest struct {
	ctx  context.Context
	fn   func(*Tx) error
	done chan struct{}

	err      error
	panicked string
}

func (db *DB) writeSharing(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	g := &guest{ctx: context.WithoutCancel(ctx), fn: fn, done: make(chan struct{})}
	for door := db.groups.guests; ; door = nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case db.groups.hosting <- struct{}{}:
			return db.host(ctx, fn)
		case door <- g:
		}
		if <-g.done; g.panicked != "" {
			panic(g.panicked)
		}
		if !errors.Is(g.err, errNeedsAll) {
			return g.err
		}
	}
}

func (db *DB) host(ctx context.Context, fn func(*Tx) error) (err error) {
	var guests []*guest
	defer func() {
		<-db.groups.hosting
		for _, g := range guests {
			g.err = cmp.Or(err, g.err)
			close(g.done)
		}
	}()
	err = errPanicked // unless it returns
	return db.writer.transact(ctx, "BEGIN IMMEDIATE", func(t *Tx) error {
		defer func() { t.conn.late = nil }()
		began := time.Now()
		if err := t.beginRecalling(); err != nil {
			return err
		}
		if err := t.checkSchema(db.version); err != nil {
			return err
		}
		if err := t.write(fn); err != nil {
			return err
		}
		for time.Since(began) < longestGroup {
			g := db.groups.nextGuest()
			if g == nil {
				break
			}
			guests = append(guests, g)
			if err := g.run(t.conn); err != nil {
				return err
			}
		}
		t.catchUp(func(string) bool { return true })
		return t.failed
	})
}

// nextGuest first lets other goroutines run, since on busy processors that is all that keeps some from the queue.
func (gs groups) nextGuest() *guest {
	for range 2 {
		select {
		case g := <-gs.guests:
			return g
		default:
			runtime.Gosched()
		}
	}
	return nil
}

// run gives an error only if the whole transaction is lost, as it can be on a full disk.
func (g *guest) run(c *conn) error {
	if err := c.control(g.ctx, "SAVEPOINT guest"); err != nil {
		return err
	}
	restore := c.markLate()
	if g.write(c); g.err != nil {
		restore()
		if err := c.control(g.ctx, "ROLLBACK TO guest"); err != nil {
			if Down(g.err) {
				return g.err
			}
			return err
		}
	}
	return c.control(g.ctx, "RELEASE guest")
}

// write keeps a panic for the guest's own goroutine.
func (g *guest) write(c *conn) {
	defer func() {
		if p := recover(); p != nil {
			g.err, g.panicked = errPanicked, fmt.Sprintf("%v\n\n%s", p, debug.Stack())
		}
	}()
	g.err = (&Tx{ctx: g.ctx, conn: c, guest: true, recalls: true}).write(g.fn)
}
