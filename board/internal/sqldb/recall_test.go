package sqldb_test

import (
	"testing"

	"docket/board/internal/sqldb"
)

func TestWhatIsRecalledIsNeverStale(t *testing.T) {
	path := newPath(t)
	db, loads := open(t, path, notes), 0
	count := func(tx *sqldb.Tx, want int) error {
		t.Helper()
		got, err := sqldb.Recall(tx, "notes", func() (int, error) {
			loads++
			return sqldb.Value[int](tx, `SELECT count(*) FROM notes`)
		})
		if got != want {
			t.Errorf("it counts %d notes; want %d", got, want)
		}
		return err
	}
	reads := func(want int) {
		t.Helper()
		ok(t, db.Read(t.Context(), func(tx *sqldb.Tx) error { return count(tx, want) }))
	}
	reads(1)
	if reads(1); loads != 1 {
		t.Errorf("it loaded %d times; want once", loads)
	}
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error {
		ok(t, count(tx, 1))
		ok(t, addNote(tx))
		reads(1)
		return count(tx, 2)
	}))
	reads(2)
	byAnotherProgram(t, path, `INSERT INTO notes (body) VALUES ('theirs')`)
	reads(3)

	// What is loaded after a write that its snapshot does not see must not be kept past it.
	ok(t, db.Write(t.Context(), addNote))
	ok(t, db.Read(t.Context(), func(tx *sqldb.Tx) error {
		ok(t, db.Write(t.Context(), addNote))
		return count(tx, 4)
	}))
	reads(5)

	backup := newPath(t)
	ok(t, sqldb.Snapshot(t.Context(), path, backup))
	ok(t, db.Write(t.Context(), addNote))
	reads(6)
	_, err := sqldb.Restore(t.Context(), backup, path, func(string) error { return nil })
	ok(t, err)
	reads(5)
}
