package sqldb

import (
	"context"
	"errors"
	"time"
)

const (
	// longReads is how many long reads may run at once in one process.
	longReads = 3
	// longReadWait is how long one more waits for its turn.
	longReadWait = time.Minute
)

// ErrTooManyLongReads says that a long read gave up waiting for its turn. The database itself is well.
var ErrTooManyLongReads = errors.New("too many long reads are running")

// ReadLong is [DB.Read] for work that grows with the board, such as an export. Long reads take turns, and never use
// the places in the pool that other reads have.
func (db *DB) ReadLong(ctx context.Context, fn func(*Tx) error) error {
	began := false
	err := db.longReaders.transact(ctx, db.beginRead(), func(t *Tx) error {
		began = true
		return fn(t)
	})
	if !began && errors.Is(err, errPoolTimeout) {
		return ErrTooManyLongReads
	}
	return err
}

// newLongReaders makes the pool for long reads. It shares the other readers' idle connections, but has its own limit.
func newLongReaders(conns *connections) *pool {
	p := newPool(conns, longReads)
	p.waitLimit = longReadWait
	return p
}
