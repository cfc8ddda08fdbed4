package board_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
)

// releasedWithOldTerms gives a released database, in which WEB-1 and WEB-2's comment have the terms that the release made of
// their texts. WEB-3 has 450 more such comments, which take several steps.
func releasedWithOldTerms(t *testing.T) (location string) {
	driver := "sqlite3"
	if boardtest.OnPostgres() {
		driver, location = "pgx", boardtest.Postgres(t)
		byAnotherProgram(t, driver, location, string(gunzip(t, "testdata/released/1145880.sql.gz")))
	} else {
		location = filepath.Join(t.TempDir(), "docket.db")
		ok(t, os.WriteFile(location, gunzip(t, "testdata/released/1145880.db.gz"), 0o600))
	}
	db := try(sql.Open(driver, location)).must(t)
	try(db.ExecContext(ctx, `UPDATE tasks SET title = 'Işık ışık C++' WHERE number = 1;
		UPDATE task_terms SET terms = 'isık ısık c bug' WHERE docid = (SELECT id FROM tasks WHERE number = 1);
		UPDATE comments SET body = 'Łódź C#, as in WEB-1';
		UPDATE outcomes SET summary = 'Gdańsk';
		UPDATE questions SET details = 'Kraków';
		UPDATE comment_terms SET terms = 'łodz c';
		WITH RECURSIVE n (i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 1449)
			INSERT INTO comments (id, public_id, task_id, at, body) SELECT i, 'c' || i, t.id, 1, 'Tromsø' || i FROM n, tasks t WHERE t.number = 3;
		INSERT INTO comment_terms (docid, terms) SELECT id, 'tromsø' || id FROM comments WHERE id >= 1000`)).must(t)
	ok(t, db.Close())
	return location
}

func (w *world) finds(query string, want ...string) {
	w.t.Helper()
	same(w.t, w.list(board.Operator(), board.TaskFilter{Query: query}), want...)
}

func (w *world) searchIsUpToDate() {
	w.t.Helper()
	w.finds("isik", "WEB-1")
	w.finds("C++", "WEB-1")
	w.finds("lodz C#", "WEB-2")
	w.sound()
}

func TestAnUpgradeIndexesAgainInStepsWhileSearchAnswers(t *testing.T) {
	t.Parallel()
	w := &world{Board: boardtest.New(t, board.Options{Path: releasedWithOldTerms(t)}), t: t}
	w.finds("lodz")
	steps := 0
	for ; !try(w.Reindex(ctx)).must(t); steps++ {
		w.Restart(0)
		w.finds("ışık c++", "WEB-1")
		w.finds("Łódź C#", "WEB-2")
		w.finds("Tromsø1000", "WEB-3")
		w.sound()
	}
	equal(t, steps, 6)
	w.searchIsUpToDate()
	same(t, w.mentionedIn(board.Operator(), "WEB-1"), "WEB-2")
	for _, query := range []string{"gdansk", "krakow"} {
		if len(w.list(board.Operator(), board.TaskFilter{Query: query})) == 0 {
			t.Errorf("%s finds nothing", query)
		}
	}
	for i := 1000; i < 1450; i++ {
		w.finds(fmt.Sprint("tromso", i), "WEB-3")
	}
}

func TestSeveralNodesIndexAgainBesideADeletion(t *testing.T) {
	t.Parallel()
	w := &world{Board: boardtest.New(t, board.Options{Path: releasedWithOldTerms(t)}), t: t}
	var nodes sync.WaitGroup
	for _, node := range []*board.Board{w.command(), w.command()} {
		nodes.Go(func() {
			for done := false; !done; {
				var err error
				done, err = node.Reindex(ctx)
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	err := w.DeleteTask(ctx, board.Operator(), "WEB-3")
	nodes.Wait()
	ok(t, err)
	w.searchIsUpToDate()
	var left int
	ok(t, w.file().QueryRowContext(ctx, `SELECT count(*) FROM comment_terms`).Scan(&left))
	equal(t, left, 1)
}

func TestAServerIndexesAgainByItself(t *testing.T) {
	t.Parallel()
	w := &world{Board: boardtest.New(t, board.Options{Path: releasedWithOldTerms(t), SweepEvery: 10 * time.Millisecond}), t: t}
	db := w.file()
	until(t, "the backlog is empty", func() (empty bool) {
		ok(t, db.QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT 1 FROM search_backlog)`).Scan(&empty))
		return empty
	})
	w.searchIsUpToDate()
}
