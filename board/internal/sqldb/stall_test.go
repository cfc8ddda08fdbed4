package sqldb_test

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"

	"docket/board/internal/sqldb"
)

const endless = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n`

func TestAbandonedReadsEndAndGiveTheirConnectionsBack(t *testing.T) {
	t.Parallel()
	db := open(t, newPath(t), notes)
	for _, read := range []func(context.Context, func(*sqldb.Tx) error) error{db.Read, db.ReadLong} {
		for range 50 { // more than there are connections
			ctx, leave := context.WithCancel(t.Context())
			err := read(ctx, func(tx *sqldb.Tx) error {
				// The first row comes at once, and the second never.
				return tx.Rows(func(sqldb.Row) error {
					go leave()
					return nil
				}, `SELECT 0 UNION ALL SELECT * FROM (`+endless+`)`)
			})
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("the read gave %v", err)
			}
		}
	}
	gives(t, db, `SELECT body FROM notes`, "first")
}

// holdLongReads returns once n long reads have a snapshot. Each makes one more query when they are released.
func holdLongReads(t *testing.T, db *sqldb.DB, n int) (release func() error) {
	var running sync.WaitGroup
	began, released, errs := make(chan struct{}), make(chan struct{}), make([]error, n)
	for i := range n {
		running.Go(func() {
			errs[i] = db.ReadLong(t.Context(), func(tx *sqldb.Tx) error {
				err := compare(tx, `SELECT body FROM notes`, "first")
				began <- struct{}{}
				<-released
				return errors.Join(err, compare(tx, `SELECT body FROM notes`, "first"))
			})
		})
		<-began
	}
	return func() error {
		close(released)
		running.Wait()
		return errors.Join(errs...)
	}
}

func TestLongReadsTakeTurnsAndLeaveOtherReadsTheirConnections(t *testing.T) {
	t.Parallel()
	db := open(t, newPath(t), notes)
	release := holdLongReads(t, db, 3)
	ctx, leave := context.WithCancel(t.Context())
	fourth := make(chan error)
	go func() { fourth <- db.ReadLong(ctx, func(*sqldb.Tx) error { return errors.New("it ran") }) }()

	var nested func(depth int) error
	nested = func(depth int) error {
		if depth == 0 {
			return nil
		}
		return db.Read(t.Context(), func(*sqldb.Tx) error { return nested(depth - 1) })
	}
	ok(t, nested(4))
	leave()
	if err := <-fourth; !errors.Is(err, context.Canceled) {
		t.Errorf("a fourth long read gave %v", err)
	}
	ok(t, release())
}

func TestTheLogShrinksOnceALongReadHasEnded(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	db := open(t, path, notes)
	trimmed := func() int64 {
		ok(t, db.TrimLog(t.Context()))
		log, err := os.Stat(path + "-wal")
		ok(t, err)
		return log.Size()
	}
	release := holdLongReads(t, db, 1)
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error { return tx.Exec(`INSERT INTO notes (body) VALUES (zeroblob(40000000))`) }))
	during := trimmed()
	ok(t, release())
	if after := trimmed(); during < 40e6 || after != 0 {
		t.Errorf("the log had %d bytes during the read, and %d after it", during, after)
	}
	gives(t, db, `SELECT length(body) FROM notes`, "5,40000000")
}

func TestALongReadIsEndedBeforeTheLogFillsTheDisk(t *testing.T) {
	t.Parallel()
	path := newPath(t)
	db := open(t, path, notes)
	release := holdLongReads(t, db, 1)
	ok(t, os.Truncate(path+"-wal", 1<<30+1)) // a sparse file, whose end SQLite never reads
	ok(t, db.TrimLog(t.Context()))
	if err := release(); !errors.Is(err, sqldb.ErrLogFull) {
		t.Errorf("the read gave %v", err)
	}
}
