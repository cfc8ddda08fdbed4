package board_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/board"
	"docket/board/boardtest"
)

// sqliteTables lists the tables of data, without those in which a search index keeps its own.
const sqliteTables = `SELECT group_concat(name) FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT IN ('sqlite_schema', 'sqlite_sequence')`

// contentsOf gives each table's rows as SQL literals, which show their types too.
func contentsOf(t *testing.T, path string) map[string]string {
	read := textReader(t, "sqlite3", path)
	contents := map[string]string{"sqlite_sequence": read(`SELECT group_concat(name || seq ORDER BY name) FROM sqlite_sequence WHERE seq > 0`)}
	for table := range strings.SplitSeq(read(sqliteTables), ",") {
		columns := read(`SELECT group_concat('quote("' || name || '")') FROM pragma_table_xinfo('` + table + `') WHERE hidden = 0 OR name = 'docid'`)
		contents[table] = read(`SELECT COALESCE(group_concat(r, char(10) ORDER BY r), '') FROM (SELECT concat_ws('|', ` + columns + `) r FROM ` + table + `)`)
	}
	return contents
}

// leftOnPostgres copies a board to PostgreSQL, and returns the address, at which nothing is then connected.
func leftOnPostgres(t *testing.T, from *board.Board) string {
	address := boardtest.Postgres(t)
	there := try(board.Open(ctx, board.Options{Path: address})).must(t)
	try(from.CopyTo(ctx, there)).must(t)
	ok(t, there.Close())
	return address
}

func TestACopyThereAndBackHasEveryTableAsItWas(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	_, _, open := busyExport(w)
	handle := w.handleFor(w.bot, board.Wait{Question: open})
	korean := w.create(board.NewTask{Title: "회의록 정리"})
	command, f := w.deferred()
	w.update(w.ana, board.TaskChange{Task: f.Task, AddLinks: someLinks(2)})
	try(w.Runs.Append(ctx, command, f.ClaimID, nil, []byte("한글 first\n"))).must(t)
	w.saveWeekly()
	_, _, err := w.Attach(ctx, w.ana, board.NewAttachment{Task: korean, Name: "a.bin", Content: strings.NewReader("\x00\xffbytes")})
	ok(t, err)
	child, parent := w.add(), w.add()
	w.update(w.ana, board.TaskChange{Task: child, Parent: parent})
	deleted := w.add()
	w.approved(approval(deleted))
	ok(t, w.DeleteTask(ctx, w.ana, deleted))

	path := filepath.Join(t.TempDir(), "new", "back.db")
	try(board.CopyToFile(ctx, leftOnPostgres(t, w.Board.Board), path)).must(t)
	equal(t, len(try(os.ReadDir(filepath.Dir(path))).must(t)), 1)
	want, got := contentsOf(t, w.Path), contentsOf(t, path)
	equal(t, len(got), len(want))
	for table, rows := range want {
		if got[table] != rows {
			t.Errorf("%s was\n%s\nand is\n%s", table, rows, got[table])
		}
	}
	for _, table := range []string{"attachment_chunks", "task_terms", "comment_terms", "logs", "decisions", "sqlite_sequence"} {
		if want[table] == "" {
			t.Errorf("%s has nothing to compare", table)
		}
	}

	back := &world{Board: boardtest.New(t, board.Options{Path: path}), t: t, ana: w.ana, ben: w.ben, bot: w.bot}
	same(t, back.list(w.bot, board.TaskFilter{Query: "회의록"}), korean)
	back.answer(w.ben, board.NewAnswer{Question: open, Decline: true}).must(t)
	equal(t, try(back.Handle(ctx, w.bot, handle)).must(t).Status, board.Completed)
	added := back.create(board.NewTask{Title: "Homecoming"})
	equal(t, added, w.add())
	same(t, back.list(w.bot, board.TaskFilter{Query: "homecoming"}), added)
	back.sound()
}

func TestACopyBackThatFailsLeavesNothing(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	w.add()
	address, folder := leftOnPostgres(t, w.Board.Board), t.TempDir()
	fails := func(ctx context.Context, says string) {
		t.Helper()
		_, err := board.CopyToFile(ctx, address, filepath.Join(folder, "back.db"))
		contains(t, fmt.Sprint(err), "nothing was copied", says)
		equal(t, len(try(os.ReadDir(folder)).must(t)), 0)
	}
	db := try(sql.Open("pgx", address)).must(t)
	defer db.Close()

	// The copy is interrupted while it waits to read a table that comes after many others.
	locking := try(db.BeginTx(ctx, nil)).must(t)
	try(locking.ExecContext(ctx, `LOCK TABLE events`)).must(t)
	interrupted, interrupt := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		fails(interrupted, "canceled")
	}()
	until(t, "the copy waits", func() (waits bool) {
		ok(t, locking.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)))`).Scan(&waits))
		return waits
	})
	interrupt()
	<-ended
	ok(t, locking.Rollback())

	try(db.ExecContext(ctx, `UPDATE tasks SET blocked = NOT blocked`)).must(t)
	fails(ctx, "WEB-1: Whether it is blocked")
}
