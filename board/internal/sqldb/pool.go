package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// maxStatements bounds what one connection keeps prepared, since lists and filters build their queries.
const maxStatements = 512

var (
	errClosed = errors.New("the database is closed")
	errQueued = errors.New("every connection stayed busy")
)

// pool lends connections that keep their prepared statements. The SQLite driver's own cache leaves out every write while
// foreign keys are on, and preparing one takes longer than running it.
type pool struct {
	conns    *connections
	turns    chan struct{} // holds one for each connection that is lent
	patience time.Duration // how long to wait for one; zero is for ever
	commits  atomic.Int64
	closed   chan struct{}
	close    func() error
}

type conn struct {
	*sql.Conn  // nil once it is dropped
	postgres   bool
	statements map[string]*sql.Stmt
	memory     memory
	late       lateRows
	idleSince  time.Time
	// schemaCheckedAt is the memory's version when the schema was last found unchanged.
	schemaCheckedAt int64
}

func newPool(conns *connections, size int) *pool {
	p := &pool{conns: conns, turns: make(chan struct{}, size), closed: make(chan struct{})}
	p.close = sync.OnceValue(func() error {
		close(p.closed)
		for range size {
			p.turns <- struct{}{}
		}
		conns.closeAllIdle()
		return conns.db.Close()
	})
	return p
}

// use lets a caller give up while it queues, but not later: cancelling would cost a goroutine for each statement.
func (p *pool) use(ctx context.Context, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var tooLong <-chan time.Time
	if p.patience > 0 {
		tooLong = time.After(p.patience)
	}
	select {
	case <-tooLong:
		return errQueued
	case p.turns <- struct{}{}:
	case <-p.closed:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-p.turns }()
	c, err := p.conns.take(ctx, tooLong)
	if err != nil {
		return err
	}
	defer p.conns.giveBack(c)
	return fn(&Tx{ctx: context.WithoutCancel(ctx), conn: c})
}

func (p *pool) transact(ctx context.Context, begin string, fn func(*Tx) error) error {
	lost, err := p.tryTransact(ctx, begin, fn)
	if lost {
		// It may have lain idle since before a restart, and then so have the others.
		p.conns.closeAllIdle()
		_, err = p.tryTransact(ctx, begin, fn)
	}
	return err
}

// tryTransact reports whether a connection to PostgreSQL failed before fn could run.
func (p *pool) tryTransact(ctx context.Context, begin string, fn func(*Tx) error) (lost bool, err error) {
	err = p.use(ctx, func(t *Tx) error {
		c, committed := t.conn, false
		defer func() {
			// A connection that may still be in a transaction must not be lent again.
			if lost || !committed && c.control(t.ctx, "ROLLBACK") != nil && (c.postgres || c.mayBeOpen()) {
				c.drop()
			}
		}()
		err := c.control(t.ctx, begin)
		lost = err != nil && c.postgres && !Busy(err)
		if err == nil {
			err = fn(t)
		}
		if err == nil {
			err = c.control(t.ctx, "COMMIT")
		}
		if committed = err == nil; committed {
			p.commits.Add(1)
		}
		return err
	})
	return lost, err
}

// control runs what begins or ends a transaction. Unprepared, PostgreSQL takes several statements in one round trip.
func (c *conn) control(ctx context.Context, statements string) error {
	if c.postgres {
		_, err := c.ExecContext(ctx, statements)
		return err
	}
	if strings.HasPrefix(statements, "ROLLBACK") {
		c.memory.rollBack()
	}
	s, err := c.prepare(ctx, statements)
	if err == nil {
		_, err = s.ExecContext(ctx)
	}
	return err
}

func (c *conn) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if s, ok := c.statements[query]; ok {
		return s, nil
	}
	if len(c.statements) == maxStatements {
		c.forget()
	}
	text := query
	if !c.postgres {
		text = sqliteParameters(query)
	}
	s, err := c.PrepareContext(ctx, text)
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

func (c *conn) forget() {
	for _, s := range c.statements {
		_ = s.Close()
	}
	clear(c.statements)
}

// drop closes the connection, since the [sql.DB] keeps none idle.
func (c *conn) drop() {
	if c.Conn != nil {
		c.forget()
		_ = c.Close()
		c.Conn = nil
	}
}
