package sqldb_test

import (
	"cmp"
	"context"
	"errors"
	"testing"

	"docket/board/boardtest"
	"docket/board/internal/sqldb"
)

func TestQueuedStatementsAndReadingAheadChangeNoResult(t *testing.T) {
	t.Parallel()
	db := openPostgres(t, boardtest.Postgres(t), `CREATE TABLE projects (id BIGINT PRIMARY KEY, key TEXT UNIQUE, data BYTEA, n INT CHECK (n >= 0));
		INSERT INTO projects VALUES (1, 'A', NULL, 0), (2, 'B', NULL, 0)`)
	const count = `SELECT n FROM projects WHERE id = 1`
	write := func(fn func(*sqldb.Tx) error) (runs int, err error) {
		err = db.Write(t.Context(), func(tx *sqldb.Tx) error {
			runs++
			if err := tx.Lock(1); err != nil {
				return err
			}
			return fn(tx)
		})
		return runs, err
	}

	// A queued statement's failure comes out, whatever the write does next, and nothing is committed.
	for _, next := range []func(*sqldb.Tx) error{
		func(*sqldb.Tx) error { return nil },
		func(*sqldb.Tx) error { return errors.New("a later refusal") },
		func(tx *sqldb.Tx) error { _ = compare(tx, count, ""); return nil },
	} {
		_, err := write(func(tx *sqldb.Tx) error {
			return cmp.Or(tx.Exec(`UPDATE projects SET n = 5`), tx.Exec(`UPDATE projects SET n = -1`), next(tx))
		})
		if err == nil {
			t.Fatal("the write succeeded")
		}
		contains(t, err.Error(), "check constraint")
		gives(t, db, count, "0")
	}

	// A unique conflict that shows only at the commit is tried again alone. The first run only takes the lock.
	keys := []string{"B", "C"}
	runs, err := write(func(tx *sqldb.Tx) error {
		key := keys[0]
		keys = keys[1:]
		return tx.Exec(`UPDATE projects SET key = $1 WHERE id = 1`, key)
	})
	if runs != 3 || err != nil {
		t.Errorf("%d runs gave %v", runs, err)
	}
	gives(t, db, `SELECT key FROM projects ORDER BY id`, "C,B")

	// A rehearsal writes nothing, a write drops what was read ahead, and arguments count as they were when they were given.
	_, err = write(func(tx *sqldb.Tx) error {
		tx.Ahead(func() { _ = cmp.Or(tx.Exec(`UPDATE projects SET n = 100`), compare(tx, count, "")) })
		n, data := 1, []byte("old")
		err := cmp.Or(compare(tx, `SELECT 1`, "1"), tx.Exec(`UPDATE projects SET n = n + $1`, &n))
		n = 2
		err = cmp.Or(err, tx.Exec(`UPDATE projects SET data = $1`, data))
		copy(data, "new")
		return cmp.Or(err, compare(tx, count, "1"), compare(tx, `SELECT data FROM projects`, "old,old"))
	})
	ok(t, err)

	// What a write read before it had its lock is read afresh under it.
	var seen []int
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
		tx.Ahead(func() { _ = compare(tx, `SELECT max(n) FROM projects`, "") })
		n, err := sqldb.Value[int](tx, count)
		if seen = append(seen, n); len(seen) == 1 {
			_, err = write(func(other *sqldb.Tx) error { return other.Exec(`UPDATE projects SET n = 7 WHERE id = 1`) })
		}
		if err := cmp.Or(err, tx.Lock(1)); err != nil {
			return err
		}
		return compare(tx, `SELECT max(n) FROM projects`, "7")
	}))
	if len(seen) != 2 || seen[0] != 1 || seen[1] != 7 {
		t.Errorf("the write saw %v", seen)
	}

	// A read that has ended ahead cannot go on outside its snapshot.
	err = db.Read(t.Context(), func(tx *sqldb.Tx) error {
		tx.Ahead(func() { _ = compare(tx, count, "") })
		tx.EndAhead()
		return cmp.Or(compare(tx, count, "7"), compare(tx, `SELECT 1`, "1"))
	})
	if !errors.Is(err, sqldb.ErrEnded) {
		t.Errorf("the read gave %v", err)
	}
	gives(t, db, count, "7")
}

const oneProject = `CREATE TABLE projects (id BIGINT PRIMARY KEY, n INT); INSERT INTO projects VALUES (1, 0)`

func TestHintsInTheWrongPlaceLoseNoLockAndCommitNothing(t *testing.T) {
	t.Parallel()
	db := openPostgres(t, boardtest.Postgres(t), oneProject+`, (2, 0)`)
	const sum, change = `SELECT sum(n) FROM projects`, `UPDATE projects SET n = n + 1 WHERE id = 1`

	// Neither a read nor a write can change anything after an early end.
	refused := errors.New("refused")
	for want, run := range map[error]func(context.Context, func(*sqldb.Tx) error) error{sqldb.ErrEnded: db.Read, refused: db.Write} {
		err := run(t.Context(), func(tx *sqldb.Tx) error {
			tx.EndAhead()
			return cmp.Or(tx.ExecLoose(change), tx.Flush(), refused)
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v; want %v", err, want)
		}
		gives(t, db, sum, "0")
	}

	// What was to be read ahead of an early lock is read after it. A row that is locked has an xmax.
	const locked = `SELECT id FROM projects WHERE xmax = CAST(pg_current_xact_id_if_assigned() AS xid)`
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
		tx.Ahead(func() { _ = compare(tx, locked, "") })
		tx.LockSoon(`$1`, 1)
		tx.LockSoon(`$1`, 2)
		return compare(tx, locked, "1")
	}))

	// A write that then needs another project does not hold both, but runs alone.
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
		tx.LockSoon(`$1`, 1)
		return cmp.Or(tx.Lock(2), compare(tx, locked, ""))
	}))
}

func TestAWriteThatIsBusyForLongerThanAFrozenNodeMayBeIsCommitted(t *testing.T) {
	t.Parallel()
	db := openPostgres(t, boardtest.Postgres(t), oneProject)
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
		if err := cmp.Or(tx.Lock(1), tx.Exec(`UPDATE projects SET n = 1`), tx.Flush()); err != nil {
			return err
		}
		// The limit is on PostgreSQL's clock, which a test cannot move.
		gives(t, db, `SELECT pg_sleep(6)`, "")
		return tx.Exec(`UPDATE projects SET n = n + 1`)
	}))
	gives(t, db, `SELECT n FROM projects`, "2")
}
