package board

import (
	"context"
	"errors"
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/wake"
)

// tx is one operation's transaction. It keeps one copy of each row that it has loaded, so that a cascade
// which comes back to a task sees what was already done to it.
type tx struct {
	*sqldb.Tx
	board   *Board
	writing bool
	now     instant
	me      caller
	cause   rowID // the caller, even in a step that the board takes by itself

	projects map[rowID]*project
	tasks    map[rowID]*task
	whos     map[rowID]*Who
	topics   map[wake.Topic]bool
	stirred  map[rowID]bool // tasks on which a wait may have ended
	erased   erased
}

var (
	errDeadlineDue = errors.New("a deadline must be settled first")
	errNeedsWrite  = errors.New("this read has something to write")
)

// transact runs fn as the board itself, and wakes waiters once it has committed. A write's fn may run more than once.
func (b *Board) transact(ctx context.Context, writing bool, fn func(*tx) error) error {
	run := b.db.Read
	if writing {
		run = b.db.Write
	}
	var t *tx
	leaveQueue := b.uptime.enqueue()
	defer leaveQueue()
	err := run(ctx, func(inner *sqldb.Tx) (err error) {
		t = &tx{
			Tx: inner, board: b, writing: writing,
			projects: map[rowID]*project{}, tasks: map[rowID]*task{}, whos: map[rowID]*Who{},
			topics: map[wake.Topic]bool{}, stirred: map[rowID]bool{},
		}
		t.now, err = b.clock.in(inner)
		if err != nil {
			return err
		}
		if !writing {
			leaveQueue() // a read that has begun keeps no renewal waiting
		}
		if err := fn(t); err != nil {
			return err
		}
		if err := t.endHandles(); err != nil {
			return err
		}
		return t.eraseCopies()
	})
	if err == nil && t.erased.any() {
		b.staleLog.Store(true)
		_ = b.emptyLog(context.WithoutCancel(ctx)) // the change stands, and a sweep tries again
	}
	if err == nil && len(t.topics) > 0 {
		b.waits.Wake(t.topics)
		b.hints.add(t.topics)
	} else if ctx.Err() == nil && sqldb.Down(err) {
		b.uptime.noteOutage()
	}
	return err
}

func (tx *tx) mustWrite() error {
	if !tx.writing {
		return errNeedsWrite
	}
	return nil
}

// asBoard runs a step that follows from the rules, so that history does not put it down to the caller.
func (tx *tx) asBoard(step func() error) error {
	defer func(me caller) { tx.me = me }(tx.me)
	tx.me = caller{}
	return step()
}

func (tx *tx) exists(query string, args ...any) (bool, error) {
	return sqldb.Value[bool](tx.Tx, `SELECT EXISTS (`+query+`)`, args...)
}

// hasMore reports whether a FROM and WHERE give more than n rows, and reads no further.
func (tx *tx) hasMore(rows string, args []any, n int) (bool, error) {
	return tx.exists(`SELECT 1 `+rows+` LIMIT 1 OFFSET `+strconv.Itoa(n), args...)
}

func (tx *tx) count(query string, args ...any) (int, error) {
	return sqldb.Value[int](tx.Tx, query, args...)
}

func (tx *tx) ids(query string, args ...any) ([]rowID, error) {
	return sqldb.Values[rowID](tx.Tx, query, args...)
}

// id returns zero if the query finds no row.
func (tx *tx) id(query string, args ...any) (rowID, error) {
	id, err := sqldb.Value[rowID](tx.Tx, query, args...)
	if sqldb.Missing(err) {
		return 0, nil
	}
	return id, err
}

// loadAll loads the rows whose ids a query gives.
func loadAll[T any](tx *tx, load func(rowID) (T, error), query string, args ...any) ([]T, error) {
	ids, err := tx.ids(query, args...)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(ids, load)
}
