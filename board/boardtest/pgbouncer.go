package boardtest

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// PgBouncer starts one in front of a database until the test ends, and returns the address through it.
// settings are lines of pgbouncer.ini. Without the program the test is skipped, or in CI fails.
func PgBouncer(t testing.TB, address string, settings ...string) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("boardtest: %v", err)
		}
	}
	onPath, _ := exec.LookPath("pgbouncer")
	program, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/pgbouncer"))
	if err != nil {
		missing(t, "this test needs pgbouncer")
	}
	target, err := pgconn.ParseConfig(address)
	check(err)
	dir, err := os.MkdirTemp("", "docket-pgbouncer") //nolint:usetesting // another user could not reach t.TempDir
	check(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })

	database := fmt.Sprintf("docket = host=%s port=%d dbname=%s user=%s", target.Host, target.Port, target.Database, target.User)
	if target.Password != "" {
		database += " password='" + strings.ReplaceAll(target.Password, "'", "''") + "'"
	}
	lines := append([]string{"[databases]", database, "[pgbouncer]", "unix_socket_dir = " + dir, "listen_port = 6432", "auth_type = any"}, settings...)
	if os.Geteuid() == 0 { // it will not run as root
		lines = append(lines, "user = postgres")
		check(exec.Command("chown", "postgres", dir).Run())
	}
	file := filepath.Join(dir, "pgbouncer.ini")
	check(os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600))

	server := exec.Command(program, file)
	log, err := server.StderrPipe()
	check(err)
	check(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	var said string
	for lines := bufio.NewScanner(log); !strings.Contains(said, "process up"); said += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("boardtest: pgbouncer did not start:\n%s", said)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return "postgres://docket@/docket?port=6432&host=" + url.QueryEscape(dir)
}
