package sqldb_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mattn/go-sqlite3"

	"docket/board/internal/sqldb"
)

func TestSQLiteHasTheFixForWALCorruption(t *testing.T) {
	if version, number, _ := sqlite3.Version(); number < 3_051_003 {
		t.Errorf("SQLite is %s; want 3.51.3 or later", version)
	}
}

func TestEveryConnectionIsDurableAndChecksReferences(t *testing.T) {
	db := open(t, newPath(t), notes)
	settings := func(tx *sqldb.Tx) error {
		// A connection learns the file's journal mode when it reads a table.
		return errors.Join(compare(tx, "SELECT body FROM notes", "first"), compare(tx, "PRAGMA journal_mode", "wal"), compare(tx, "PRAGMA synchronous", "2"),
			compare(tx, "PRAGMA foreign_keys", "1"), compare(tx, "PRAGMA busy_timeout", "10000"),
			compare(tx, "PRAGMA fullfsync", "1"), compare(tx, "PRAGMA checkpoint_fullfsync", "1"))
	}
	ok(t, db.Read(t.Context(), settings))
	ok(t, db.Write(t.Context(), settings))
	if db.Write(t.Context(), func(tx *sqldb.Tx) error { return tx.Exec(`INSERT INTO notes (parent) VALUES (99)`) }) == nil {
		t.Error("a row that refers to nothing was stored")
	}
}

func TestANewFileIsPrivateAndHasTheNameThatWasGiven(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither these permissions nor these names")
	}
	path := filepath.Join(t.TempDir(), "new folder", "a?mode=memory#100%.db")
	open(t, path, notes)
	for _, file := range []string{path, path + "-wal"} {
		info, err := os.Stat(file)
		ok(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has the mode %s", file, info.Mode())
		}
	}
}

func TestAPathThatCannotBeUsedSaysWhatToDo(t *testing.T) {
	file := newPath(t)
	ok(t, os.WriteFile(file, nil, 0o600))
	for _, path := range []string{filepath.Dir(file), filepath.Join(file, "docket.db")} {
		contains(t, refusal(t, path, notes), path, "--db")
	}
}
