package sqldb

import (
	"context"
	"errors"
	"sync"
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

// ErrLogFull says that a long read was ended, since it kept SQLite's log from being emptied.
var ErrLogFull = errors.New("too much was written during a long read")

// ReadLong is [DB.Read] for work that grows with the board, such as an export. Long reads take turns, and never use
// the places in the pool that other reads have.
func (db *DB) ReadLong(ctx context.Context, fn func(*Tx) error) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	begin, began := db.beginRead(), false
	if db.Postgres() {
		begin += "; SET LOCAL tcp_user_timeout = 0" // a slow download can leave rows unread for long
	}
	err := db.longReaders.transact(ctx, begin, func(t *Tx) error {
		began = true
		defer db.running.add(t, end)()
		return fn(t)
	})
	if !began && errors.Is(err, errPoolTimeout) {
		return ErrTooManyLongReads
	}
	if err != nil && errors.Is(context.Cause(ctx), ErrLogFull) {
		return ErrLogFull
	}
	return err
}

// longReadSet holds a function that ends each running long read.
type longReadSet struct {
	mu   sync.Mutex
	ends map[*Tx]context.CancelCauseFunc
}

func (s *longReadSet) add(t *Tx, end context.CancelCauseFunc) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ends == nil {
		s.ends = map[*Tx]context.CancelCauseFunc{}
	}
	s.ends[t] = end
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.ends, t)
	}
}

func (s *longReadSet) any() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.ends) > 0
}

func (s *longReadSet) end(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, end := range s.ends {
		end(cause)
	}
}

// newLongReaders makes the pool for long reads. It shares the other readers' idle connections, but has its own limit.
func newLongReaders(conns *connections) *pool {
	p := newReaders(conns, longReads)
	p.waitLimit, p.silence = longReadWait, longSilenceLimit
	return p
}
