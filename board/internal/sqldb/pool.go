package sqldb

import (
	"context"
	"database/sql"
	"errors"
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
	db       *sql.DB
	turns    chan struct{} // holds one for each connection that is lent
	patience time.Duration // how long to wait for one; zero is for ever
	setup    string        // runs on each new connection
	commits  atomic.Int64
	closed   chan struct{}
	close    func() error

	mu   sync.Mutex
	idle []*conn // the last used is lent first, so a quiet process has few connections
}

// conn connects when it is first used.
type conn struct {
	*sql.Conn
	postgres   bool
	statements map[string]*sql.Stmt
	memory     memory
	late       lateRows
}

func newPool(db *sql.DB, size int, postgres bool) *pool {
	db.SetMaxIdleConns(0)
	p := &pool{db: db, turns: make(chan struct{}, size), closed: make(chan struct{})}
	for range size {
		p.idle = append(p.idle, &conn{postgres: postgres})
	}
	p.close = sync.OnceValue(func() error {
		close(p.closed)
		for range size {
			p.turns <- struct{}{}
		}
		for _, c := range p.idle {
			c.drop()
		}
		return db.Close()
	})
	return p
}

// use lets a caller give up while it queues, but not later: cancelling would cost a goroutine for each statement.
func (p *pool) use(ctx context.Context, fn func(*Tx) error) (err error) {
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
	c := p.lend()
	defer p.takeBack(c)
	if c.Conn == nil {
		if err := p.connect(ctx, c); err != nil {
			return err
		}
	}
	return fn(&Tx{ctx: context.WithoutCancel(ctx), conn: c})
}

func (p *pool) lend() *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return c
}

func (p *pool) takeBack(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
	<-p.turns
}

func (p *pool) connect(ctx context.Context, c *conn) (err error) {
	c.drop()
	c.Conn, err = p.db.Conn(ctx)
	c.statements, c.memory = map[string]*sql.Stmt{}, memory{}
	if err == nil && p.setup != "" {
		_, err = c.ExecContext(ctx, p.setup)
	}
	return err
}

func (p *pool) transact(ctx context.Context, begin string, fn func(*Tx) error) error {
	return p.use(ctx, func(t *Tx) error {
		c, committed := t.conn, false
		defer func() {
			// A connection that may still be in a transaction must not be lent again.
			if !committed && c.Conn != nil && c.control(t.ctx, "ROLLBACK") != nil && (c.postgres || c.mayBeOpen()) {
				c.drop()
			}
		}()
		err := c.control(t.ctx, begin)
		if err != nil && c.postgres && !Busy(err) {
			// It may have lain idle since before a restart.
			if err = p.connect(ctx, c); err == nil {
				err = c.control(t.ctx, begin)
			}
		}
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
		// SQLite reads $N as a name, and would bind "$2, $1" in order of appearance. The plus does nothing, except keep its
		// planner from looking at the value: it would prepare the statement again for each LIMIT, and for each id that is 1.
		text = strings.ReplaceAll(query, "$", "+?")
	}
	s, err := c.PrepareContext(ctx, text)
	if err == nil {
		c.statements[query] = s
	}
	return s, err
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
