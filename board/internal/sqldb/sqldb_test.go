package sqldb_test

import (
	"context"
	"errors"
	"testing"

	"docket/board/internal/sqldb"
)

func addNote(tx *sqldb.Tx) error {
	return tx.Exec(`INSERT INTO notes (body) VALUES ('more')`)
}

func TestParametersBindByNumber(t *testing.T) {
	var w sqldb.Where
	sqldb.In(&w, "id", []int{1, 2})
	w.And("body = ? OR body = ?", "?$1", "first")
	ok(t, open(t, newPath(t), notes).Read(t.Context(), func(tx *sqldb.Tx) error {
		return errors.Join(compare(tx, `SELECT $2 || $1 || $2`, "bab", "a", "b"), compare(tx, `SELECT body FROM notes`+w.String(), "first", w.Args...))
	}))
}

func TestOnlyAWriteThatSucceedsChangesAnything(t *testing.T) {
	db, failure := open(t, newPath(t), notes), errors.New("refused")
	if err := db.Write(t.Context(), func(tx *sqldb.Tx) error { return errors.Join(addNote(tx), failure) }); !errors.Is(err, failure) {
		t.Errorf("got %v; want the failure", err)
	}
	if db.Read(t.Context(), addNote) == nil {
		t.Error("a read wrote")
	}
	func() {
		defer func() { _ = recover() }()
		_ = db.Write(t.Context(), func(tx *sqldb.Tx) error { panic(addNote(tx)) })
	}()
	ok(t, db.Write(t.Context(), addNote))
	gives(t, db, `SELECT body FROM notes`, "first,more")
}

func TestAReadKeepsItsSnapshotAndBlocksNoWriter(t *testing.T) {
	db := open(t, newPath(t), notes)
	ok(t, db.Read(t.Context(), func(tx *sqldb.Tx) error {
		const count = `SELECT count(*) FROM notes`
		return errors.Join(compare(tx, count, "1"), db.Write(t.Context(), addNote), compare(tx, count, "1"))
	}))
}

func TestAWriteThatHasBegunOutlivesItsCaller(t *testing.T) {
	db := open(t, newPath(t), notes)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	ok(t, db.Write(ctx, func(tx *sqldb.Tx) error {
		hangUp()
		return addNote(tx)
	}))
	if err := db.Write(ctx, addNote); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v; want no write to begin", err)
	}
	gives(t, db, `SELECT count(*) FROM notes`, "2")
}

func TestADollarSignIsAParameterOnlyBeforeADigit(t *testing.T) {
	ok(t, open(t, newPath(t), notes).Read(t.Context(), func(tx *sqldb.Tx) error {
		return compare(tx, `SELECT json_extract($2, '$.a') || json_extract($1, '$[0]') || '$'`, "xy$", `["y"]`, `{"a":"x"}`)
	}))
}

func TestWritesStopOnceAnotherProgramChangesTheSchema(t *testing.T) {
	path := newPath(t)
	db := open(t, path, notes)
	ok(t, db.Write(t.Context(), addNote))
	byAnotherProgram(t, path, `PRAGMA user_version = 2`)
	for range 2 {
		if err := db.Write(t.Context(), addNote); !errors.Is(err, sqldb.ErrSchemaChanged) {
			t.Errorf("got %v; want ErrSchemaChanged", err)
		}
	}
	gives(t, db, `SELECT body FROM notes`, "first,more")
}

func TestAnOpenDatabaseSeesWhatOthersWriteAndRestore(t *testing.T) {
	path, backup := newPath(t), newPath(t)
	db := open(t, path, notes)
	bothSee := func(want string) {
		t.Helper()
		gives(t, db, `SELECT body FROM notes`, want)
		ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error { return compare(tx, `SELECT body FROM notes`, want) }))
	}
	bothSee("first")
	ok(t, sqldb.Snapshot(t.Context(), path, backup))
	byAnotherProgram(t, path, `INSERT INTO notes (body) VALUES ('theirs')`)
	bothSee("first,theirs")
	asItIs := func(string) error { return nil }
	_, err := sqldb.Restore(t.Context(), backup, path, asItIs, asItIs)
	ok(t, err)
	bothSee("first")
}
