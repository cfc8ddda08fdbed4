package board_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/runs"
	"docket/board/tasklink"
)

// onPostgres is a world on PostgreSQL, for what only matters there.
func onPostgres(t *testing.T) *world {
	t.Helper()
	if boardtest.OnPostgres() {
		t.Skip("this has run once")
	}
	path := boardtest.Postgres(t)
	t.Parallel()
	w := openWorld(t, board.Options{Path: path})
	w.StopPolling()
	return w
}

// node opens the world's database as another server does.
func (w *world) node(now func() time.Time) *board.Board {
	w.t.Helper()
	b := try(board.Open(ctx, board.Options{Path: w.Path, Serving: true, Now: now, SweepEvery: time.Hour})).must(w.t)
	w.t.Cleanup(func() { ok(w.t, b.Close()) })
	return b
}

func TestBothDatabasesHaveTheSameTablesColumnsAndIndexes(t *testing.T) {
	names := func(w *world, query string) (all string) {
		ok(t, w.file().QueryRowContext(ctx, `SELECT string_agg(name, ' ' ORDER BY name`+map[bool]string{true: ` COLLATE "C"`}[board.IsPostgres(w.Path)]+`)
			FROM (`+query+`) n WHERE name NOT LIKE '%_terms%'`).Scan(&all))
		return strings.ReplaceAll(all, " ", "\n")
	}
	postgres := names(onPostgres(t), `SELECT table_name || '.' || column_name AS name FROM information_schema.columns
		WHERE table_schema = 'public' AND table_name <> 'schema_version'
		UNION ALL SELECT indexname FROM pg_indexes WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint)`)
	sqlite := names(openWorld(t, board.Options{}), `SELECT t.name || '.' || c.name AS name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name <> 'sqlite_sequence' UNION ALL SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL`)
	if postgres != sqlite {
		t.Error(firstDifference(sqlite, postgres))
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	path := boardtest.Postgres(t)
	t.Parallel()
	for _, opened := range together(6, func(int) (*board.Board, error) { return board.Open(ctx, board.Options{Path: path, Serving: true}) }) {
		ok(t, opened.must(t).Close())
	}
}

func TestAPostgreSQLDatabaseThatWillNotDoIsNamedWithoutItsPassword(t *testing.T) {
	w := onPostgres(t)
	refusal := func(path string, words ...string) {
		t.Helper()
		b, err := board.Open(ctx, board.Options{Path: path})
		if err == nil {
			ok(t, b.Close())
			t.Fatalf("%s was opened", path)
		}
		contains(t, err.Error(), words...)
		equal(t, strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n"), false)
	}
	refusal("postgres://ana:hunter2@[oops/docket", "cannot be read")
	refusal("postgres://ana:hunter2@/docket?host="+t.TempDir(), "cannot use the database postgres://ana@")
	try(w.file().ExecContext(ctx, `UPDATE schema_version SET version = 99`)).must(t)
	refusal(w.Path, "newer Docket (schema 99")
	try(w.file().ExecContext(ctx, `DROP TABLE schema_version`)).must(t)
	refusal(w.Path, "another program")
}

func TestAWriteOnOneNodeWakesAWaitOnAnotherWithoutThePoll(t *testing.T) {
	w := onPostgres(t)
	other := w.node(w.Clock.Now)
	// Twice, since a node that has only just begun to listen looks at everything.
	for range 2 {
		id := w.ask(approval(""))
		waited := w.waiting(w.bot, board.Wait{Question: id})
		try(other.AnswerQuestion(ctx, w.ana, board.NewAnswer{Question: id})).must(t)
		equal(t, waited().must(t).Ended, true)
	}
}

func TestWritesToTwoProjectsEndAHandleThatWaitsForBoth(t *testing.T) {
	w := onPostgres(t)
	w.Project(board.NewProject{Key: "TWO"})
	for range 10 {
		tasks := []string{w.add(), w.create(board.NewTask{Project: "TWO"})}
		handle := w.handleFor(w.bot, board.Wait{Tasks: tasks})
		for _, finished := range together(2, func(i int) (board.Finished, error) {
			return w.FinishTask(ctx, w.ana, board.Finish{Task: tasks[i], Status: board.Completed})
		}) {
			finished.must(t)
		}
		equal(t, try(w.Handle(ctx, w.bot, handle)).must(t).Status, board.Completed)

		oneWins(t, together(2, func(i int) (board.Task, error) {
			return w.CreateTask(ctx, w.bot, board.NewTask{Project: []string{"WEB", "TWO"}[i], Title: "Once", RequestID: tasks[0]})
		}), board.Conflict)
	}
	w.sound()
}

func TestALockedProjectHoldsUpNoOther(t *testing.T) {
	w := onPostgres(t)
	w.Project(board.NewProject{Key: "TWO"})
	locking := try(w.file().BeginTx(ctx, nil)).must(t)
	try(locking.ExecContext(ctx, `SELECT FROM projects WHERE key = 'WEB' FOR UPDATE`)).must(t)
	equal(t, w.create(board.NewTask{Project: "TWO"}), "TWO-1")
	ok(t, locking.Rollback())
}

func TestADatabaseThatHangsWithoutAnErrorCountsAsDown(t *testing.T) {
	w := onPostgres(t)
	key, _ := w.claimed(board.NewTask{})
	clock := new(boardtest.Clock)
	node := w.nodeWithClock(clock.Now)
	db := w.file()
	locking := try(db.BeginTx(ctx, nil)).must(t)
	try(locking.ExecContext(ctx, `SELECT FROM projects FOR UPDATE`)).must(t)
	written := make(chan error, 1)
	go func() {
		_, _, err := node.AddComment(ctx, board.Operator(), board.NewComment{Task: key, Body: "Held up"})
		written <- err
	}()
	until(t, "the write waits", func() (waits bool) {
		ok(t, locking.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)))`).Scan(&waits))
		return waits
	})
	clock.Advance(time.Minute)
	try(locking.ExecContext(ctx, `UPDATE claims SET expires_at = 1`)).must(t)
	ok(t, locking.Commit())
	ok(t, <-written)
	equal(t, try(node.Task(ctx, board.Operator(), key)).must(t).Claim != nil, true)
}

func TestNoDeadlineGoesByANodesOwnClock(t *testing.T) {
	w := onPostgres(t)
	slow := w.nodeWithClock(func() time.Time { return time.Now().Add(-10 * lease) })
	fast := w.nodeWithClock(func() time.Time { return time.Now().Add(10 * lease) })
	bot := try(slow.Accounts.ActorForToken(ctx, try(slow.Accounts.AddToken(ctx, board.Operator(), account.NewToken{Assistant: "bot", Owner: "ana@example.com"})).must(t), board.Scope{})).must(t)
	claimed := try(slow.ClaimTask(ctx, bot, board.NewClaim{Task: w.add()})).must(t)
	if claim := try(fast.Task(ctx, bot, "WEB-1")).must(t).Claim; claim == nil || claim.ID != claimed.ClaimID {
		t.Error("the claim lapsed")
	}
	equal(t, fast.Now().Sub(slow.Now()).Abs() < lease, true)
}

func TestAClaimThatCouldNotBeRenewedWhileTheDatabaseFailedIsKept(t *testing.T) {
	w := onPostgres(t)
	key, claimID := w.claimed(board.NewTask{})
	db := w.file()
	try(db.ExecContext(ctx, `CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER fault BEFORE UPDATE ON claims EXECUTE FUNCTION fill()`)).must(t)
	w.Clock.Advance(lease / 2)
	w.comment(w.bot, board.NewComment{ClaimID: claimID, Body: "Still here"}).refused(t, board.Unavailable)
	w.Clock.Advance(lease)
	try(db.ExecContext(ctx, `DROP TRIGGER fault ON claims`)).must(t)
	w.is(key, board.Working, "In progress")
	w.Clock.Advance(lease)
	w.is(key, board.Working, "Ready")
}

func TestACopyHasEverythingAndGoesOnWhereTheFileLeftOff(t *testing.T) {
	if boardtest.OnPostgres() {
		t.Skip("this has run once")
	}
	path := boardtest.Postgres(t)
	w := newWorld(t)
	text, _, open := busyExport(w)
	handle := w.handleFor(w.bot, board.Wait{Question: open})
	try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: w.create(board.NewTask{Title: "회의록 정리"}), WithToken: true})).must(t)
	w.update(w.ana, board.TaskChange{Task: "WEB-1", AddLabels: []string{"coloured"}})
	ok(t, w.SetLabelColour(ctx, w.ana, "WEB", "coloured", "teal"))
	try(importExport(w.Board.Board, text, board.Import{Project: "OLD"})).must(t)
	deleted := w.add()
	kept := w.approved(approval(deleted))
	ok(t, w.DeleteTask(ctx, w.ana, deleted))
	try(w.file().ExecContext(ctx, `UPDATE task_terms SET terms = terms || ' ' || hex(zeroblob(1024))`)).must(t)

	there := &world{Board: boardtest.New(t, board.Options{Path: path}), t: t, ana: w.ana, ben: w.ben, bot: w.bot}
	try(there.Accounts.NewSetupSecret(ctx)).must(t)
	try(w.file().ExecContext(ctx, `UPDATE tasks SET blocked = NOT blocked WHERE id = 2`)).must(t)
	_, err := w.CopyTo(ctx, there.Board.Board)
	contains(t, fmt.Sprint(err), "nothing was copied", "WEB-2: Whether it is blocked")
	try(w.file().ExecContext(ctx, `UPDATE tasks SET blocked = NOT blocked WHERE id = 2`)).must(t)

	contains(t, fmt.Sprint(try(w.CopyTo(ctx, there.Board.Board)).must(t)), "{tasks 3}", "{tokens 3}", "{handles 1}", "{links 0}")
	equal(t, exported(t, there.Board.Board, ""), exported(t, w.Board.Board, ""))
	same(t, there.list(w.bot, board.TaskFilter{Query: "회의록"}), "WEB-2")
	there.answer(w.ben, board.NewAnswer{Question: open, Decline: true}).must(t)
	listed := there.changedIDs(w.bot, board.QuestionFilter{})
	same(t, listed[len(listed)-2:], kept, open)
	equal(t, try(there.Handle(ctx, w.bot, handle)).must(t).Status, board.Completed)
	equal(t, there.add(), "WEB-4")
	there.sound()

	_, err = w.CopyTo(ctx, there.Board.Board)
	contains(t, fmt.Sprint(err), "already has a board")
}

func TestACopyHasRunsLogsUsageLinksTemplatesAndDeferredFinishes(t *testing.T) {
	if boardtest.OnPostgres() {
		t.Skip("this has run once")
	}
	path := boardtest.Postgres(t)
	w := newWorld(t)
	command, f := w.deferred()
	w.update(w.ana, board.TaskChange{Task: f.Task, AddLinks: someLinks(2)})
	try(w.Runs.Append(ctx, command, f.ClaimID, nil, []byte("한글 first\n"))).must(t)
	run := try(w.Runs.Describe(ctx, command, f.ClaimID, runs.Report{Usage: costing(1.25), Commit: "1111111", Session: "s1"})).must(t)
	w.finish(command, f)
	w.saveWeekly()

	there := &world{Board: boardtest.New(t, board.Options{Path: path}), t: t, ana: w.ana, ben: w.ben, bot: w.bot}
	try(w.CopyTo(ctx, there.Board.Board)).must(t)
	copied := try(there.Runs.List(ctx, w.ana, f.Task, board.Paging{})).must(t).Items
	equal(t, fmt.Sprint(copied), fmt.Sprint([]runs.Run{run}))
	same(t, pluck(there.get(f.Task).Links, func(l tasklink.Link) string { return l.URL }), someLinks(2)...)
	equal(t, try(there.DeferredFinish(ctx, w.bot, f.ClaimID)).must(t).Result, "42")

	there.startWeekly(w.ana, "Tea").must(t)
	try(there.Templates.AddStarter(ctx, w.ana, "WEB", "Article")).must(t)

	// The run goes on there, and its sums stay right.
	try(there.Runs.Append(ctx, command, f.ClaimID, nil, []byte("second\n"))).must(t)
	var log strings.Builder
	ok(t, there.Runs.Copy(ctx, w.ana, &log, try(there.Runs.Read(ctx, w.ana, f.ClaimID, 0)).must(t)))
	equal(t, log.String(), "한글 first\nsecond\n")
	equal(t, there.get(f.Task).Usage, run.Usage)
	try(there.Runs.Describe(ctx, command, f.ClaimID, runs.Report{Usage: costing(2)})).must(t)
	there.spend(w.bot, there.add(), 1)
	there.sound()
}

// nodeWithClock is a node on PostgreSQL's time, whose own clock is local.
func (w *world) nodeWithClock(local func() time.Time) *board.Board {
	w.t.Helper()
	b := try(board.OpenWithNodeClock(ctx, board.Options{Path: w.Path, Serving: true, SweepEvery: time.Hour}, local)).must(w.t)
	w.t.Cleanup(func() { ok(w.t, b.Close()) })
	return b
}

// skewed is a node's clock that is wrong by a number of nanoseconds, which a test can change.
type skewed struct{ atomic.Int64 }

func (s *skewed) now() time.Time { return time.Now().Add(time.Duration(s.Load())) }
