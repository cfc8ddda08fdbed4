package web_test

import (
	"crypto/rand"
	"testing"

	"docket/board"
	"docket/board/boardtest"
)

func TestABoardOfAHundredThousandTasksLoadsInUnder150KB(t *testing.T) {
	boardtest.OnlyOnSQLite(t, "it makes its tasks in the SQL of SQLite")
	m := newTeam(t)
	// Every column is full of busy cards, whose random words do not compress.
	for range 31 {
		for _, name := range []string{"Backlog", "Ready", "In progress", "Needs input", "Done"} {
			key := m.add(board.NewTask{
				Title: rand.Text() + " " + rand.Text() + " " + rand.Text(), Labels: []string{rand.Text()[:8], "bug"}, Due: "2027-04-01",
				Priority: board.High, Assignee: "claude",
			})
			if name == "Needs input" {
				m.ask(board.NewQuestion{Task: key, Kind: board.Text, Prompt: rand.Text() + " " + rand.Text()})
			} else {
				must(m.MoveTask(t.Context(), m.ana.Actor, board.Move{Task: key, Column: name}))
			}
		}
	}
	// The rest are copies made in SQL, since making them one by one would take minutes.
	db := m.Raw()
	defer db.Close()
	must(db.Exec(`CREATE TEMP TABLE copies AS WITH RECURSIVE n(i) AS (SELECT 156 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
			SELECT i, t.* FROM n, tasks t WHERE t.id = 1;
		UPDATE copies SET id = i, public_id = i, number = i, rank = i << 20;
		ALTER TABLE copies DROP COLUMN i;
		INSERT INTO tasks SELECT * FROM copies;
		UPDATE projects SET last_number = 100000;
		UPDATE columns SET task_count = (SELECT count(*) FROM tasks WHERE column_id = columns.id)`))

	ana := m.browse(m.ana, "/p/WEB")
	ana.sees(column("Backlog")+" .count", "99,876")
	ana.until(`document.querySelectorAll(".card").length === 150`)
	// Only a live update shows that the stream's scripts have loaded too, so one is counted in.
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Is it live?"})
	ana.sees(column("Needs input")+" .count", "32")
	t.Logf("the first load and one live update were %d bytes", m.sent.Load())
	if m.sent.Load() >= 150_000 {
		t.Errorf("the server sent %d bytes", m.sent.Load())
	}
}

func TestHearingOfAChangeTwiceReadsTheBoardOnce(t *testing.T) {
	m := newTeam(t)
	ana := m.browse(m.ana, "/p/WEB")
	m.add(board.NewTask{Title: "Live"})
	ana.sees(".card", "Live")
	ana.until(`(() => {
		const send = fetch;
		window.reads = 0;
		window.fetch = (...args) => (reads++, send(...args));
		$("#board").dataset.stamp = "stale";
		document.dispatchEvent(new Event("visibilitychange"));
		setTimeout(() => document.dispatchEvent(new Event("visibilitychange")));
		return true;
	})()`)
	ana.until(`$("#board").dataset.stamp !== "stale"`)
	if reads := must(evaluate[int](ana, `reads`)); reads != 1 {
		t.Errorf("the board was read %d times", reads)
	}
}
