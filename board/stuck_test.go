package board_test

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/migrations"
)

// stuck wants an actor's list to be the given "KEY REASON" pairs. It reads two at a time, so that it tries the cursors.
func (w *world) stuck(a board.Actor, want ...string) (all []board.Stuck) {
	w.t.Helper()
	for p := (board.Paging{Limit: 2}); ; {
		list := try(w.Stuck(ctx, a, "", p)).must(w.t)
		equal(w.t, list.Count, len(want))
		all = append(all, list.Items...)
		if p.Cursor = list.Next; p.Cursor == "" {
			break
		}
	}
	same(w.t, pluck(all, func(s board.Stuck) string { return fmt.Sprint(s.Key, " ", s.Reason) }), want...)
	w.sound()
	return all
}

func (w *world) dismiss(key string, reason board.StuckReason) {
	w.t.Helper()
	try(w.Dismiss(ctx, w.ana, key, reason)).must(w.t)
}

func (w *world) day(fromToday int) string {
	return w.Clock.Now().UTC().AddDate(0, 0, fromToday).Format(time.DateOnly)
}

func (w *world) fail(key string) {
	w.t.Helper()
	w.finish(w.bot, board.Finish{Task: key, ClaimID: w.claim(w.bot, key), Status: board.Failed, Summary: "It broke"})
}

func TestAFailureIsStuckUntilItIsRetriedArchivedOrDismissed(t *testing.T) {
	w := newListeners(t)
	key := w.add()
	w.create(board.NewTask{BlockedBy: []string{key}, Assignee: "Cy", Subtasks: []board.NewSubtask{{Title: "Inherits the blocker"}}})
	w.told("cy assigned")
	w.stuck(w.ben)

	w.fail(key)
	list := w.stuck(w.ben, "WEB-2 blocked", "WEB-1 failed")
	equal(t, list[0].Blocker.Key, key)
	equal(t, list[1].Outcome.Summary, "It broke")
	w.told("ana failed", "cy stuck", "slack failed")
	w.told()

	try(w.Archive(ctx, w.ana, key, true)).must(t)
	w.stuck(w.ben, "WEB-2 blocked")
	w.reopen(key)
	w.stuck(w.ben)

	w.fail(key)
	try(w.Dismiss(ctx, w.bot, key, "")).refused(t, board.Forbidden, "Only a person")
	try(w.Dismiss(ctx, w.Person("Vic", board.Viewer).Actor, key, "")).refused(t, board.Forbidden)
	try(w.Dismiss(ctx, w.ana, key, "bored")).refused(t, board.Invalid)
	w.dismiss(key, "")
	w.dismiss(key, "")
	w.dismiss("WEB-2", board.StuckBlocked)
	w.update(w.ana, board.TaskChange{Task: "WEB-2", Priority: board.High})
	w.stuck(w.ben)
	w.told("ana failed", "slack failed")
	same(t, pluck(w.history(w.ana, key)[:2], func(e board.Event) board.Property { return e.Field }), board.PropDismissed, "")

	w.reopen(key)
	w.fail(key)
	w.stuck(w.ben, "WEB-2 blocked", "WEB-1 failed")
	w.update(w.ana, board.TaskChange{Task: "WEB-2", RemoveBlockedBy: []string{key}})
	w.stuck(w.ben, "WEB-1 failed")
}

func TestACancelledBlockerIsToldButNotToWhoeverCancelledIt(t *testing.T) {
	w := newListeners(t)
	key := w.add()
	w.create(board.NewTask{BlockedBy: []string{key}, Assignee: "Cy"})
	w.told("cy assigned")
	w.cancel(key)
	equal(t, w.stuck(w.ana, "WEB-2 blocked")[0].Blocker.Status, board.Cancelled)
	w.told("cy stuck", "slack stuck")
}

func TestALapsedClaimIsStuckUntilSomebodyTakesIt(t *testing.T) {
	w := newListeners(t)
	key := w.add()
	w.claim(w.rival, key)
	w.Clock.Advance(lease + time.Second)
	equal(t, w.stuck(w.ana, "WEB-1 lapsed")[0].Assistant.Name, "rival")
	equal(t, len(w.take()), 0) // a worker may yet take it
	w.told("ana stuck", "ben stuck", "slack stuck")
	w.told()
	w.claim(w.bot, key)
	w.stuck(w.ana)

	w.Clock.Advance(lease + time.Second)
	w.claim(w.bot, key)
	w.told()
}

func TestATaskIsOverdueFromTheDayAfterItsDueDate(t *testing.T) {
	w := newListeners(t)
	key := w.create(board.NewTask{Due: w.day(1)})
	w.Clock.Advance(24 * time.Hour)
	w.dismiss(key, "") // there is nothing to dismiss yet
	w.stuck(w.ana)
	w.told()
	w.Clock.Advance(24 * time.Hour)
	w.stuck(w.ana, "WEB-1 overdue")
	w.told("ana stuck", "slack stuck")
	w.Restart(0)
	w.told()

	w.dismiss(key, board.StuckOverdue)
	w.update(w.ana, board.TaskChange{Task: key, Due: w.day(0)})
	w.stuck(w.ana)
	w.Clock.Advance(24 * time.Hour)
	w.stuck(w.ana, "WEB-1 overdue")
	w.end(key, board.Completed)
	w.stuck(w.ana)
	w.told()
}

func TestAReadyTaskIsStuckWhileItsAssistantStaysAway(t *testing.T) {
	w := newListeners(t)
	token := try(w.Accounts.AddToken(ctx, w.ben, account.NewToken{Assistant: "night"})).must(t)
	call := func() { try(w.Accounts.ActorForToken(ctx, token, board.Scope{})).must(t) }
	key := w.create(board.NewTask{Assignee: "night"})
	w.create(board.NewTask{Assignee: "night", BlockedBy: []string{key}})
	w.create(board.NewTask{Assignee: "Ana"})
	w.told("ana assigned")
	w.Clock.Advance(50 * time.Minute)
	w.stuck(w.ana)
	call()
	w.Clock.Advance(50 * time.Minute)
	w.stuck(w.ana)
	w.told()
	w.Clock.Advance(10 * time.Minute)
	equal(t, w.stuck(w.ana, "WEB-1 assignee_absent")[0].Assistant.Name, "night")
	w.told("ana stuck", "ben stuck", "slack stuck")
	w.told()
	call()
	w.stuck(w.ana)
	w.Clock.Advance(time.Hour)
	w.stuck(w.ana, "WEB-1 assignee_absent")
	w.update(w.ana, board.TaskChange{Task: key, Assignee: "Ana"})
	w.stuck(w.ana)
}

func TestAQuestionThatNobodyCanAnswerIsStuck(t *testing.T) {
	w := newListeners(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	member := func(email string, m account.Membership) {
		ok(t, w.Accounts.SetMembership(ctx, board.Operator(), "SEC", email, m))
	}
	member("cy@example.com", account.PlainMembership)
	n := approval(w.create(board.NewTask{Project: "SEC"}))
	n.To = []string{"Cy"}
	id := w.ask(n)
	w.told("cy asked")
	member("cy@example.com", account.NoMembership)
	equal(t, w.stuck(w.ana, "SEC-1 unanswerable")[0].Question.ID, id)
	w.told("ana stuck")
	member("cy@example.com", account.PlainMembership)
	w.stuck(w.ana)
	member("cy@example.com", account.NoMembership)
	w.stuck(w.ana, "SEC-1 unanswerable")
	try(w.Readdress(ctx, w.ana, id, []string{"Ana"})).must(t)
	w.stuck(w.ana)
}

func TestANoticeIsDroppedOnceItsTaskIsNoLongerStuck(t *testing.T) {
	w := newListeners(t)
	w.create(board.NewTask{Due: w.day(-1)})
	w.told("ana stuck", "slack stuck")
	key := w.create(board.NewTask{Due: w.day(-1)})
	equal(t, len(w.take()), 0) // it is queued, and the channels pause
	w.update(w.ana, board.TaskChange{Task: key, Due: w.day(3)})
	w.told()
}

func TestWhatIsStuckComesByPriorityReasonAndAge(t *testing.T) {
	w := newWorld(t)
	w.create(board.NewTask{Due: w.day(-1)})
	w.create(board.NewTask{Due: w.day(-2)})
	for range 2 {
		w.fail(w.add())
		w.Clock.Advance(time.Second)
	}
	w.create(board.NewTask{Due: w.day(-1), Priority: board.Urgent, BlockedBy: []string{"WEB-3"}})
	w.stuck(w.ana, "WEB-5 blocked", "WEB-5 overdue", "WEB-3 failed", "WEB-4 failed", "WEB-2 overdue", "WEB-1 overdue")
}

func TestAnImportKeepsDismissalsAndNotifiesNobody(t *testing.T) {
	from := boardtest.New(t, board.Options{})
	w := newListeners(t)
	from.Project(board.NewProject{Key: "WEB"})
	ana := from.Person("Ana", board.Admin).Actor
	for _, n := range []board.NewTask{{}, {}, {BlockedBy: []string{"WEB-1"}}, {Due: w.day(-1)}} {
		n.Title = "A task"
		try(from.CreateTask(ctx, ana, n)).must(t)
	}
	for _, key := range []string{"WEB-1", "WEB-2"} {
		try(from.FinishTask(ctx, ana, board.Finish{Task: key, Status: board.Failed, Confirmed: true})).must(t)
	}
	try(from.Dismiss(ctx, ana, "WEB-1", "")).must(t)
	try(importExport(w.Board.Board, exported(t, from.Board, "WEB"), board.Import{Project: "WEB"})).must(t)
	w.stuck(w.ana, "WEB-3 blocked", "WEB-2 failed", "WEB-4 overdue")
	w.told()
}

func TestTheOverviewShowsNothingFromOutsideAScope(t *testing.T) {
	w := newWorld(t)
	start := w.Clock.Now()
	w.Project(board.NewProject{Key: "SEC", Private: true})
	secret := w.create(board.NewTask{Project: "SEC"})
	w.fail(secret)
	w.claimed(board.NewTask{Project: "SEC"})
	outside := w.add()
	epic := w.create(board.NewTask{Title: "Epic"})
	own := w.under(epic)
	w.create(board.NewTask{Parent: own, BlockedBy: []string{outside}})
	failed, held := w.under(own), w.under(own)
	w.fail(outside)
	w.Clock.Advance(time.Second)
	w.fail(failed)
	w.claim(w.bot, held)
	w.claimed(board.NewTask{})
	ok(t, w.DeleteTask(ctx, w.ana, w.add()))

	sees := func(a board.Actor, working, changed, ended, deleted int) {
		t.Helper()
		work := try(w.Working(ctx, a, "", board.Paging{})).must(t)
		changes := try(w.News(ctx, a, "", "1h")).must(t).Changes
		endings := try(w.Ended(ctx, a, "", start)).must(t)
		same(t, []int{work.Count, len(work.Items), changes.TaskCount, changes.Counts[board.ChangeCreated], endings.Counts.Total(), changes.Counts[board.ChangeDeleted]},
			working, working, changed, changed, ended, deleted)
	}
	sees(w.ana, 3, 9, 3, 1)
	for _, a := range []board.Actor{w.ben, w.rival, w.token(w.ana, account.NewToken{Assistant: "web", Scope: board.Scope{Project: "WEB"}})} {
		w.stuck(a, "WEB-4 blocked", "WEB-1 failed", "WEB-5 failed")
		sees(a, 2, 7, 2, 1)
		alike(t, a, []call{
			func(a board.Actor, key string) error { return try(w.Stuck(ctx, a, key, board.Paging{})).err },
			func(a board.Actor, key string) error { return try(w.Working(ctx, a, key, board.Paging{})).err },
			func(a board.Actor, key string) error { return try(w.Ended(ctx, a, key, start)).err },
			func(a board.Actor, key string) error { return try(w.News(ctx, a, key, "1h")).err },
		}, "SEC", "NONE")
		alike(t, a, []call{func(a board.Actor, key string) error { return try(w.Dismiss(ctx, a, key, "")).err }}, secret, "SEC-9")
	}

	// A task's token is not told how a subtask's blocker ended, but its own task's blockers are part of its brief.
	scoped := w.scoped(own)
	w.stuck(scoped, "WEB-5 failed")
	sees(scoped, 1, 4, 1, 0)
	equal(t, w.stuck(w.scoped("WEB-4"), "WEB-4 blocked")[0].Blocker.Key, outside)
	leaf := w.scoped(failed)
	equal(t, w.stuck(leaf, "WEB-5 failed")[0].ParentTitle, "")
	equal(t, try(w.Ended(ctx, leaf, "", start)).must(t).Groups[0].Parent, nil)
}

func TestALapseIsNotStuckWhileAPersonHasTheTask(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.claim(w.bot, key)
	w.Clock.Advance(lease + time.Second)
	w.stuck(w.ana, "WEB-1 lapsed")
	w.update(w.ana, board.TaskChange{Task: key, Assignee: "Ben"})
	w.stuck(w.ana)
	w.backfillAgrees()
	w.update(w.ana, board.TaskChange{Task: key, Assignee: "rival"})
	w.stuck(w.ana, "WEB-1 lapsed")
	w.backfillAgrees()
	w.update(w.ana, board.TaskChange{Task: key, Clear: []board.Property{board.PropAssignee}})
	w.stuck(w.ana, "WEB-1 lapsed")
	w.backfillAgrees()
}

func TestEachBlockerThatEndsBadlyMakesATaskStuckAnew(t *testing.T) {
	w := newListeners(t)
	blockers := []string{w.add(), w.add(), w.add()}
	key := w.create(board.NewTask{BlockedBy: blockers, Assignee: "Cy"})
	w.told("cy assigned")
	for _, i := range []int{1, 2, 0} {
		w.Clock.Advance(time.Second)
		w.cancel(blockers[i])
		equal(t, w.stuck(w.ana, "WEB-4 blocked")[0].Blocker.Key, blockers[i])
		w.told("cy stuck", "slack stuck")
		w.backfillAgrees()
		w.dismiss(key, board.StuckBlocked)
	}
	// Archiving an earlier one is no news.
	try(w.Archive(ctx, w.ana, blockers[1], true)).must(t)
	w.stuck(w.ana)
}

func TestEndedStepsAreArchivedAndPutBackWithTheirParent(t *testing.T) {
	w := newWorld(t)
	parent := w.add()
	done := w.under(parent)
	failed, held := w.under(done), w.under(parent)
	w.fail(failed)
	w.end(done, board.Completed)
	claim := w.claim(w.bot, held)
	w.cancel(parent)
	archived := func(want ...string) {
		t.Helper()
		same(t, slices.DeleteFunc([]string{parent, done, failed, held}, func(key string) bool { return !w.get(key).Archived }), want...)
	}
	w.stuck(w.ana, "WEB-3 failed")

	ok(t, w.ArchiveTasks(ctx, w.ana, []string{parent}))
	archived(parent, done, failed)
	w.stuck(w.ana)
	equal(t, w.counts(w.ana)[w.get(done).Column], 0)
	w.finish(w.bot, board.Finish{Task: held, ClaimID: claim, Status: board.Failed, Summary: "Late"})
	w.stuck(w.ana)
	w.backfillAgrees()

	try(w.Archive(ctx, w.ana, parent, false)).must(t)
	archived()
	w.stuck(w.ana, "WEB-3 failed", "WEB-4 failed")
	w.backfillAgrees()

	// This is how an earlier Docket left the steps of an archived task.
	try(w.Archive(ctx, w.ana, parent, true)).must(t)
	try(w.Archive(ctx, w.ana, done, false)).must(t)
	archived(parent, held)
	w.stuck(w.ana)
	w.backfillAgrees()

	w.reopen(parent)
	archived()
	w.stuck(w.ana, "WEB-4 failed", "WEB-3 failed")
}

// backfillAgrees wants the statements with which an upgrade fills the table stuck to give the rows that it has now.
func (w *world) backfillAgrees() {
	w.t.Helper()
	file := "sqlite/0014_directing.sql"
	if boardtest.OnPostgres() {
		file = "postgres/0004_directing.sql"
	}
	migration := string(try(fs.ReadFile(migrations.Files, file)).must(w.t))
	db := w.Raw()
	tx := try(db.BeginTx(ctx, nil)).must(w.t)
	defer func() { ok(w.t, errors.Join(tx.Rollback(), db.Close())) }()
	rows := func() (text string) {
		ok(w.t, tx.QueryRowContext(ctx, `SELECT COALESCE(string_agg(task_id || ' ' || reason || ' ' || subject, ', ' ORDER BY task_id, reason), '') FROM stuck`).Scan(&text))
		return text
	}
	tracked := rows()
	try(tx.ExecContext(ctx, `DELETE FROM stuck`)).must(w.t)
	for _, insert := range regexp.MustCompile(`INSERT INTO stuck [^;]*`).FindAllString(migration, -1) {
		try(tx.ExecContext(ctx, insert)).must(w.t)
	}
	equal(w.t, rows(), tracked)
}
