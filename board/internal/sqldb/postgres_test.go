package sqldb_test

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"testing"
	"testing/fstest"

	"docket/board/boardtest"
	"docket/board/internal/sqldb"
)

func postgresSchema(upgrades ...string) fstest.MapFS {
	files := fstest.MapFS{"postgres/0.sql": {Data: []byte(`CREATE TABLE actors (name TEXT); CREATE TABLE schema_version AS SELECT 0 AS version`)}}
	for _, script := range upgrades {
		files["postgres/1"+script+".sql"] = &fstest.MapFile{Data: []byte(script)}
	}
	return files
}

func openPostgres(t *testing.T, address string, upgrades ...string) *sqldb.DB {
	t.Helper()
	db, err := sqldb.Open(t.Context(), address, postgresSchema(upgrades...))
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

func TestAbandonedReadsEndInPostgreSQLToo(t *testing.T) {
	t.Parallel()
	db := openPostgres(t, boardtest.Postgres(t))
	const sleep = `SELECT pg_sleep(600)`
	awaitSleepers := func(want int) {
		for got := -1; got != want; {
			ok(t, db.ReadLong(t.Context(), func(tx *sqldb.Tx) (err error) {
				got, err = sqldb.Value[int](tx, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`)
				return err
			}))
		}
	}
	const readers = 8
	ctx, leave := context.WithCancel(t.Context())
	ended := make(chan error)
	for range readers {
		go func() { ended <- db.Read(ctx, func(tx *sqldb.Tx) error { return compare(tx, sleep, "") }) }()
	}
	awaitSleepers(readers)
	leave()
	for range readers {
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("a read gave %v", err)
		}
	}
	gives(t, db, `SELECT version FROM schema_version`, "1")
	awaitSleepers(0)
}

// listen runs a node's [sqldb.DB.Listen], and returns once it has connected.
func listen(t *testing.T, db *sqldb.DB) (hints <-chan string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	heard, done := make(chan string, 10), make(chan struct{})
	go func() {
		defer close(done)
		db.Listen(ctx, func(payload string) { heard <- payload })
	}()
	<-heard
	return heard, func() {
		cancel()
		<-done
	}
}

func TestBehindPgBouncerANodeHearsHintsAndHoldsOffAnUpgradeUntilItStops(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"transaction", "session"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			address := boardtest.PgBouncer(t, boardtest.Postgres(t), "pool_mode = "+mode)
			db := openPostgres(t, address)
			hints, stop := listen(t, db)
			const upgrade = `ALTER TABLE actors ADD age INT`
			_, err := sqldb.Open(t.Context(), address, postgresSchema(upgrade))
			if err == nil {
				t.Fatal("it was upgraded under a running node")
			}
			contains(t, err.Error(), "stop every node")
			ok(t, db.Hint(t.Context(), "hello"))
			if got := <-hints; got != "hello" {
				t.Errorf("the node heard %q", got)
			}

			stop()
			gives(t, openPostgres(t, address, upgrade), `SELECT version FROM schema_version`, "2")
			// A command holds no lock between its transactions, and is stopped by the schema's version.
			err = db.Write(t.Context(), func(tx *sqldb.Tx) error { return tx.Exec(`INSERT INTO actors VALUES ('late')`) })
			if !errors.Is(err, sqldb.ErrSchemaChanged) {
				t.Errorf("a write by the earlier program gave %v", err)
			}
		})
	}
}

func TestBehindPgBouncerSettingsHoldInEachTransactionAndNothingIsLeftInTheSession(t *testing.T) {
	t.Parallel()
	// One session serves all, and starts with commits that are not durable.
	address := boardtest.PgBouncer(t, boardtest.Postgres(t), "pool_mode = transaction", "default_pool_size = 1", "ignore_startup_parameters = search_path")
	other, err := sql.Open("pgx", address+"&default_query_exec_mode=simple_protocol")
	ok(t, err)
	defer other.Close()
	_, err = other.Exec(`CREATE SCHEMA "it's;ours"; SET synchronous_commit = off`)
	ok(t, err)

	const state = `SELECT concat_ws(' ', current_schema(), current_setting('lock_timeout'), current_setting('synchronous_commit'),
		(SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory'))`
	db := openPostgres(t, address+"&search_path="+url.QueryEscape(`"it's;ours"`))
	ok(t, db.Write(t.Context(), func(tx *sqldb.Tx) error { return compare(tx, state, "it's;ours 10s on 0 2") }))
	var left string
	ok(t, other.QueryRow(state).Scan(&left))
	if left != "public 0 off 0 0" {
		t.Errorf("another program's session has %q", left)
	}
}

func TestStartUpSaysWhatToChangeInPgBouncer(t *testing.T) {
	t.Parallel()
	address := boardtest.PgBouncer(t, boardtest.Postgres(t), "pool_mode = statement")
	for more, advice := range map[string]string{
		"":                    "set pool_mode = transaction",
		"&search_path=docket": "add search_path to ignore_startup_parameters",
		"&work_mem=8MB":       "does not pass work_mem on",
	} {
		_, err := sqldb.Open(t.Context(), address+more, postgresSchema())
		if err == nil {
			t.Fatalf("it opened with %q", more)
		}
		contains(t, err.Error(), advice)
	}
}
