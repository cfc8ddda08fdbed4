package main

import (
	"path/filepath"
	"strings"
	"testing"

	"docket/board/boardtest"
)

func TestABoardMovesToPostgreSQLWithItsTokens(t *testing.T) {
	address := boardtest.Postgres(t)
	t.Parallel()
	h := newTeam(t)
	h.imports(h.write("start.csv", string(busySheet(300))), "--project", "WEB")
	token := h.token("claude")
	h.refuses("one must be a SQLite file", "copy", "--to", "other.db")
	h.refuses("no database", "check", "--db", address)
	for _, mistyped := range [][]string{{"copy", "postgres://ana:hunter2@db/x"}, {"check", "--db", "host=db password=hunter2"}, {"check", "--db", "postgres:/ana:hunter2@db"}} {
		if _, stderr, err := h.try(mistyped...); err == nil || strings.Contains(stderr, "hunter2") {
			t.Errorf("docket %v says %s", mistyped, stderr)
		}
	}
	if counts := h.run("copy", "--to", address); !strings.Contains(counts, "tasks\t300\n") || h.run("check", "--db", address) != "ok\n" {
		t.Errorf("the copy says %s", counts)
	}
	if h.run("export") != h.run("export", "--db", address) {
		t.Error("the copy exports otherwise than the file")
	}
	h.refuses("already has a board", "copy", "--to", address)
	h.refuses("pg_dump", "backup", "copy.db", "--db", address)
	h.refuses("pg_restore", "restore", "copy.db", "--db", address)
	if key := connect(t, h.serve("--db", address).url+"/mcp", token).call("create_task", object{"title": "Moved"}).Task.Key; key != "WEB-301" {
		t.Errorf("the next task is %s", key)
	}
}

func TestAFileIsNotCopiedUnderItsServer(t *testing.T) {
	address := boardtest.Postgres(t)
	t.Parallel()
	h := newTeam(t)
	server := h.serve()
	h.refuses("stop the server", "copy", "--to", address)
	h.refuses("no database", "check", "--db", address)
	server.kill()
	wantIn(t, h.run("copy", "--to", address), "projects\t1\n")
}

func TestABoardMovesBackToANewFileOnceItsServerHasStopped(t *testing.T) {
	h := newHome(t).on(boardtest.Postgres(t)).withTeam()
	t.Parallel()
	token, file := h.token("claude"), filepath.Join(h.dir, "back.db")
	server := h.serve()
	connect(t, server.url+"/mcp", token).call("create_task", object{"title": "Made there"})
	h.refuses("stop the server", "copy", "--to", file)
	h.refuses("no database", "check", "--db", file)
	server.kill()
	h.refuses("--to takes", "copy", "--to", "postgres:/ana:hunter2@db")
	wantIn(t, h.run("copy", "--to", file), "tasks\t1\n")
	h.refuses("already there", "copy", "--to", file)
	if h.run("check", "--db", file) != "ok\n" || h.run("export") != h.run("export", "--db", file) {
		t.Error("the file fails its check, or exports otherwise than PostgreSQL")
	}
	if key := connect(t, h.serve("--db", file).url+"/mcp", token).call("create_task", object{"title": "Back"}).Task.Key; key != "WEB-2" {
		t.Errorf("the next task is %s", key)
	}
}
