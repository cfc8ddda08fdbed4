package board_test

import (
	"context"
	"testing"
	"time"

	"docket/board"
)

func TestAWaitReturnsWithTheAnswer(t *testing.T) {
	w := newWorld(t)
	id := w.ask(approval(w.add()))
	equal(t, try(w.Wait(ctx, w.bot, board.Wait{Question: id, Timeout: time.Millisecond})).must(t).Ended, false)
	wait := w.waiting(w.bot, board.Wait{Question: id})
	w.answer(w.ana, board.NewAnswer{Question: id, Note: "Go"}).must(t)
	equal(t, wait().must(t).Question.Answer.Note, "Go")
	equal(t, w.Watchers(), 0)
}

func TestAWaitNoticesWhatAnotherProgramWrote(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{})
	id := w.ask(approval(w.add()))
	wait := w.waiting(w.bot, board.Wait{Question: id})
	try(w.command().AnswerQuestion(ctx, w.ana, board.NewAnswer{Question: id})).must(t)
	equal(t, wait().must(t).Question.State, board.Accepted)
}

func TestAWaitForTasksEndsWithAllOrAny(t *testing.T) {
	w := newWorld(t)
	tasks := []string{w.add(), w.add()}
	all, first := w.waiting(w.bot, board.Wait{Tasks: tasks}), w.waiting(w.bot, board.Wait{Tasks: tasks, Any: true})
	w.finish(w.rival, board.Finish{Task: tasks[1], Status: board.Completed, Result: "42"})
	equal(t, first().must(t).Tasks[1].Outcome.Result, "42")
	equal(t, try(w.Wait(ctx, w.bot, board.Wait{Tasks: tasks})).must(t).Ended, false)
	w.end(tasks[0], board.Failed)
	equal(t, all().must(t).Ended, true)
	try(w.Wait(ctx, w.bot, board.Wait{})).refused(t, board.Invalid)
	try(w.Wait(ctx, w.bot, board.Wait{Tasks: tasks, Timeout: -1})).refused(t, board.Invalid)
}

func TestAHoldersWaitReturnsWhenItShouldStop(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	forOther := board.Wait{Tasks: []string{w.add()}, ClaimID: claim}
	wait := w.waiting(w.bot, forOther)
	w.cancel(key)
	equal(t, wait().must(t).CancelRequested, key)
	key, forOther.ClaimID = w.claimed(board.NewTask{})
	wait = w.waiting(w.bot, forOther)
	try(w.TakeBack(ctx, w.ana, key)).must(t)
	contains(t, wait().must(t).ClaimLost, key, "taken back", "claim_task")
}

func TestAWaitInProgressRenewsItsClaim(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	other := w.add()
	w.Clock.Advance(time.Minute)
	wait := w.waiting(w.bot, board.Wait{Tasks: []string{other}, ClaimID: claim})
	until(t, "the start of the wait has renewed it", func() bool { return w.left(key) == lease })
	w.Clock.Advance(lease - time.Minute)
	w.end(other, board.Completed)
	equal(t, wait().must(t).Ended, true)
	equal(t, w.left(key), lease)
}

func TestAClaimCanWaitForWork(t *testing.T) {
	w := newWorld(t)
	blocker, _ := w.claimed(board.NewTask{})
	next := w.create(board.NewTask{BlockedBy: []string{blocker}})
	claim := held(w, func() (board.Claimed, error) { return w.ClaimTask(ctx, w.rival, board.NewClaim{Timeout: time.Hour}) })
	w.end(blocker, board.Completed)
	equal(t, claim().must(t).Task.Key, next)
}

func TestAWaitEndsWithItsAccessItsCallerOrTheServer(t *testing.T) {
	w := newWorld(t)
	forTask := board.Wait{Tasks: []string{w.add()}, Timeout: time.Hour}
	wait := w.waiting(w.rival, forTask)
	ok(t, w.Accounts.Revoke(ctx, w.ben, "rival"))
	equal[error](t, wait().err, board.ErrCredential)

	call, hangUp := context.WithCancel(ctx)
	wait = held(w, func() (board.Waited, error) { return w.Wait(call, w.bot, forTask) })
	hangUp()
	wait().refused(t, board.Unavailable)

	wait = w.waiting(w.bot, forTask)
	w.Drain()
	equal(t, wait().must(t).Ended, false)
}
