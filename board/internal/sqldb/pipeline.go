package sqldb

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// A round trip to PostgreSQL costs more than most statements, so a statement is sent only when somebody needs a result:
//
//   - BEGIN and [Tx.Exec] wait in a queue, which goes with the next query or with the COMMIT. PostgreSQL runs them in order, and
//     none after one that fails. That failure is then the query's, or the commit's.
//   - [Tx.Ahead] queues the queries that are likely to come, and keeps their rows until they do, or until anything is written.

// The queue is sent once it has this many statements, or this many bytes of text in their arguments.
const (
	maxQueued      = 64
	maxQueuedBytes = 256 << 10
)

var (
	// ErrEnded says that a read needed more than it had read ahead. See [Tx.EndAhead].
	ErrEnded     = errors.New("the read ended too early")
	errRehearsal = errors.New("this is only a rehearsal")
)

type statement struct {
	query string
	args  []any
	// scan gets each row of the result. It is nil if nobody wants them.
	scan func(values) error
	// rows is the result of a query that was read ahead, once it is sent.
	rows        []values
	sent, ahead bool
	changed     int64
}

func (s *statement) is(query string, args []any) bool {
	return s.query == query && slices.Equal(s.args, args)
}

// pipeline is a PostgreSQL transaction's statements that are not yet sent, and its results that are not yet used.
type pipeline struct {
	queue []*statement
	bytes int
	ahead []*statement
	// begun is set once a trip has been tried, and lost if the first found the connection dead.
	begun, lost bool
	// ended is set once [Tx.EndAhead] has queued the COMMIT.
	ended bool
}

// plainValues copies arguments as the values that they stand for now, since the caller may change them before they are sent.
// It reports false if some cannot wait, as a buffer that will be filled again cannot.
func plainValues(args []any) (_ []any, canWait bool) {
	plain := make([]any, len(args))
	for i, arg := range args {
		v, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if _, isBuffer := v.([]byte); isBuffer || err != nil {
			return args, false
		}
		plain[i] = v
	}
	return plain, true
}

// enqueue adds a statement whose result nobody waits for.
func (t *Tx) enqueue(query string, args []any) error {
	if t.ended {
		return t.fail(ErrEnded)
	}
	args, canWait := plainValues(args)
	t.queue = append(t.queue, &statement{query: query, args: args})
	for _, arg := range args {
		if text, ok := arg.(string); ok {
			t.bytes += len(text)
		}
	}
	if canWait && len(t.queue) < maxQueued && t.bytes < maxQueuedBytes {
		return nil
	}
	return t.Flush()
}

// enqueueAll adds statements that have semicolons between them, and no arguments.
func (t *Tx) enqueueAll(statements string) {
	for query := range strings.SplitSeq(statements, ";") {
		if query = strings.TrimSpace(query); query != "" {
			t.queue = append(t.queue, &statement{query: query})
		}
	}
}

// Ahead rehearses code that will probably run before the next write, so that its queries can share one round trip. In the
// rehearsal every statement returns an error without running, and each SELECT is queued. So it must change nothing but the
// database, and its results must be small. It is only a hint: a wrong one costs a little time, and changes no result.
// SQLite has no round trips, and skips it.
func (t *Tx) Ahead(rehearse func()) {
	if !t.Postgres() || t.failed != nil {
		return
	}
	t.failed = errRehearsal
	defer func() { t.failed = nil }()
	rehearse()
}

// EndAhead says that a read will probably need only what it has read ahead, so that its COMMIT can go in the same round trip.
// Any other statement then fails with [ErrEnded], and the read must be made again without this. A write ignores it.
func (t *Tx) EndAhead() {
	if t.Postgres() && t.reading {
		t.enqueueAll("COMMIT")
		t.ended = true
	}
}

// endedEarly reports whether the COMMIT of [Tx.EndAhead] has run, which leaves nothing to roll back.
func (t *Tx) endedEarly() bool {
	if !t.ended {
		return false
	}
	var idle bool
	err := t.conn.withDriver(func(conn *pgx.Conn) error {
		idle = !conn.IsClosed() && !conn.PgConn().IsBusy() && conn.PgConn().TxStatus() == 'I'
		return nil
	})
	return err == nil && idle
}

func (t *Tx) readAhead(query string, args []any) {
	args, canWait := plainValues(args)
	if !canWait || t.ended || mayWrite(query) || slices.ContainsFunc(t.ahead, func(s *statement) bool { return s.is(query, args) }) {
		return
	}
	s := &statement{query: query, args: args, ahead: true}
	s.scan = func(row values) error {
		s.rows = append(s.rows, row)
		return nil
	}
	t.queue, t.ahead = append(t.queue, s), append(t.ahead, s)
}

// forgetAhead drops what was read ahead, or was going to be, since it may no longer be true.
func (t *Tx) forgetAhead() {
	if len(t.ahead) > 0 {
		t.ahead = nil
		t.queue = slices.DeleteFunc(t.queue, func(s *statement) bool { return s.ahead })
	}
}

// queryPostgres gives scan the rows of a query, which may have been read ahead. It returns how many rows the query changed.
func (t *Tx) queryPostgres(scan func(values) error, query string, args []any) (int64, error) {
	args, plain := plainValues(args)
	i := -1
	if plain {
		t.noteUnlockedRead(query, args)
		i = slices.IndexFunc(t.ahead, func(s *statement) bool { return s.is(query, args) })
	}
	if i < 0 && t.ended {
		return 0, t.fail(ErrEnded)
	}
	if i < 0 {
		s := &statement{query: query, args: args, scan: scan}
		t.queue = append(t.queue, s)
		err := t.Flush()
		return s.changed, err
	}
	s := t.ahead[i]
	t.ahead = slices.Delete(t.ahead, i, i+1)
	if !s.sent && t.Flush() != nil {
		return 0, t.failed
	}
	for _, row := range s.rows {
		if err := scan(row); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// Flush sends what is queued, in one round trip. An error from the last statement's scan is returned, but does not fail the transaction.
func (t *Tx) Flush() error {
	if len(t.queue) == 0 || t.failed != nil {
		return t.failed
	}
	queue, first := t.queue, !t.begun
	t.queue, t.bytes, t.begun = nil, 0, true
	var scanErr error
	closed := true
	err := t.conn.withDriver(func(conn *pgx.Conn) error {
		results := conn.SendBatch(t.ctx, batchOf(queue))
		scanErr = t.readAll(conn, results, queue)
		err := results.Close()
		closed = conn.IsClosed()
		return err
	})
	if err != nil && closed {
		t.lost = first
		if postgresCode(err) == "" {
			err = fmt.Errorf("%w: %w", driver.ErrBadConn, err)
		}
	}
	return cmp.Or(t.fail(err), scanErr)
}

func batchOf(queue []*statement) *pgx.Batch {
	batch := &pgx.Batch{QueuedQueries: make([]*pgx.QueuedQuery, len(queue))}
	for i, s := range queue {
		batch.QueuedQueries[i], s.sent = &pgx.QueuedQuery{SQL: s.query, Arguments: s.args}, true
	}
	return batch
}

// readAll takes the statements' results, until a scan fails.
func (t *Tx) readAll(conn *pgx.Conn, results pgx.BatchResults, queue []*statement) error {
	for _, s := range queue {
		if err := s.read(conn, results); err != nil {
			if s.ahead {
				return t.fail(err) // its rows, and those of the queries after it, are incomplete
			}
			return err
		}
	}
	return nil
}

// read takes the statement's result. It returns only scan's errors: closing the results gives the database's.
func (s *statement) read(conn *pgx.Conn, results pgx.BatchResults) error {
	rows, _ := results.Query()
	defer rows.Close()
	for s.scan != nil && rows.Next() {
		row, err := decode(conn, rows.FieldDescriptions(), rows.RawValues())
		if err == nil {
			err = s.scan(row)
		}
		if err != nil {
			return err
		}
	}
	rows.Close()
	s.changed = rows.CommandTag().RowsAffected()
	return nil
}

func decode(conn *pgx.Conn, fields []pgconn.FieldDescription, raw [][]byte) (row values, err error) {
	row = make(values, len(raw))
	for i, f := range fields {
		switch kind, known := conn.TypeMap().TypeForOID(f.DataTypeOID); {
		case raw[i] == nil:
		case known:
			row[i], err = kind.Codec.DecodeDatabaseSQLValue(conn.TypeMap(), f.DataTypeOID, f.Format, raw[i])
		default:
			row[i] = string(raw[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}

// withDriver lends use the driver's connection, since database/sql cannot send several statements at once.
// Nothing else can use the connection meanwhile, which keeps pings out.
func (c *conn) withDriver(use func(*pgx.Conn) error) error {
	var err error // kept from Raw, which would close the connection for some errors
	rawErr := c.Raw(func(raw any) error {
		err = use(raw.(*stdlib.Conn).Conn())
		return nil
	})
	return cmp.Or(rawErr, err)
}

// begin opens a transaction. On PostgreSQL that waits for the first query.
func (t *Tx) begin(statements string) error {
	if !t.Postgres() {
		return t.conn.control(t.ctx, statements)
	}
	if t.conn.afterBegin != "" {
		return t.beginPooled(statements)
	}
	t.enqueueAll(statements)
	return nil
}

func (t *Tx) commit() error {
	if !t.Postgres() {
		return t.conn.control(t.ctx, "COMMIT")
	}
	t.forgetAhead()
	if !t.ended {
		t.enqueueAll("COMMIT")
	}
	return t.Flush()
}
