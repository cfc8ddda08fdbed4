package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// Tx is a running transaction.
type Tx struct {
	ctx  context.Context
	conn *conn
	// reading is set unless it is a write.
	reading bool
	// failed is the first error of any statement. Every later statement returns it without running: the database may
	// have rolled back, and would then commit that statement by itself.
	failed error
	// sharedLock is set in a PostgreSQL write that runs beside others. It may lock one project, lockedProject.
	sharedLock    bool
	lockedProject int64
	// lockQueued is set by [Tx.LockSoon].
	lockQueued bool
	// follower is set in a SQLite write that has joined another's transaction.
	follower bool
	writes   int
	// unlockedReads is what a PostgreSQL write has read so far without its project's lock.
	unlockedReads []*statement
	pipeline
}

// Writes counts the statements so far that may have changed something, which is all but those that start with SELECT.
func (t *Tx) Writes() int { return t.writes }

func mayWrite(query string) bool { return !strings.HasPrefix(query, "SELECT") }

// Postgres reports which database it is.
func (t *Tx) Postgres() bool { return t.conn.postgres }

func (t *Tx) write(fn func(*Tx) error) error {
	err := fn(t)
	if t.failed == nil && (err != nil || !t.begun) {
		// A queued statement's failure came before err. And a write's first trip, which may be tried again, must not commit.
		t.forgetAhead()
		_ = t.Flush()
	}
	return cmp.Or(t.failed, err)
}

// fail records err, which may be nil, and returns the first error of the transaction.
func (t *Tx) fail(err error) error {
	t.failed = cmp.Or(t.failed, err)
	return t.failed
}

// admit comes before every statement, and returns an error if it must not run.
func (t *Tx) admit(query string) error {
	if t.failed != nil || t.requireLock(query) != nil {
		return t.failed
	}
	if mayWrite(query) {
		t.writes++
		t.forgetAhead()
	}
	return nil
}

func (t *Tx) prepare(query string) (*sql.Stmt, error) {
	if err := t.admit(query); err != nil {
		return nil, err
	}
	s, err := t.conn.prepare(t.ctx, query)
	return s, t.fail(err)
}

// Row is a result row that is ready to be scanned.
type Row interface {
	Scan(dest ...any) error
}

// Exec runs one statement. On PostgreSQL it is queued, and its failure may come from a later statement or the commit.
func (t *Tx) Exec(query string, args ...any) error {
	if !t.Postgres() {
		_, err := t.exec(query, args)
		return err
	}
	if err := t.admit(query); err != nil {
		return err
	}
	t.forgetAhead()
	return t.enqueue(query, args)
}

// Change runs a statement and reports whether it changed any row.
func (t *Tx) Change(query string, args ...any) (bool, error) {
	if t.Postgres() {
		if err := t.admit(query); err != nil {
			return false, err
		}
		n, err := t.queryPostgres(nil, query, args)
		return n > 0, err
	}
	result, err := t.exec(query, args)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// Add runs an INSERT of one row, and gives its id. On SQLite that is cheaper than RETURNING, which makes a table for its result.
func (t *Tx) Add(insert string, args ...any) (int64, error) {
	if t.Postgres() {
		return Value[int64](t, insert+` RETURNING id`, args...)
	}
	result, err := t.exec(insert, args)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

func (t *Tx) exec(query string, args []any) (sql.Result, error) {
	s, err := t.prepare(query)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(t.ctx, args...)
	return result, t.fail(err)
}

// script runs statements that are not worth keeping prepared, or that take effect when they are prepared.
func (t *Tx) script(statements string) error {
	if t.failed != nil {
		return t.failed
	}
	t.forgetAhead()
	if err := t.Flush(); err != nil {
		return err
	}
	_, err := t.conn.ExecContext(t.ctx, statements)
	return t.fail(err)
}

// Bulk prepares a write for very many rows, until done is called. Such a write needs the whole database and must lead
// its commit. Return its error as it is: it may only be asking [DB.Write] to start the write again.
func (t *Tx) Bulk() (done func(), err error) {
	if t.follower {
		return nil, t.fail(errNeedsExclusive)
	}
	if t.Postgres() {
		t.conn.allowSilence(longSilenceLimit)
		// A plan made while a table was small would scan it for each new row.
		return func() {}, cmp.Or(t.LockAll(), t.script(`SET LOCAL idle_in_transaction_session_timeout = '10min'; SET LOCAL enable_seqscan = off; DISCARD PLANS`))
	}
	// Inserting random ids touches every page of their indexes, hence the larger cache. The size limit shrinks the log afterwards.
	return func() { _, _ = t.conn.ExecContext(t.ctx, defaultCache) }, t.script(`PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 16777216`)
}

// Clock is the time on PostgreSQL's machine.
func (t *Tx) Clock() (time.Time, error) {
	return Value[time.Time](t, `SELECT clock_timestamp()`)
}

// Row runs a query for one row. Without one, scanning gives an error that Missing recognises.
func (t *Tx) Row(query string, args ...any) Row {
	if t.Postgres() {
		var first Row = noRow{}
		err := t.Rows(func(r Row) error {
			if _, none := first.(noRow); none {
				first = r
			}
			return nil
		}, query, args...)
		if t.fail(err) != nil {
			return row{t, nil}
		}
		return row{t, first}
	}
	s, err := t.prepare(query)
	if err != nil {
		return row{t, nil}
	}
	return row{t, s.QueryRowContext(t.ctx, args...)}
}

type row struct {
	t   *Tx
	row Row
}

type noRow struct{}

func (noRow) Scan(...any) error { return sql.ErrNoRows }

func (r row) Scan(dest ...any) error {
	if r.row == nil {
		return r.t.failed
	}
	err := r.row.Scan(dest...)
	if Missing(err) {
		return err
	}
	return r.t.fail(err)
}

// Missing reports whether err says that a query found no row.
func Missing(err error) bool {
	return errors.Is(err, sql.ErrNoRows)
}

// Rows runs a query and gives each row to scan, which must not run queries itself.
func (t *Tx) Rows(scan func(Row) error, query string, args ...any) error {
	if t.Postgres() {
		if errors.Is(t.failed, errRehearsal) {
			t.readAhead(query, args)
		}
		if err := t.admit(query); err != nil {
			return err
		}
		_, err := t.queryPostgres(func(row values) error { return scan(row) }, query, args)
		return err
	}
	s, err := t.prepare(query)
	if err != nil {
		return err
	}
	rows, err := s.QueryContext(t.ctx, args...)
	if err != nil {
		return t.fail(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return t.fail(rows.Err())
}

// All is [Tx.Rows] that collects what scan makes.
func All[T any](t *Tx, scan func(Row) (T, error), query string, args ...any) (all []T, err error) {
	err = t.Rows(func(r Row) error {
		v, err := scan(r)
		all = append(all, v)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// One is [All] for a query that gives one row. Without one, it returns an error that [Missing] recognises.
func One[T any](t *Tx, scan func(Row) (T, error), query string, args ...any) (T, error) {
	return scan(t.Row(query, args...))
}

// Value runs a query for a single value.
func Value[T any](t *Tx, query string, args ...any) (T, error) {
	return ScanValue[T](t.Row(query, args...))
}

// Values runs a query for a single column.
func Values[T any](t *Tx, query string, args ...any) ([]T, error) {
	return All(t, ScanValue[T], query, args...)
}

// ScanValue scans a row of one column.
func ScanValue[T any](r Row) (T, error) {
	var v T
	err := r.Scan(&v)
	return v, err
}
