package board_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// The databases in testdata/released were written by the commit that they are named for, with the calls that
// retryReleasedCalls repeats. PostgreSQL's is the output of pg_dump --inserts.
func TestAReleasedDatabaseGoesOnWithItsHandlesAndRequestIDs(t *testing.T) {
	t.Parallel()
	var location string
	if boardtest.OnPostgres() {
		location = boardtest.Postgres(t)
		db := try(sql.Open("pgx", location)).must(t)
		try(db.Exec(string(gunzip(t, "testdata/released/1145880.sql.gz")))).must(t)
		ok(t, db.Close())
	} else {
		location = filepath.Join(t.TempDir(), "docket.db")
		ok(t, os.WriteFile(location, gunzip(t, "testdata/released/1145880.db.gz"), 0o600))
	}
	w := &world{Board: boardtest.New(t, board.Options{Path: location}), t: t}
	w.sound()
	kept := strings.Fields(w.get("WEB-4").Description)
	token, claim, openAsk, endedAsk, endedWait := kept[0], kept[1], kept[2], kept[3], kept[4]
	session := try(w.Accounts.SignIn(ctx, account.Credentials{Email: "ana@example.com", Password: password})).must(t)
	w.ana, w.bot = try(w.Accounts.ActorForSession(ctx, session.Secret)).must(t), try(w.Accounts.ActorForToken(ctx, token, board.Scope{})).must(t)

	approved := try(w.Handle(ctx, w.bot, endedAsk)).must(t).Reply
	answer := approved.Waited.Question.Answer
	same(t, []string{answer.By.Name, answer.Note, answer.ExactAction, approved.Task.ParentTitle}, "Ana", "Slowly", "make ship -j1", "Plan <회의록>")
	equal(t, try(w.Handle(ctx, w.bot, endedWait)).must(t).Reply.Waited.Tasks[0].Outcome.Result, "42")

	made := w.decision(approved.Waited.Question.ID)
	same(t, []string{made.Task, made.DecidedBy.Name, made.SHA256}, "WEB-2", "Ana", hashOfLines("Ship?", "", "make ship", "make ship -j1", "Slowly"))
	equal(t, len(w.changed(w.bot, board.QuestionFilter{})), 2)

	events := len(w.history(w.ana, "WEB-2"))
	w.retryReleasedCalls(claim, approved.Waited.Question.ID)
	again := try(w.AskWithHandle(ctx, w.bot, choice("WEB-2"))).must(t)
	equal(t, again.ID, openAsk) // known by the question's fingerprint, since it has no request id
	equal(t, len(w.history(w.ana, "WEB-2")), events)

	w.answer(w.ana, board.NewAnswer{Question: again.Pending.Question.ID, Value: "Blue"}).must(t)
	equal(t, try(w.Handle(ctx, w.bot, openAsk)).must(t).Reply.Waited.Question.Answer.Value, "Blue")
	equal(t, w.add(), "WEB-5")
	w.sound()
}

func (w *world) retryReleasedCalls(claim, approval string) {
	t := w.t
	plan := board.NewTask{Title: "Plan <회의록>", Labels: []string{"bug"}, Subtasks: []board.NewSubtask{{Title: "Step"}}, RequestID: "create"}
	equal(t, try(w.CreateTask(ctx, w.bot, plan)).must(t).Key, "WEB-1")
	equal(t, try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: "WEB-2", Lease: time.Hour, RequestID: "claim"})).must(t).ClaimID, claim)
	w.update(w.bot, board.TaskChange{Task: "WEB-2", AddSubtasks: []board.NewSubtask{{Title: "Part"}}, RequestID: "update"})
	w.comment(w.bot, board.NewComment{Task: "WEB-2", Body: "Started", RequestID: "comment"}).must(t)
	equal(t, w.ask(board.NewQuestion{Task: "WEB-2", Kind: board.Approval, Prompt: "Ship?", ExactAction: "make ship", Editable: true, RequestID: "ask"}), approval)
	w.answer(w.ana, board.NewAnswer{Question: approval, Note: "Slowly", ExactAction: new("make ship -j1"), RequestID: "answer"}).must(t)
	w.finish(w.bot, board.Finish{Task: "WEB-3", Status: board.Completed, Summary: "Counted", Result: "42", RequestID: "finish"})
}

func gunzip(t *testing.T, file string) []byte {
	packed := bytes.NewReader(try(os.ReadFile(file)).must(t))
	return try(io.ReadAll(try(gzip.NewReader(packed)).must(t))).must(t)
}
