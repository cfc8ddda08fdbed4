package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"sync"
	"time"
)

// PostgreSQL may allow fewer connections than a node would open, and other nodes and commands need some of them.
const (
	// spareConnections are left to others by a node that has met the limit.
	spareConnections = 2
	// ceilingLife is how long such a node makes do before it tries for more.
	ceilingLife = 10 * time.Second
	// idleLife is how long a connection may lie unused. It is less than the time that a command waits for one.
	idleLife = 5 * time.Second
	// retryPause is how often a caller that has no connection looks again.
	retryPause = 20 * time.Millisecond
)

// connections opens connections and keeps the idle ones. On PostgreSQL reads and writes share them,
// so that neither is left without any when there are few.
type connections struct {
	db       *sql.DB
	postgres bool
	setup    string        // runs on each new connection
	returned chan *conn    // passes a connection straight to a caller that waits
	starved  chan struct{} // asks the listener for its connection, when that may be the only one allowed

	mu           sync.Mutex
	idle         []*conn // the last used is lent first, so a quiet process has few connections
	open         int
	dialing      bool // one at a time, since PostgreSQL counts those that are starting against each other
	ceiling      int
	ceilingUntil time.Time
	reaper       *time.Timer
}

func newConnections(db *sql.DB, postgres bool, setup string) *connections {
	db.SetMaxIdleConns(0)
	return &connections{db: db, postgres: postgres, setup: setup, returned: make(chan *conn), starved: make(chan struct{})}
}

// take gives an idle connection or a new one. If PostgreSQL allows no more, it waits for one until tooLong.
func (cs *connections) take(ctx context.Context, tooLong <-chan time.Time) (*conn, error) {
	var refusal error
	for {
		c, mayDial := cs.idleOrTurnToDial()
		if c != nil {
			return c, nil
		}
		if mayDial {
			c, err := cs.dial(ctx)
			if cs.dialed(err); !tooManyConnections(err) {
				return c, err
			}
			refusal = err
		}
		select {
		case c := <-cs.returned:
			return c, nil
		case <-time.After(retryPause):
		case <-tooLong:
			return nil, cmp.Or(refusal, errQueued)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (cs *connections) idleOrTurnToDial() (_ *conn, mayDial bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if last := len(cs.idle) - 1; last >= 0 {
		c := cs.idle[last]
		cs.idle = cs.idle[:last]
		return c, false
	}
	if cs.dialing || cs.overCeiling(cs.open+1) {
		return nil, false
	}
	cs.dialing = cs.postgres
	return nil, true
}

func (cs *connections) overCeiling(open int) bool {
	return open > cs.ceiling && time.Now().Before(cs.ceilingUntil)
}

func (cs *connections) dial(ctx context.Context) (*conn, error) {
	raw, err := cs.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: raw, postgres: cs.postgres, statements: map[string]*sql.Stmt{}}
	if cs.setup != "" {
		if _, err := c.ExecContext(ctx, cs.setup); err != nil {
			c.drop()
			return nil, err
		}
	}
	return c, nil
}

func (cs *connections) dialed(err error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.dialing = false
	switch {
	case err == nil:
		cs.open++
	case !tooManyConnections(err):
	case cs.open > 0:
		cs.ceiling, cs.ceilingUntil = max(1, cs.open-spareConnections), time.Now().Add(ceilingLife)
	default:
		select {
		case cs.starved <- struct{}{}:
		default:
		}
	}
}

// giveBack also takes a connection that has been dropped.
func (cs *connections) giveBack(c *conn) {
	if !cs.keep(c) {
		c.drop()
	}
}

func (cs *connections) keep(c *conn) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c.Conn == nil || cs.overCeiling(cs.open) {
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

func (cs *connections) closeSurplusLater() {
	if !cs.postgres || cs.reaper != nil || len(cs.idle) < 2 {
		return
	}
	cs.reaper = time.AfterFunc(time.Until(cs.idle[0].idleSince.Add(idleLife)), func() {
		cs.closeIdle(func(c *conn) bool { return cs.open > 1 && time.Since(c.idleSince) >= idleLife })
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
