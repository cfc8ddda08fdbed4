package boardtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver

	"docket/board"
)

const (
	// serverVariable holds the address of a PostgreSQL server on which tests may make and drop databases.
	serverVariable = "DOCKET_TEST_POSTGRES"
	// againVariable makes [New] use PostgreSQL. [AgainOnPostgres] sets it.
	againVariable = "DOCKET_TEST_AGAIN"
)

// OnPostgres reports whether [New] opens its boards on PostgreSQL.
func OnPostgres() bool { return os.Getenv(againVariable) != "" }

// OnlyOnSQLite skips a test in the run on PostgreSQL.
func OnlyOnSQLite(t testing.TB, because string) {
	t.Helper()
	if OnPostgres() {
		t.Skip("not run on PostgreSQL, because " + because)
	}
}

func server(t testing.TB) string {
	t.Helper()
	address := os.Getenv(serverVariable)
	if address == "" {
		missing(t, "this test needs "+serverVariable+" set to the address of a PostgreSQL server")
	}
	return address
}

// missing skips a test, or in CI fails it.
func missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Postgres makes an empty database that lasts until the test ends, and returns its address.
// Without a server the test is skipped, or in CI fails.
func Postgres(t testing.TB) string {
	t.Helper()
	return cloneOf(t, "template0")
}

func cloneOf(t testing.TB, template string) string {
	t.Helper()
	name := "docket_test_" + strings.ToLower(rand.Text())
	address, err := addressOf(server(t), name)
	if err != nil {
		t.Fatal(err)
	}
	run := func(statement string) {
		db, err := sql.Open("pgx", server(t))
		if err == nil {
			defer db.Close()
			_, err = db.ExecContext(context.WithoutCancel(t.Context()), statement)
		}
		if err != nil {
			t.Fatalf("boardtest: %v", err)
		}
	}
	run(`CREATE DATABASE ` + name + ` ENCODING 'UTF8' TEMPLATE ` + template)
	t.Cleanup(func() { run(`DROP DATABASE ` + name + ` WITH (FORCE)`) })
	return address
}

func addressOf(server, database string) (string, error) {
	address, err := url.Parse(server)
	if err != nil {
		return "", err
	}
	address.Path = "/" + database
	return address.String(), nil
}

func newPath(t testing.TB) string {
	if OnPostgres() {
		return cloneOf(t, migratedTemplate(t))
	}
	return filepath.Join(t.TempDir(), "docket.db")
}

// AgainOnPostgres runs all of the package's other tests once more, in a process that has these flags and whose boards are on PostgreSQL.
func AgainOnPostgres(t *testing.T, flags ...string) {
	t.Helper()
	if OnPostgres() {
		t.Skip("this is that run")
	}
	server(t)
	t.Parallel()
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.timeout="+flag.Lookup("test.timeout").Value.String())
	again.Args = append(again.Args, flags...)
	again.Env = append(os.Environ(), againVariable+"=yes")
	if out, err := again.CombinedOutput(); err != nil {
		t.Errorf("with %s=yes: %v\n%s", againVariable, err, out)
	}
}

// Raw opens a second connection to the board's database, so that a test can see what is really stored. The caller closes it.
func (b *Board) Raw() *sql.DB {
	b.t.Helper()
	driver := "sqlite3"
	if board.IsPostgres(b.Path) {
		driver = "pgx"
	}
	db, err := sql.Open(driver, b.Path)
	b.check(err)
	db.SetMaxOpenConns(1)
	return db
}
