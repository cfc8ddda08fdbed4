package board_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/notify"
)

// inFiles reports whether the database or its log holds some bytes.
func inFiles(t *testing.T, path, text string) bool {
	t.Helper()
	for _, file := range []string{path, path + "-wal"} {
		if content, _ := os.ReadFile(file); bytes.Contains(content, []byte(text)) {
			return true
		}
	}
	return false
}

func TestARemovedAttachmentIsInNeitherTheFileNorItsLog(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	key := w.add()
	for _, size := range []int{1, 100_000} {
		f := w.attach(w.bot, board.NewAttachment{Task: key, Name: "key.pem", Content: strings.NewReader(strings.Repeat("xyzzysecret ", size))}).must(t)
		equal(t, inFiles(t, w.Path, "xyzzysecret"), true)
		w.detach(w.ana, key, f.ID).must(t)
		equal(t, inFiles(t, w.Path, "xyzzysecret"), false)
	}
}

func TestNothingThatADeletedTaskSaidIsKeptOnceItsDecisionsAreBlanked(t *testing.T) {
	w := newWorld(t)
	try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.WebhookChannel, Project: "WEB", Address: "https://hooks.example.com/"})).must(t)
	parent, blocker := w.create(board.NewTask{Title: "Findable"}), w.add()
	key := w.create(board.NewTask{Parent: parent, Title: "xyzzytitle", Description: "xyzzyfirst", Checklist: []string{"xyzzyitem"}, BlockedBy: []string{blocker}})
	w.update(w.ana, board.TaskChange{Task: key, Version: 1, Title: "xyzzyrenamed", Description: "xyzzysecond"})
	w.comment(w.bot, board.NewComment{Task: key, Body: "xyzzycomment", RequestID: "once"}).must(t)
	w.attach(w.bot, board.NewAttachment{Task: key, Name: "xyzzyname.txt", Content: strings.NewReader("xyzzycontent")}).must(t)
	handles := map[string]string{}
	for _, task := range []string{key, parent, blocker} {
		asked := approval(task)
		if task == key {
			asked.Prompt = "xyzzyprompt"
		}
		handles[task] = try(w.AskWithHandle(ctx, w.bot, asked)).must(t).ID
		w.approve(w.get(task).Asking.ID)
	}
	unrelated := w.add()
	kept := w.handleFor(w.bot, board.Wait{Tasks: []string{unrelated}})
	w.end(unrelated, board.Completed)

	decided := w.get(key).Questions[0].ID
	ok(t, w.DeleteTask(ctx, w.ana, key))
	for _, word := range []string{"xyzzytitle", "xyzzyfirst", "xyzzysecond", "xyzzyitem", "xyzzycomment", "xyzzyname", "xyzzycontent"} {
		w.holdsNo(word)
	}
	var rows int
	ok(t, w.file().QueryRowContext(ctx, `SELECT (SELECT count(*) FROM handles WHERE reply LIKE '%xyzzy%') + (SELECT count(*) FROM deliveries WHERE notice LIKE '%xyzzy%')`).Scan(&rows))
	equal(t, rows, 0)
	left := w.decision(decided)
	same(t, []string{left.TaskTitle, left.Prompt}, "xyzzyrenamed", "xyzzyprompt")
	ok(t, w.BlankDecision(ctx, w.ana, decided))
	w.holdsNo("xyzzy")
	equal(t, w.poll(kept).Status, board.Completed)
	equal(t, w.poll(handles[parent]).Reply.Waited.Question.State, board.Accepted)
	same(t, w.list(w.ana, board.TaskFilter{Query: "findable"}), parent)
	w.sound()
}

func TestDeletedTasksLeaveNothingInPagesThatOthersShare(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	const tasks = 300
	word := func(n int) string { return fmt.Sprintf("%03dxyzzy", n) }
	for n := 1; n <= tasks; n++ {
		w.create(board.NewTask{Title: word(n), Description: strings.Repeat(word(n)+" ", 1+n*7%90)})
	}
	for n := 1; n <= tasks; n += 2 {
		w.update(w.ana, board.TaskChange{Task: fmt.Sprint("WEB-", n), Version: 1, Title: strings.Repeat(word(n), 1+n%20), Description: strings.Repeat(word(n), 1+n*13%200)})
	}
	for i := range tasks * 2 / 3 {
		n := 1 + i*7%tasks
		ok(t, w.DeleteTask(ctx, w.ana, fmt.Sprint("WEB-", n)))
		if inFiles(t, w.Path, word(n)) {
			t.Errorf("WEB-%d is still in the file", n)
		}
	}
}

func TestALargeSearchIndexIsPurgedInStepsThatOutliveARestart(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	// The index is merged in the order of its words, so these are the last to go.
	first, second := w.create(board.NewTask{Title: "zzzxyzzy"}), w.create(board.NewTask{Title: "zzyplugh"})
	var keys []string
	for n := range 150 {
		var words []string
		for i := range 2000 {
			words = append(words, fmt.Sprintf("a%x", sha256.Sum256(fmt.Append(nil, n, " ", i)))[:27])
		}
		keys = append(keys, w.create(board.NewTask{Title: fmt.Sprint("filler", n, "x"), Description: strings.Join(words, " ")}))
	}

	ok(t, w.DeleteTask(ctx, w.ana, first))
	equal(t, inFiles(t, w.Path, "xyzzy"), true) // the deletion did not hold the writer for the whole index
	same(t, w.list(w.ana, board.TaskFilter{Query: "zzzxyzzy"}))
	w.update(w.ana, board.TaskChange{Task: keys[0], Version: 1, Title: "renamed"})
	ok(t, w.DeleteTask(ctx, w.ana, second))
	w.update(w.ana, board.TaskChange{Task: keys[1], Version: 1, Title: "retitled"})

	for _, key := range keys[100:112] {
		ok(t, w.DeleteTask(ctx, w.ana, key))
	}
	equal(t, inFiles(t, w.Path, "xyzzy"), false) // each deletion takes a step, and none starts the purge over
	ok(t, w.DeleteTask(ctx, w.ana, w.create(board.NewTask{Title: "zzyplugh"})))
	equal(t, inFiles(t, w.Path, "plugh"), true)

	ok(t, w.Close())
	w.Board.Board = try(board.Open(ctx, board.Options{Path: w.Path, Serving: true, SweepEvery: 10 * time.Millisecond})).must(t)
	t.Cleanup(func() { _ = w.Close() })
	until(t, "the words are gone", func() bool { return !inFiles(t, w.Path, "xyzzy") && !inFiles(t, w.Path, "plugh") })
	same(t, w.list(w.ana, board.TaskFilter{Query: "filler0x"}))
	same(t, w.list(w.ana, board.TaskFilter{Query: "renamed"}), keys[0])
	same(t, w.list(w.ana, board.TaskFilter{Query: "retitled"}), keys[1])
	same(t, w.list(w.ana, board.TaskFilter{Query: "filler149x"}), keys[149])
	w.sound() // SQLite compares the index with the texts
}

func TestTheLogIsEmptiedOnceAReaderHasLetGoOfIt(t *testing.T) {
	readsTheFile(t)
	t.Parallel()
	w := openWorld(t, board.Options{SweepEvery: 10 * time.Millisecond})
	key := w.create(board.NewTask{Title: "xyzzytitle"})
	reading := try(w.file().BeginTx(ctx, nil)).must(t)
	ok(t, reading.QueryRowContext(ctx, `SELECT count(*) FROM tasks`).Scan(new(int)))
	ok(t, w.DeleteTask(ctx, w.ana, key))
	equal(t, inFiles(t, w.Path, "xyzzy"), true)
	ok(t, reading.Rollback())
	until(t, "the bytes are gone", func() bool { return !inFiles(t, w.Path, "xyzzy") })
}

func TestAnUpgradeOverwritesWhatAnEarlierReleaseDeleted(t *testing.T) {
	readsTheFile(t)
	t.Parallel()
	path := filepath.Join(t.TempDir(), "docket.db")
	ok(t, os.WriteFile(path, gunzip(t, fixture(12)), 0o600))
	byAnotherProgram(t, "sqlite3", path, `INSERT INTO task_terms (docid, terms) VALUES (99, 'xyzzyterm');
		INSERT INTO attachment_chunks VALUES (1, 99, CAST(replace(hex(zeroblob(100000)), '00', 'xyzzy') AS BLOB));
		DELETE FROM task_terms WHERE docid = 99; DELETE FROM attachment_chunks WHERE start = 99`)
	equal(t, inFiles(t, path, "xyzzy"), true)
	b := try(board.Open(ctx, board.Options{Path: path})).must(t)
	equal(t, inFiles(t, path, "xyzzy"), false)
	ok(t, b.Close())
}
