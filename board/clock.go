package board

import (
	"sync/atomic"
	"time"

	"docket/board/internal/sqldb"
)

// clock is where all time comes from. Several nodes share their database's, so no deadline depends on theirs agreeing.
type clock struct {
	source atomic.Pointer[func() time.Time]
	shared bool
	ahead  atomic.Int64 // how far the database's was ahead at the last transaction
}

func newClock(given func() time.Time, postgres bool) *clock {
	c := &clock{shared: postgres && given == nil}
	if given == nil {
		given = time.Now
	}
	c.source.Store(&given)
	return c
}

// local is the time on this node.
func (c *clock) local() time.Time { return (*c.source.Load())() }

func (c *clock) now() time.Time { return c.local().Add(time.Duration(c.ahead.Load())) }

// in is the time of a transaction. A write reads it again once it has its lock.
func (c *clock) in(tx *sqldb.Tx) (instant, error) {
	if !c.shared {
		return instantOf(c.local()), nil
	}
	now, err := tx.Clock()
	if err == nil {
		c.ahead.Store(int64(now.Sub(c.local())))
	}
	return instantOf(now), err
}
