package board_test

import (
	"database/sql"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// lease is the period of a claim in a project that does not choose one.
const lease = 30 * time.Minute

const password = boardtest.Password

// world is a board with the project WEB, an admin Ana who owns bot, and a member Ben who owns rival.
// Its methods fail the test on a refusal.
type world struct {
	*boardtest.Board
	t                    *testing.T
	ana, ben, bot, rival board.Actor
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := openWorld(t, board.Options{})
	w.StopPolling()
	return w
}

func openWorld(t *testing.T, o board.Options) *world {
	t.Helper()
	w := &world{Board: boardtest.New(t, o), t: t}
	w.Project(board.NewProject{Key: "WEB"})
	w.ana, w.ben = w.Person("Ana", board.Admin).Actor, w.Person("Ben", board.Member).Actor
	w.bot, w.rival = w.token(w.ana, account.NewToken{Assistant: "bot"}), w.token(w.ben, account.NewToken{Assistant: "rival"})
	return w
}

func (w *world) token(owner board.Actor, n account.NewToken) board.Actor {
	w.t.Helper()
	return w.Assistant(boardtest.Person{Actor: owner}, n).Actor
}

// scoped is one of Ana's assistants that sees only a task and its subtasks.
func (w *world) scoped(task string) board.Actor {
	w.t.Helper()
	return w.token(w.ana, account.NewToken{Assistant: "scoped", Scope: board.Scope{Task: task}})
}

// create makes a task as bot, so that it starts in Ready, and returns its key.
func (w *world) create(n board.NewTask) string {
	w.t.Helper()
	if n.Title == "" {
		n.Title = "A task"
	}
	if n.Project == "" && n.Parent == "" {
		n.Project = "WEB"
	}
	return try(w.CreateTask(ctx, w.bot, n)).must(w.t).Key
}

func (w *world) add() string {
	w.t.Helper()
	return w.create(board.NewTask{})
}

func (w *world) under(parent string) string {
	w.t.Helper()
	return w.create(board.NewTask{Parent: parent})
}

// claimed makes a task that bot holds.
func (w *world) claimed(n board.NewTask) (key, claimID string) {
	w.t.Helper()
	key = w.create(n)
	return key, w.claim(w.bot, key)
}

// get reads as the command line, which sees everything and collects nothing.
func (w *world) get(key string) board.Task {
	w.t.Helper()
	return try(w.Task(ctx, board.Operator(), key)).must(w.t)
}

func (w *world) is(key string, status board.Status, column string) {
	w.t.Helper()
	if got := w.get(key); got.Status != status || got.Column != column {
		w.t.Errorf("%s is %s in %s; want %s in %s", key, got.Status, got.Column, status, column)
	}
}

func (w *world) update(a board.Actor, c board.TaskChange) board.Task {
	w.t.Helper()
	return try(w.UpdateTask(ctx, a, c)).must(w.t)
}

func (w *world) claim(a board.Actor, key string) string {
	w.t.Helper()
	return try(w.ClaimTask(ctx, a, board.NewClaim{Task: key})).must(w.t).ClaimID
}

func (w *world) finish(a board.Actor, f board.Finish) board.Finished {
	w.t.Helper()
	return try(w.FinishTask(ctx, a, f)).must(w.t)
}

// end ends a task as Ana.
func (w *world) end(key string, status board.Status) {
	w.t.Helper()
	w.finish(w.ana, board.Finish{Task: key, Status: status, Confirmed: true})
}

func (w *world) cancel(keys ...string) {
	w.t.Helper()
	try(w.CancelTasks(ctx, w.ana, board.Cancel{Tasks: keys, Reason: "Not needed"})).must(w.t)
}

func (w *world) reopen(key string) {
	w.t.Helper()
	try(w.Reopen(ctx, w.ana, key, "Once more")).must(w.t)
}

func (w *world) comment(a board.Actor, n board.NewComment) reply[board.Comment] {
	c, _, err := w.AddComment(ctx, a, n)
	return try(c, err)
}

func approval(task string) board.NewQuestion {
	return board.NewQuestion{Task: task, Kind: board.Approval, Prompt: "May I?"}
}

func choice(task string) board.NewQuestion {
	return board.NewQuestion{Task: task, Kind: board.Choice, Prompt: "Which?", Options: []string{"Red", "Blue"}}
}

// ask asks as bot, and returns the question's id.
func (w *world) ask(n board.NewQuestion) string {
	w.t.Helper()
	return try(w.Ask(ctx, w.bot, n)).must(w.t).Question.ID
}

func (w *world) question(id string) board.Question {
	w.t.Helper()
	return try(w.Question(ctx, w.ana, id)).must(w.t)
}

func (w *world) answer(a board.Actor, n board.NewAnswer) reply[board.Question] {
	return try(w.AnswerQuestion(ctx, a, n))
}

func (w *world) approve(id string) {
	w.t.Helper()
	w.answer(w.ana, board.NewAnswer{Question: id}).must(w.t)
}

func (w *world) decline(id, note string) {
	w.t.Helper()
	w.answer(w.ana, board.NewAnswer{Question: id, Decline: true, Note: note}).must(w.t)
}

func (w *world) list(a board.Actor, f board.TaskFilter) []string {
	w.t.Helper()
	return keys(try(w.ListTasks(ctx, a, f)).must(w.t).Items)
}

func (w *world) inbox(a board.Actor, part board.InboxPart) []string {
	w.t.Helper()
	items := try(w.Inbox(ctx, a, part, board.Paging{})).must(w.t).Items
	equal(w.t, try(w.InboxCount(ctx, a, part)).must(w.t), len(items))
	return pluck(items, func(item board.InboxItem) string { return item.ID })
}

func (w *world) history(a board.Actor, key string) []board.Event {
	w.t.Helper()
	return try(w.History(ctx, a, key, board.Paging{Limit: 100})).must(w.t).Items
}

// counts gives the columns of WEB that are not empty, as the actor sees them.
func (w *world) counts(a board.Actor) map[string]int {
	w.t.Helper()
	counts := map[string]int{}
	for _, c := range try(w.Lanes(ctx, a, "WEB", 1)).must(w.t).Project.Columns {
		if c.Count != 0 {
			counts[c.Name] = c.Count
		}
	}
	return counts
}

// file opens the database beside the board, to see what is really stored.
func (w *world) file() *sql.DB {
	w.t.Helper()
	db := w.Raw()
	w.t.Cleanup(func() { ok(w.t, db.Close()) })
	return db
}

// commits is a number that changes whenever another connection commits a change.
func commits(db *sql.DB) (n int, err error) {
	query := `PRAGMA data_version`
	if boardtest.OnPostgres() {
		// Each row names the transaction that wrote it.
		err = db.QueryRow(`SELECT 'SELECT ' || string_agg('(SELECT COALESCE(sum(xmin::text::bigint), 0) FROM ' || tablename || ')', ' + ')
			FROM pg_tables WHERE schemaname = current_schema()`).Scan(&query)
	}
	if err == nil {
		err = db.QueryRow(query).Scan(&n)
	}
	return n, err
}

// unchanged checks that nothing is stored while calls runs.
func (w *world) unchanged(calls func()) {
	w.t.Helper()
	db := w.file()
	before := try(commits(db)).must(w.t)
	calls()
	if try(commits(db)).must(w.t) != before {
		w.t.Error("the database changed")
	}
}

// held starts a call that waits, and returns once it does. The function that it returns gives the call's reply.
func held[T any](w *world, call func() (T, error)) func() reply[T] {
	before, done := w.Watchers(), make(chan reply[T], 1)
	go func() { done <- try(call()) }()
	until(w.t, "the call waits", func() bool { return w.Watchers() > before || len(done) > 0 })
	return func() reply[T] {
		w.t.Helper()
		until(w.t, "the call returns", func() bool { return len(done) > 0 })
		return <-done
	}
}

func (w *world) waiting(a board.Actor, wait board.Wait) func() reply[board.Waited] {
	wait.Timeout = time.Hour
	return held(w, func() (board.Waited, error) { return w.Wait(ctx, a, wait) })
}

// command opens the same file as a command that runs beside the server does.
func (w *world) command() *board.Board {
	w.t.Helper()
	b := try(board.Open(ctx, board.Options{Path: w.Path, Now: w.Clock.Now})).must(w.t)
	w.t.Cleanup(func() { ok(w.t, b.Close()) })
	return b
}

func readsTheFile(t *testing.T) {
	t.Helper()
	if boardtest.OnPostgres() {
		t.Skip("this looks into SQLite's file")
	}
}
