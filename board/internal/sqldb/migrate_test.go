package sqldb_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"docket/board/internal/sqldb"
)

func copiesOf(t *testing.T, path string, want int) []string {
	t.Helper()
	copies, err := filepath.Glob(path + ".*.bak")
	ok(t, err)
	if len(copies) != want {
		t.Fatalf("the copies are %v; want %d", copies, want)
	}
	return copies
}

func TestWhatIsNotOursToChangeIsRefusedUntouched(t *testing.T) {
	for name, c := range map[string]struct {
		write func(path string)
		says  string
	}{
		"newer":         {func(path string) { ok(t, open(t, path, notes, authors).Close()) }, "upgrade Docket"},
		"foreign":       {func(path string) { byAnotherProgram(t, path, notes) }, "another program"},
		"foreign empty": {func(path string) { byAnotherProgram(t, path, "PRAGMA application_id = 7") }, "another program"},
		"only numbered": {func(path string) { byAnotherProgram(t, path, "PRAGMA user_version = 1") }, "another program"},
		"no database":   {func(path string) { ok(t, os.WriteFile(path, bytes.Repeat([]byte("text "), 100), 0o600)) }, "not a database"},
	} {
		path := newPath(t)
		c.write(path)
		before, err := os.ReadFile(path)
		ok(t, err)
		t.Run(name, func(t *testing.T) {
			contains(t, refusal(t, path, notes), path, c.says)
			after, err := os.ReadFile(path)
			ok(t, err)
			files, err := os.ReadDir(filepath.Dir(path))
			ok(t, err)
			if !bytes.Equal(before, after) || len(files) != 1 {
				t.Errorf("the file changed, or has company: %v", files)
			}
		})
	}
}

func TestAnUpgradeFirstCopiesTheDatabaseAside(t *testing.T) {
	path := newPath(t)
	running := newPath(t)
	ok(t, open(t, running, notes).Write(t.Context(), addNote))
	// As a crash leaves them, with the rows only in the log.
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(running + suffix)
		ok(t, err)
		ok(t, os.WriteFile(path+suffix, content, 0o600))
	}
	copiesOf(t, path, 0)
	gives(t, open(t, path, notes, authors), `SELECT body FROM notes`, "first!,more!")
	gives(t, open(t, copiesOf(t, path, 1)[0], notes), `SELECT body FROM notes`, "first,more")
}

func TestAMigrationThatFailsPartwayLeavesTheOldDataWhole(t *testing.T) {
	path := newPath(t)
	ok(t, open(t, path, notes).Close())
	message := refusal(t, path, notes, authors, `DELETE FROM notes; SELECT nothing FROM nowhere;`)
	backup := copiesOf(t, path, 1)[0]
	contains(t, message, "0003.sql", "unchanged", backup)
	for _, file := range []string{path, backup} {
		db := open(t, file, notes)
		gives(t, db, `SELECT body FROM notes`, "first")
		gives(t, db, `SELECT name FROM pragma_table_info('notes')`, "id,body,parent")
	}
}

func TestProgramsThatStartTogetherMigrateOnce(t *testing.T) {
	path := newPath(t)
	for _, scripts := range [][]string{{notes}, {notes, authors}} {
		var programs sync.WaitGroup
		for range 8 {
			programs.Go(func() {
				db, err := sqldb.Open(t.Context(), path, schema(scripts...))
				if err == nil {
					err = db.Close()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		programs.Wait()
	}
	gives(t, open(t, path, notes, authors), `SELECT body FROM notes`, "first!")
	copiesOf(t, path, 1)
}
