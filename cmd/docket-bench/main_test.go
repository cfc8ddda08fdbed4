package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Backlog.md takes part if it is on the PATH.
func TestEveryRowHasAFigure(t *testing.T) {
	t.Setenv("DOCKET_MCP_TASKS", "false") // the caller's settings must not reach the server
	data := t.TempDir()
	docket, err := buildDocket(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var out, progress strings.Builder
	err = run(t.Context(), append(strings.Fields(`--small 50 --medium 50 --large 200 --duration 100ms --postgres-duration 100ms --rounds 1 --clients 2
		--samples 2 --peer-samples 1 --waits 5 --handles 20 --browsers 4 --hidden 1 --answers 3 --pace 10ms --runs 2 --log-megabytes 10 --steps 20 --batches 1 --stall-percent 1`),
		"--data", data, "--docket", string(docket), "--against", string(docket)), &out, &progress)
	if err != nil {
		t.Fatalf("%v\n%s", err, &progress)
	}
	printed := map[string]string{}
	for text := range strings.SplitSeq(out.String(), "\n\n") {
		name, _, _ := strings.Cut(text, ":")
		printed[name] = text
	}
	const (
		number  = ` +[\d,.]+`
		time    = number + ` ms`
		verdict = `.* (met|MISSED)`
		memory  = `(` + number + ` MB` + verdict + `| +not reported.*)`
		rate    = number + `(` + number + ` µs| +not reported)`
		paired  = time + `(` + time + number + verdict + `|.* skipped)`
		scaled  = time + time + number + verdict
	)
	var onPostgres []string
	if !strings.HasPrefix(printed["postgres"], "postgres: skipped") || os.Getenv("CI") == "true" {
		const cpu, trips = `(` + time + time + `| +not reported +not reported)`, `( +-){3} +[1-9]\d*`
		onPostgres = []string{
			"PostgreSQL, one project" + number + cpu + " +-" + number + verdict, "3 nodes, 8 projects" + number + cpu + " +-" + number + verdict,
			`docket\S*, 1 ms added, one project` + number + cpu + " +-" + number + ` \(.*`,
			`docket\S*, get_task` + trips + " +-", `docket\S*, all four` + trips + number + verdict,
		}
	}
	for part, rows := range map[string][]string{
		"postgres": onPostgres,
		"mixed":    {`docket\S*` + rate + number + " +- +-", `docket\S*` + rate + number + number + ` \(.*`},
		"rates":    {"get_task" + rate + " +-", "tasks/get" + rate + " +-", "create_task" + rate + number, "add_comment" + rate + number},
		"peer":     {"get" + paired, "list of 50" + paired, "search, rare word" + paired, "update" + paired, "create" + paired},
		"sizes": {
			"get" + scaled, "list of 50" + scaled, "search, rare word" + scaled, "search, common word" + scaled, "board page" + scaled,
			"inbox page" + scaled, "overview page" + scaled, "get_board with since" + scaled,
			"board page, in rows" + scaled, "list, common label" + scaled, "get_board with an old since" + scaled,
			"update" + scaled, "create" + scaled, "claim the next task" + scaled,
		},
		"waits": {"from answer to return, p50" + time, "from answer to return, p99" + time + verdict, "peak resident memory" + memory},
		"logs": {
			"from line to page, slowest" + time + verdict, "other calls, p99" + time + verdict,
			"worker's memory, with a log of 10 MB" + memory, "server's memory, with a log of 10 MB" + memory,
		},
		"batch": {"from created to ended" + scaled, "other writes, slowest" + time + time + verdict},
		"idle":  {"from start to /healthz, median of 1" + time + verdict, "resident memory after 100ms" + memory},
	} {
		for _, row := range rows {
			if !regexp.MustCompile(`(?m)^  ` + row + `$`).MatchString(printed[part]) {
				t.Errorf("%s has no row like %q:\n%s", part, row, printed[part])
			}
		}
	}

	left, err := os.ReadDir(data)
	if err != nil || len(left) != 2 || left[0].Name() != "tasks-200.db" || left[1].Name() != "tasks-50.db" {
		t.Errorf("--data should keep the seeded databases and nothing else, but has %v (%v)", left, err)
	}
}

func TestSeededDatabasesAreUsedAgain(t *testing.T) {
	args := append(strings.Fields("--seed-only --small 25 --medium 25 --large 25 --data"), filepath.Join(t.TempDir(), "new"))
	for _, seeds := range []int{1, 0} {
		var progress strings.Builder
		if err := run(t.Context(), args, io.Discard, &progress); err != nil || strings.Count(progress.String(), "seeded") != seeds {
			t.Fatalf("wanted %d seedings, and got %q (%v)", seeds, &progress, err)
		}
	}
}

func TestADatabaseInUseIsNotCopied(t *testing.T) {
	b := bench{options: options{Data: t.TempDir()}, partDir: t.TempDir()}
	for _, name := range []string{"tasks-25.db", "tasks-25.db-wal"} {
		if err := os.WriteFile(filepath.Join(b.Data, name), []byte("pages"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := b.copyOf(t.Context(), 25); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("got %v", err)
	}
}

func TestFlagsThatCannotWorkAreRefused(t *testing.T) {
	for _, args := range []string{"--only=speed", "--large=3", "--rounds=0", "--waits=-1", "--hidden=201", "--duration=0s", "--seed-only", "--against=missing"} {
		name, _, _ := strings.Cut(args, "=")
		if err := run(t.Context(), []string{args}, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", args, err)
		}
	}
}
