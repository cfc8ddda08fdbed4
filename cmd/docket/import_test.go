package main

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
)

// busySheet has a 40-word description on every row. Nine rows in ten have a parent, and one a blocker.
func busySheet(rows int) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	words := func(n int) string {
		all := make([]string, n)
		for i := range all {
			all[i] = strconv.FormatUint(uint64(random.IntN(5000))*2654435761, 36)
		}
		return strings.Join(all, " ")
	}
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	_ = w.Write([]string{"ID", "Title", "Description", "Status", "Priority", "Assignee", "Labels", "Due", "Parent", "Blocked by", "Estimate"})
	for i := range rows {
		var parent, blocker string
		if i%10 > 0 {
			parent = fmt.Sprint(i - i%10 + 1)
		}
		if i%10 == 5 {
			blocker = fmt.Sprint(i)
		}
		_ = w.Write([]string{
			fmt.Sprint(i + 1), words(6), words(40), []string{"To do", "Doing", "Done"}[i/10%3], []string{"High", "Low"}[i%2], fmt.Sprint("Person ", i%20),
			fmt.Sprintf("area-%d, team-%d", i%30, i%7), "2026-03-14", parent, blocker, fmt.Sprint(i % 8),
		})
	}
	w.Flush()
	return text.Bytes()
}

func (h *home) write(name, content string) string {
	must(0, os.WriteFile(filepath.Join(h.dir, name), []byte(content), 0o600))
	return name
}

func (h *home) db() string { return filepath.Join(h.dir, "docket", "docket.db") }

func (h *home) imports(args ...string) (r board.ImportReport) {
	h.t.Helper()
	must(0, json.Unmarshal([]byte(h.run(append([]string{"import", "--json"}, args...)...)), &r))
	return r
}

func TestASpreadsheetGoesInAndComesOutAgain(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	file := h.write("plan.csv", "Task;Status;Owner;Due\r\nCaf\xe9;Next;Annie;01/02/2027\r\n=1+1;Done;;\r\n")
	args := []string{"import", file, "--project", "web"}
	h.refuses("--encoding", args...)
	args = append(args, "--encoding", "windows-1252")
	h.refuses("--dates day-first", args...)
	args = append(args, "--dates", "day-first", "--column", "Next=Ready", "--person", "Annie=ana@example.com")
	if out := h.run(append(args, "--dry-run")...); !strings.Contains(out, "Would add to WEB") || !strings.Contains(out, "-> ana@example.com") {
		t.Errorf("the dry run says %s", out)
	}
	if first, again := h.imports(args[1:]...), h.imports(args[1:]...); first.Tasks != 2 || again.Tasks != 0 || again.Warnings == nil {
		t.Errorf("the reports are %+v and %+v", first, again)
	}
	sheet := h.run("export", "--project", "WEB", "--format", "csv")
	for _, want := range []string{"\ufeff", "Café", "Ready", "2027-02-01", "'=1+1"} {
		if !strings.Contains(sheet, want) {
			t.Errorf("the CSV lacks %q: %s", want, sheet)
		}
	}
	h.imports(h.write("back.csv", sheet), "--project", "BACK")
	if own := h.imports("back.csv", "--project", "WEB"); own.Tasks != 0 {
		t.Errorf("a project's own CSV adds %d tasks to it", own.Tasks)
	}
	if back := h.run("export", "--project", "BACK"); !strings.Contains(back, `"title":"=1+1"`) {
		t.Errorf("the CSV came back as %s", back)
	}

	whole := h.run("export", "--project", "WEB")
	h.imports(h.write("web.json", whole), "--project", "WEB", "--db", "other.db")
	if again := h.run("export", "--db", "other.db"); again != whole {
		t.Errorf("exported\n%s\nand then\n%s", whole, again)
	}
	h.refuses("several projects", "import", h.write("all.json", h.run("export")), "--project", "X")
}

func TestAWrongFileOrAMissingDatabaseMakesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.refuses("cannot read nothing.csv", "import", "nothing.csv", "--project", "WEB")
	h.refuses("cut off", "import", h.write("cut.json", `{"format":"docket","version":1,"projects":[{"key":"W`), "--project", "WEB")
	h.imports(h.write("one.csv", "Title\nOne\n"), "--project", "WEB", "--dry-run")
	h.refuses("no database", "export")
	h.refuses("no database", "check")
	h.refuses("no database", "backup", "copy.db")
	if _, err := os.Stat(h.db()); err == nil {
		t.Error("a database was made")
	}
}

func TestAKillMidwayThroughAnImportLeavesTheDatabaseAsItWas(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	h.imports(h.write("small.csv", string(busySheet(20))), "--project", "WEB")
	before := h.run("export")
	importing := h.command("import", h.write("big.csv", string(busySheet(30_000))), "--project", "BIG")
	log := new(output)
	importing.Stderr = log
	must(0, importing.Start())
	log.await(t, "Importing 30000 tasks")
	must(0, importing.Process.Kill())
	if importing.Wait() == nil {
		t.Fatal("the import ended before it was killed")
	}
	if after := h.run("export"); after != before || h.run("check") != "ok\n" {
		t.Errorf("the database now holds %.2000s", after)
	}
}

// The test holds the lock that an import would, for as long as it takes a write to give up.
func TestBesideALongWriteReadsGoOnAndWritesAreToldWhy(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	server := h.serve()
	claude := connect(t, server.url+"/mcp", h.token("claude"))
	key := claude.call("create_task", object{"title": "Before"}).Task.Key
	newcomer := h.token("newcomer")

	db := must(sql.Open("sqlite3", h.db()+"?_txlock=immediate&_busy_timeout=10000"))
	defer db.Close()
	long := must(db.BeginTx(t.Context(), nil))
	if got := connect(t, server.url+"/mcp", newcomer).call("get_task", object{"task": key}).Task.Key; got != key || h.run("check") != "ok\n" {
		t.Errorf("read %q", got)
	}
	var writers sync.WaitGroup
	writers.Go(func() { h.refuses("busy with a long write", "project", "add", "NEW", "--name", "New") })
	refused := must(claude.CallTool(t.Context(), &mcp.CallToolParams{Name: "create_task", Arguments: object{"title": "During"}}))
	if text := refused.Content[0].(*mcp.TextContent).Text; !strings.HasPrefix(text, "unavailable: The database is busy") {
		t.Errorf("the server says %s", text)
	}
	writers.Wait()
	must(0, long.Rollback())
	if got := claude.call("create_task", object{"title": "After"}).Task.Key; got != "WEB-2" {
		t.Errorf("the next task is %q", got)
	}
}
