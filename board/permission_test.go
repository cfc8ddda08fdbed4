package board_test

import (
	"context"
	"testing"
	"time"

	"docket/board"
)

func permission(task, requestID string) board.NewPermission {
	return board.NewPermission{Task: task, Prompt: "Run this once?", ExactAction: "make", Timeout: time.Hour, RequestID: requestID}
}

// prompting asks as bot, and returns the newest question in Ana's inbox.
func (w *world) prompting(ctx context.Context, n board.NewPermission) (id string, ended func() reply[board.Question]) {
	w.t.Helper()
	ended = held(w, func() (board.Question, error) { return w.AskPermission(ctx, w.bot, n) })
	return w.inbox(w.ana, board.ForMe)[0], ended
}

// stranded is a prompt whose server stopped for a while, and whose asker is not back yet.
func (w *world) stranded(n board.NewPermission) string {
	w.t.Helper()
	id, ended := w.prompting(ctx, n)
	w.Drain()
	ended().refused(w.t, board.Unavailable)
	w.Restart(time.Minute)
	w.StopPolling()
	equal(w.t, w.question(id).State, board.Unanswered)
	return id
}

func TestOnlyTheOwnerDecidesAPermissionAndItsApprovalServesOnce(t *testing.T) {
	w := newWorld(t)
	n := permission(w.add(), "once")
	id, ended := w.prompting(ctx, n)
	w.answer(w.ben, board.NewAnswer{Question: id}).refused(t, board.Forbidden)
	w.answer(w.bot, board.NewAnswer{Question: id}).refused(t, board.Forbidden)
	w.answer(w.ana, board.NewAnswer{Question: id, ExactAction: new("make all")}).refused(t, board.Invalid)
	w.approve(id)
	equal(t, ended().must(t).State, board.Accepted)
	try(w.AskPermission(ctx, w.bot, n)).refused(t, board.Conflict)
	try(w.AskPermission(ctx, w.ana, n)).refused(t, board.Forbidden)
}

func TestAPermissionIsWithdrawnWhenItsAskerHangsUp(t *testing.T) {
	w := newWorld(t)
	key, _ := w.claimed(board.NewTask{})
	call, hangUp := context.WithCancel(ctx)
	id, ended := w.prompting(call, permission(key, "gone"))
	w.is(key, board.InputRequired, "Needs input")
	hangUp()
	ended().refused(t, board.Unavailable)
	equal(t, w.question(id).State, board.Withdrawn)
	w.is(key, board.Working, "In progress")
}

func TestAPermissionWhoseAskerNeverComesBackLapses(t *testing.T) {
	w := newWorld(t)
	n := permission(w.add(), "late")
	id := w.stranded(n)
	w.Clock.Advance(15 * time.Second)
	w.answer(w.ana, board.NewAnswer{Question: id}).refused(t, board.Conflict)
	equal(t, try(w.AskPermission(ctx, w.bot, n)).must(t).State, board.Withdrawn)
}

func TestAnAskerThatComesBackFindsItsApproval(t *testing.T) {
	w := newWorld(t)
	n := permission(w.add(), "back")
	id := w.stranded(n)
	w.approve(id)
	other := n
	other.ExactAction = "make clean"
	try(w.AskPermission(ctx, w.bot, other)).refused(t, board.Conflict)
	n.Timeout = time.Minute
	w.Clock.Advance(time.Second)
	equal(t, try(w.AskPermission(ctx, w.bot, n)).must(t).State, board.Accepted)
	equal(t, w.question(id).CollectedAt, w.Clock.Now())
	equal(t, w.question(id).Undelivered, false)
}

func TestAnApprovalThatNobodyWaitedForIsNeitherCollectableNorUsable(t *testing.T) {
	w := newWorld(t)
	n := permission(w.add(), "void")
	id := w.stranded(n)
	w.approve(id)
	equal(t, try(w.Overview(ctx, w.bot, "")).must(t).QuestionCount, 0)
	try(w.Task(ctx, w.bot, n.Task)).must(t)
	equal(t, w.question(id).CollectedAt.IsZero(), true)
	equal(t, w.question(id).Undelivered, false) // its asker may yet come back
	w.Clock.Advance(15 * time.Second)
	try(w.AskPermission(ctx, w.bot, n)).refused(t, board.Conflict)
	equal(t, w.question(id).CollectedAt.IsZero(), true)
	equal(t, w.question(id).Undelivered, true)
}
