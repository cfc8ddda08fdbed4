package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"
)

// PostgreSQL may allow fewer connections than a node would open, and other nodes and commands need some of them.
const (
	// spareConnections is how many a node gives up, for others to use, when PostgreSQL refuses it one more.
	spareConnections = 2
	// limitDuration is how long the node then keeps to that lower limit before it tries for more.
	limitDuration = 10 * time.Second
	// idleTimeout is how long a connection may stay unused. It is shorter than a command's wait for a connection.
	idleTimeout = 5 * time.Second
	// retryPause is how often a caller that has no connection tries again.
	retryPause = 20 * time.Millisecond
)

// connections opens connections and keeps the idle ones. On PostgreSQL reads and writes share them,
// so that neither is left without any when there are few.
type connections struct {
	db       *sql.DB
	postgres bool
	setUp    setUp         // runs on each new connection
	returned chan *conn    // passes a connection straight to a caller that waits
	starved  chan struct{} // asks [DB.Listen] to close its connection, when PostgreSQL allows no other

	mu         sync.Mutex
	idle       []*conn // the last used is lent first, so a quiet process has few connections
	open       int
	dialing    bool // dial one at a time: PostgreSQL counts connections that are still starting, and could refuse them all
	limit      int  // the most to keep open, until limitUntil
	limitUntil time.Time
	reaper     *time.Timer
}

type setUp func(context.Context, *conn) error

func running(statements string) setUp {
	return func(ctx context.Context, c *conn) error {
		_, err := c.ExecContext(ctx, statements)
		return err
	}
}

func newConnections(db *sql.DB, postgres bool, setUp setUp) *connections {
	db.SetMaxIdleConns(0)
	return &connections{db: db, postgres: postgres, setUp: setUp, returned: make(chan *conn), starved: make(chan struct{})}
}

// acquire returns an idle connection or a new one. If PostgreSQL allows no more, it waits for one until timeout.
func (cs *connections) acquire(ctx context.Context, timeout <-chan time.Time) (*conn, error) {
	var refusal error
	for {
		c, mayDial := cs.idleOrMayDial()
		if c != nil {
			return c, nil
		}
		if mayDial {
			c, err := cs.dial(ctx)
			cs.dialed(err)
			if !tooManyConnections(err) {
				return c, err
			}
			refusal = err
		}
		select {
		case c := <-cs.returned:
			return c, nil
		case <-time.After(retryPause):
		case <-timeout:
			return nil, cmp.Or(refusal, errPoolTimeout)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// idleOrMayDial returns an idle connection, or else whether the caller may open a new one now.
func (cs *connections) idleOrMayDial() (_ *conn, mayDial bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if last := len(cs.idle) - 1; last >= 0 {
		c := cs.idle[last]
		cs.idle = cs.idle[:last]
		return c, false
	}
	if cs.dialing || cs.overLimit(cs.open+1) {
		return nil, false
	}
	cs.dialing = cs.postgres
	return nil, true
}

func (cs *connections) overLimit(open int) bool {
	return open > cs.limit && time.Now().Before(cs.limitUntil)
}

func (cs *connections) dial(ctx context.Context) (*conn, error) {
	raw, err := cs.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: raw, postgres: cs.postgres, statements: map[string]*sql.Stmt{}}
	if err := cs.setUp(ctx, c); err != nil {
		c.drop()
		if errors.Is(err, errDialAgain) {
			return cs.dial(ctx)
		}
		return nil, err
	}
	return c, nil
}

// dialed records the result of a dial. If PostgreSQL had too many connections, it lowers the limit for a while.
func (cs *connections) dialed(err error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.dialing = false
	switch {
	case err == nil:
		cs.open++
	case !tooManyConnections(err):
	case cs.open > 0:
		cs.limit, cs.limitUntil = max(1, cs.open-spareConnections), time.Now().Add(limitDuration)
	default:
		select {
		case cs.starved <- struct{}{}:
		default:
		}
	}
}

// release returns a connection to the pool. It must be called for a dropped one too, which it stops counting.
func (cs *connections) release(c *conn) {
	if !cs.keep(c) {
		c.drop()
	}
}

func (cs *connections) keep(c *conn) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c.Conn == nil || c.socket != nil && c.socket.closedBy() != nil || cs.overLimit(cs.open) {
		cs.open--
		return false
	}
	select {
	case cs.returned <- c:
	default:
		c.idleSince, cs.idle = time.Now(), append(cs.idle, c)
		cs.closeSurplusLater()
	}
	return true
}

// closeSurplusLater sets a timer to close idle PostgreSQL connections, all but one. The caller holds cs.mu.
func (cs *connections) closeSurplusLater() {
	if !cs.postgres || cs.reaper != nil || len(cs.idle) < 2 {
		return
	}
	cs.reaper = time.AfterFunc(time.Until(cs.idle[0].idleSince.Add(idleTimeout)), func() {
		cs.closeIdle(func(c *conn) bool { return cs.open > 1 && time.Since(c.idleSince) >= idleTimeout })
	})
}

// closeIdle closes the idle connections that unwanted picks, the longest unused first.
func (cs *connections) closeIdle(unwanted func(*conn) bool) {
	var closing []*conn
	cs.mu.Lock()
	for len(cs.idle) > 0 && unwanted(cs.idle[0]) {
		closing, cs.open = append(closing, cs.idle[0]), cs.open-1
		cs.idle = slices.Delete(cs.idle, 0, 1)
	}
	if cs.reaper != nil {
		cs.reaper.Stop()
		cs.reaper = nil
	}
	cs.closeSurplusLater()
	cs.mu.Unlock()
	for _, c := range closing {
		c.drop()
	}
}

func (cs *connections) closeAllIdle() { cs.closeIdle(func(*conn) bool { return true }) }
