package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestABackupUnderWriteLoadRestoresWholeAndPassesTheCheck(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	h.imports(h.write("start.csv", string(busySheet(2000))), "--project", "OLD")
	server := h.serve("--rate-limit", "0")
	var writers sync.WaitGroup
	var stop atomic.Bool
	var made atomic.Int64
	busy := make(chan bool, 1)
	for i := range 4 {
		bot := connect(t, server.url+"/mcp/projects/WEB", h.token(fmt.Sprint("bot", i)))
		writers.Go(func() {
			for !stop.Load() && !t.Failed() {
				key := bot.call("create_task", object{"title": "Under load"}).Task.Key
				if made.Add(1) == 20 {
					busy <- true
				}
				claim := bot.call("claim_task", object{"task": key}).ClaimID
				bot.call("ask_human", object{"claim_id": claim, "kind": "text", "prompt": "Well?"})
			}
		})
	}
	receive(t, busy, "the load")
	before := made.Load()
	h.run("backup", "backup.db")
	after := made.Load()
	stop.Store(true)
	writers.Wait()
	if after == before {
		t.Error("nothing was written during the backup")
	}

	h.run("restore", "backup.db", "--db", "new/restored.db")
	if got := h.run("check", "--db", "new/restored.db"); got != "ok\n" {
		t.Errorf("the check says %s", got)
	}
	if kept := int64(strings.Count(h.run("export", "--project", "WEB", "--db", "new/restored.db"), `"title":"Under load"`)); kept < before {
		t.Errorf("%d tasks were acknowledged before the backup, which has %d", before, kept)
	}
	if mode := must(os.Stat(filepath.Join(h.dir, "backup.db"))).Mode().Perm(); mode != 0o600 {
		t.Errorf("the backup's mode is %v", mode)
	}
}

func TestRestoringChecksFirstAndOverwritesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	h.imports(h.write("start.csv", string(busySheet(300))), "--project", "WEB")
	token := h.token("claude")
	h.run("backup", "good.db")
	h.refuses("add --force", "backup", "good.db")
	h.refuses("the database itself", "backup", h.db(), "--force")
	server := h.serve()
	claude := connect(t, server.url+"/mcp", token)
	claude.call("create_task", object{"title": "After the backup"})
	now := h.run("export")

	good := must(os.ReadFile(filepath.Join(h.dir, "good.db")))
	broken := must(sql.Open("sqlite3", filepath.Join(h.dir, h.write("broken.db", string(good)))))
	var page int // a table's, since a file with a torn schema does not open at all
	must(0, broken.QueryRowContext(t.Context(), `SELECT rootpage FROM sqlite_schema WHERE name = 'events'`).Scan(&page))
	torn := bytes.Clone(good)
	copy(torn[(page-1)*4096:], bytes.Repeat([]byte{0xff}, 4096))
	must(broken.ExecContext(t.Context(), `UPDATE tasks SET ready = TRUE WHERE id = 7`))
	must(0, broken.Close())
	h.refuses("add --force", "restore", "good.db")
	for file, says := range map[string]string{
		"missing.db": "no file", h.write("empty.db", ""): "it is empty", h.write("text.db", strings.Repeat("Not a database. ", 100)): "not a whole Docket database",
		h.write("cut.db", string(good[:len(good)/2])): "cut.db", h.write("torn.db", string(torn)): "no sound copy", "broken.db": "WEB-7: Whether it is ready",
	} {
		h.refuses(says, "restore", file, "--force")
	}
	if out, _, err := h.try("check", "--db", "broken.db"); err == nil || !strings.Contains(out, "WEB-7") {
		t.Errorf("the check says %s (%v)", out, err)
	}
	if h.run("export") != now {
		t.Error("a refused restore changed the database")
	}

	h.run("restore", "good.db", "--force")
	if key := claude.call("create_task", object{"title": "After the restore"}).Task.Key; key != "WEB-301" || h.run("check") != "ok\n" {
		t.Errorf("the running server made %s", key)
	}
	kept := must(filepath.Glob(h.db() + ".replaced-*.bak"))
	if len(kept) != 1 || h.run("export", "--db", kept[0]) != now {
		t.Errorf("what was replaced is not whole in %v", kept)
	}

	h.run("restore", "good.db", "--force", "--db", "torn.db")
	if kept := must(filepath.Glob(filepath.Join(h.dir, "torn.db.replaced-*.bak"))); h.run("check", "--db", "torn.db") != "ok\n" || len(kept) != 1 {
		t.Errorf("a damaged database was kept as %v", kept)
	}
}

func TestAWriteBesideARestoreIsInTheNewDatabaseOrTheKeptOne(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	h.imports(h.write("start.csv", string(busySheet(2000))), "--project", "OLD")
	token := h.token("claude")
	h.run("backup", "backup.db")
	claude := connect(t, h.serve("--rate-limit", "0").url+"/mcp/projects/WEB", token)
	var stop atomic.Bool
	acknowledged := make(chan int)
	go func() {
		n := 0
		for ; !stop.Load() && !t.Failed(); n++ {
			claude.call("create_task", object{"title": "Meanwhile"})
		}
		acknowledged <- n
	}()
	h.run("restore", "backup.db", "--force")
	stop.Store(true)
	want := receive(t, acknowledged, "the writer")
	both := h.run("export", "--project", "WEB") + h.run("export", "--project", "WEB", "--db", must(filepath.Glob(h.db() + ".replaced-*.bak"))[0])
	if got := strings.Count(both, `"title":"Meanwhile"`); got != want || want == 0 {
		t.Errorf("%d tasks were acknowledged, and %d are kept", want, got)
	}
}
