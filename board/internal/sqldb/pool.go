package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"sync"
	"sync/atomic"
	"time"
)

// maxStatements bounds what one connection keeps prepared, since lists and filters build their queries.
const maxStatements = 512

var (
	errClosed      = errors.New("the database is closed")
	errPoolTimeout = errors.New("every connection stayed busy")
)

// pool lends connections that keep their prepared statements. The SQLite driver's own cache leaves out every write while
// foreign keys are on, and preparing one takes longer than running it.
type pool struct {
	conns     *connections
	slots     chan struct{} // a semaphore that limits how many connections are in use
	waitLimit time.Duration // how long to wait for a connection; zero is for ever
	silence   time.Duration // how long PostgreSQL may leave a statement unanswered
	reading   bool          // its transactions change nothing, and so end with their callers
	commits   atomic.Int64
	closed    chan struct{}
	close     func() error
}

type conn struct {
	*sql.Conn  // nil once it is dropped
	postgres   bool
	statements map[string]*sql.Stmt
	idleSince  time.Time
	socket     *socket // nil on SQLite
	afterBegin string  // the settings of each transaction, behind a pooler
}

func newPool(conns *connections, size int) *pool {
	p := &pool{conns: conns, slots: make(chan struct{}, size), silence: silenceLimit, closed: make(chan struct{})}
	p.close = sync.OnceValue(func() error {
		close(p.closed)
		for range size {
			p.slots <- struct{}{}
		}
		conns.closeAllIdle()
		return conns.db.Close()
	})
	return p
}

func newReaders(conns *connections, size int) *pool {
	p := newPool(conns, size)
	p.reading = true
	return p
}

// use runs fn on a connection, outside any transaction. Cancelling ctx ends the wait for a connection, and interrupts a read.
// A write goes on, so that its outcome is known.
func (p *pool) use(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var timeout <-chan time.Time
	if p.waitLimit > 0 {
		timeout = time.After(p.waitLimit)
	}
	select {
	case <-timeout:
		return errPoolTimeout
	case p.slots <- struct{}{}:
	case <-p.closed:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-p.slots }()
	c, err := p.conns.acquire(ctx, timeout)
	if err != nil {
		return err
	}
	defer p.conns.release(c)
	c.allowSilence(p.silence)
	defer c.allowSilence(0) // after a slow write pgx can leave a read waiting, although no answer is due
	t := &Tx{ctx: context.WithoutCancel(ctx), conn: c, reading: p.reading}
	switch {
	case !p.reading || ctx.Done() == nil:
	case c.postgres:
		defer c.socket.endWith(ctx)()
	default:
		t.ctx = &readContext{t.ctx, ctx}
	}
	return fn(t)
}

// readContext never ends, since [database/sql] would start a goroutine for each query to watch for that.
// SQLite's driver watches caller instead, which needs none.
type readContext struct {
	context.Context
	caller context.Context
}

// allowSilence sets how long PostgreSQL may take over one statement, until the connection is lent again. Zero is for ever.
func (c *conn) allowSilence(limit time.Duration) {
	if c.socket != nil {
		c.socket.allowSilence(limit)
	}
}

// transact runs fn in a transaction that the statement begin opens. It tries once more if the connection was dead.
func (p *pool) transact(ctx context.Context, begin string, fn func(*Tx) error) error {
	lost, err := p.tryTransact(ctx, begin, fn)
	if !lost || ctx.Err() != nil {
		return err
	}
	// PostgreSQL may have restarted, in which case the other idle connections are dead too.
	p.conns.closeAllIdle()
	if !errors.Is(err, errSilent) { // that caller has waited long enough
		_, err = p.tryTransact(ctx, begin, fn)
	}
	return err
}

// tryTransact reports whether a connection to PostgreSQL failed in the first round trip, before fn had read anything.
func (p *pool) tryTransact(ctx context.Context, begin string, fn func(*Tx) error) (lost bool, err error) {
	err = p.use(ctx, func(t *Tx) error {
		c, committed := t.conn, false
		defer func() {
			if lost {
				c.drop()
			} else if !committed && !t.endedEarly() {
				c.rollBack(t.ctx)
			}
		}()
		if c.postgres && !p.reading {
			defer c.keepAlive(t.ctx)()
		}
		err := t.begin(begin)
		if err == nil {
			err = fn(t)
		}
		if err == nil {
			err = t.commit()
		}
		committed, lost = err == nil, t.lost
		if committed {
			p.commits.Add(1)
		}
		return err
	})
	return lost, err
}

// rollBack ends a transaction. If that fails it drops the connection, which might otherwise be lent again in mid-transaction.
func (c *conn) rollBack(ctx context.Context) {
	err := c.control(ctx, "ROLLBACK")
	if err != nil && (c.postgres || c.mayBeOpen()) {
		c.drop()
	}
}

// control runs BEGIN, COMMIT and the like at once.
func (c *conn) control(ctx context.Context, statements string) error {
	if c.postgres {
		_, err := c.ExecContext(ctx, statements)
		return err
	}
	s, err := c.prepare(ctx, statements)
	if err == nil {
		_, err = s.ExecContext(ctx)
	}
	return err
}

// prepare is for SQLite. pgx keeps its own statements.
func (c *conn) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if s, ok := c.statements[query]; ok {
		return s, nil
	}
	if len(c.statements) == maxStatements {
		c.closeStatements()
	}
	s, err := c.PrepareContext(ctx, sqliteParameters(query))
	if err == nil {
		c.statements[query] = s
	}
	return s, err
}

var parameter = regexp.MustCompile(`\$(\d)`)

// sqliteParameters rewrites $1 as +?1, and leaves any other dollar sign alone, such as that of the JSON path '$.a'.
//
// SQLite takes $1 for a name, and would bind "$2, $1" in order of appearance. The plus hides the value from the query
// planner, which would otherwise prepare the statement again for each LIMIT, and for each id that is 1.
func sqliteParameters(query string) string {
	return parameter.ReplaceAllString(query, "+?$1")
}

func (c *conn) closeStatements() {
	for _, s := range c.statements {
		_ = s.Close()
	}
	clear(c.statements)
}

// drop closes the connection for good: the [sql.DB] under the pool is set to keep no idle ones.
func (c *conn) drop() {
	if c.Conn != nil {
		c.closeStatements()
		_ = c.Close()
		c.Conn = nil
	}
}
