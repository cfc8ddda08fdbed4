package store

import (
	"sync/atomic"
	"time"

	"docket/board/internal/sqldb"
)

// Clock is the board's only source of the time for deadlines. Nodes on PostgreSQL follow the database's clock, so that their
// own clocks need not agree.
type Clock struct {
	local          func() time.Time
	followDatabase bool
	ahead          atomic.Int64 // how far the database's clock was ahead of local at the last transaction
}

// NewClock returns a clock that reads local, corrected to the database's time if followDatabase is set.
func NewClock(local func() time.Time, followDatabase bool) *Clock {
	return &Clock{local: local, followDatabase: followDatabase}
}

// Now is the present time. It does not query the database.
func (c *Clock) Now() time.Time { return c.local().Add(time.Duration(c.ahead.Load())) }

// nowIn returns the time for a transaction. If the clock follows the database, it asks the database and updates the offset.
func (c *Clock) nowIn(tx *sqldb.Tx) (Instant, error) {
	if !c.followDatabase {
		err := tx.Flush() // a write's time must not be from before it had its locks
		return InstantOf(c.local()), err
	}
	now, err := tx.Clock()
	if err == nil {
		c.ahead.Store(int64(now.Sub(c.local())))
	}
	return InstantOf(now), err
}
