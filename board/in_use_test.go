package board_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"docket/board"
	"docket/board/boardtest"
)

func byAnotherProgram(t *testing.T, driver, path, statements string) {
	t.Helper()
	db := try(sql.Open(driver, path)).must(t)
	defer db.Close()
	try(db.ExecContext(ctx, statements)).must(t)
}

// upgradeWaitsFor checks that a database is upgraded only once a server has stopped.
func upgradeWaitsFor(t *testing.T, path string, stop func() error) {
	t.Helper()
	b, err := board.Open(ctx, board.Options{Path: path})
	if err == nil {
		ok(t, b.Close())
	}
	contains(t, fmt.Sprint(err), "must be upgraded", "stop")
	ok(t, stop())
	ok(t, try(board.Open(ctx, board.Options{Path: path})).must(t).Close())
}

// The first release announces itself in no way, so these tests connect as it does.
func TestAFileThatTheFirstReleaseHasOpenIsNotUpgraded(t *testing.T) {
	readsTheFile(t)
	t.Parallel()
	path := unpackFixture(t, 12)
	server := try(sql.Open("sqlite3", path)).must(t)
	try(server.ExecContext(ctx, `PRAGMA journal_mode = WAL; SELECT * FROM projects`)).must(t)
	upgradeWaitsFor(t, path, func() error {
		var version int
		ok(t, server.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version))
		equal(t, version, 12)
		same(t, try(filepath.Glob(path+".*.bak")).must(t))
		return server.Close()
	})
}

func TestPostgreSQLIsNotUpgradedUnderAnEarlierNode(t *testing.T) {
	readsTheFile(t)
	for name, start := range map[string]func(t *testing.T, address string) (stop func() error){
		"of the first release": func(t *testing.T, address string) func() error {
			ok(t, openAt(t, address, "postgres", 2).Close())
			node := try(sql.Open("pgx", address)).must(t)
			try(node.ExecContext(ctx, `SET application_name = 'renamed'`)).must(t)
			try(node.ExecContext(ctx, `LISTEN docket`)).must(t)
			return node.Close
		},
		"of a later one": func(t *testing.T, address string) func() error { return openAt(t, address, "postgres", 2).Close },
	} {
		t.Run(name, func(t *testing.T) {
			address := boardtest.Postgres(t)
			t.Parallel()
			upgradeWaitsFor(t, address, start(t, address))
		})
	}
}

func TestARestoreDoesNotUpgradeAFileUnderItsServer(t *testing.T) {
	readsTheFile(t)
	t.Parallel()
	path, backup := unpackFixture(t, 12), unpackFixture(t, 12)
	server := try(sql.Open("sqlite3", path)).must(t)
	try(server.ExecContext(ctx, `PRAGMA journal_mode = WAL; SELECT * FROM projects`)).must(t)
	_, err := board.Backup{Database: path, File: backup, Force: true}.Restore(ctx)
	contains(t, fmt.Sprint(err), "stop")
	ok(t, server.Close())
	try(os.Stat(try(board.Backup{Database: path, File: backup, Force: true}.Restore(ctx)).must(t))).must(t)
}

func TestAServerWhoseSchemaChangesStopsWritingAndSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.add()
	change := `PRAGMA user_version = 99`
	if boardtest.OnPostgres() {
		change = `UPDATE schema_version SET version = 99`
	}
	try(w.file().ExecContext(ctx, change)).must(t)
	for range 2 {
		try(w.CreateTask(ctx, w.ana, board.NewTask{Project: "WEB", Title: "Too late"})).refused(t, board.Unavailable, "Another version of Docket")
	}
	equal(t, w.rows("tasks"), 1)
}
