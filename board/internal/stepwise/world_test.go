package stepwise_test

import (
	"context"
	"database/sql"
	"slices"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/internal/stepwise"
)

func TestOnPostgres(t *testing.T) { boardtest.AgainOnPostgres(t) }

type world struct {
	*boardtest.Board
	t        *testing.T
	ctx      context.Context
	ana, bot board.Actor
	db       *sql.DB
}

func check(err error) {
	if err != nil {
		panic([]any{err.Error(), board.ErrorOf(err).Unwrap()})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func errOf[T any](_ T, err error) error { return err }

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Board: boardtest.New(t, board.Options{StepSize: stepwise.MinTasks}), t: t, ctx: t.Context()}
	ana := w.Person("Ana", board.Admin)
	w.Project(board.NewProject{Key: "WEB"})
	w.ana, w.bot = ana.Actor, w.Assistant(ana, account.NewToken{Assistant: "bot"}).Actor
	driver := "sqlite3"
	if boardtest.OnPostgres() {
		driver = "pgx"
	}
	w.db = must(sql.Open(driver, w.Path))
	t.Cleanup(func() { check(w.db.Close()) })
	return w
}

// group makes a group of ready steps that are all like step.
func (w *world) group(steps int, step board.NewSubtask) string {
	const atOnce = 500
	step.Title = "Step"
	some := func(made int) []board.NewSubtask {
		return slices.Repeat([]board.NewSubtask{step}, min(atOnce, steps-made))
	}
	key := must(w.CreateTask(w.ctx, w.bot, board.NewTask{Title: "Group", Subtasks: some(0)})).Key
	for made := atOnce; made < steps; made += atOnce {
		must(w.UpdateTask(w.ctx, w.bot, board.TaskChange{Task: key, AddSubtasks: some(made)}))
	}
	return key
}

func (w *world) count(from string) (n int) {
	check(w.db.QueryRowContext(w.ctx, `SELECT count(*) FROM `+from).Scan(&n))
	return n
}

func (w *world) wantCount(from string, want int) {
	w.t.Helper()
	if got := w.count(from); got != want {
		w.t.Errorf("%s: got %d, want %d", from, got, want)
	}
}

func (w *world) wantRefusal(err error, code board.Code) {
	w.t.Helper()
	if err == nil || board.ErrorOf(err).Code != code {
		w.t.Fatalf("got %v, want a refusal as %s", err, code)
	}
}

func (w *world) mustBeValid() {
	w.t.Helper()
	if problems := must(w.Check(w.ctx)); len(problems) > 0 {
		w.t.Fatal(problems)
	}
}

// leavingCaller is the context of a caller who hangs up as soon as a step has left work for another.
type leavingCaller struct {
	context.Context
	w *world
	// earlier is the number of changes that were unfinished before it called.
	earlier int
}

func (c leavingCaller) Err() error {
	if c.w.count(`unfinished_changes`) > c.earlier {
		return context.Canceled
	}
	return nil
}

// interrupt runs only the first step of an operation, and restarts the board.
func (w *world) interrupt(operation func(context.Context) error) {
	w.t.Helper()
	w.wantRefusal(operation(leavingCaller{w.ctx, w, w.count(`unfinished_changes`)}), board.Unavailable)
	w.Restart(0)
	w.mustBeValid()
}

// finish takes the steps that are left, as a sweep does.
func (w *world) finish() {
	w.t.Helper()
	for !must(w.ContinueChanges(w.ctx)) {
		w.mustBeValid()
	}
}
