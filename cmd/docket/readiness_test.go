package main

import (
	"database/sql"
	"net/http"
	"strings"
	"testing"

	"docket/board/boardtest"
)

func TestAServerThatCanReadAndNotWriteIsNotReady(t *testing.T) {
	for _, c := range []struct{ name, driver, fault, mend, says string }{
		{"a held writer", "sqlite3", `BEGIN IMMEDIATE`, `ROLLBACK`, "takes no writes"},
		{"an upgraded schema", "pgx", `UPDATE schema_version SET version = version + 1`, `UPDATE schema_version SET version = version - 1`, "Another version of Docket"},
		{
			"a read-only database", "pgx", `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$;` + disconnectOthers,
			`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I RESET ALL', current_database()); END $$;` + disconnectOthers, "takes no writes",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			address := h.db()
			if c.driver == "pgx" {
				address = boardtest.Postgres(t)
			}
			o := operate(h.on(address).withTeam())
			db := must(sql.Open(c.driver, address))
			defer db.Close()
			conn := must(db.Conn(t.Context()))
			defer conn.Close()
			// The first statement of a fault must be committed before the server connects again.
			run := func(statements string) {
				for statement := range strings.SplitAfterSeq(statements, "$$;") {
					must(conn.ExecContext(t.Context(), statement))
				}
			}
			run(c.fault)
			o.until("it is not ready", func() bool { return strings.Contains(o.fetch("GET", o.server.url+"/readyz"), c.says) })
			wantIn(t, o.fetch("GET", o.server.url+"/readyz"), "503")
			wantIn(t, o.fetch("GET", o.server.url+"/healthz"), "200")
			run(c.mend)
			o.until("it is ready again", func() bool { return status(t, "GET", o.server.url+"/readyz", "") == http.StatusOK })
		})
	}
}

const disconnectOthers = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`
