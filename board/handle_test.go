package board_test

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func (w *world) handleFor(a board.Actor, wait board.Wait) string {
	w.t.Helper()
	h := try(w.WaitWithHandle(ctx, a, wait)).must(w.t)
	equal(w.t, h.Status, board.Working)
	return h.ID
}

func (w *world) poll(id string) board.Handle {
	w.t.Helper()
	return try(w.Handle(ctx, w.bot, id)).must(w.t)
}

func TestAHandleEndsWheneverThePlainWaitWould(t *testing.T) {
	w := newWorld(t)
	for name, end := range map[string]func(held, other string){
		"the task ends":           func(_, other string) { w.end(other, board.Failed) },
		"a cancel is requested":   func(held, _ string) { w.cancel(held) },
		"the claim lapses":        func(string, string) { w.Clock.Advance(lease) },
		"the claim is taken back": func(held, _ string) { try(w.TakeBack(ctx, w.ana, held)).must(t) },
		"a person ends the held":  func(held, _ string) { w.end(held, board.Completed) },
	} {
		held, claim := w.claimed(board.NewTask{})
		wait := board.Wait{Tasks: []string{w.add(), w.add()}, Any: true, ClaimID: claim}
		id := w.handleFor(w.bot, wait)
		end(held, wait.Tasks[1])
		if h := w.poll(id); h.Status != board.Completed {
			t.Errorf("%s: the handle is %s", name, h.Status)
		} else {
			plain := try(w.Wait(ctx, w.bot, wait)).must(t)
			equal(t, string(try(json.Marshal(h.Reply.Waited)).must(t)), string(try(json.Marshal(plain)).must(t)))
		}
	}
}

func TestAnExpiredQuestionEndsItsHandleUnapproved(t *testing.T) {
	w := newWorld(t)
	n := approval("")
	n.ExpiresIn = time.Hour
	id := try(w.AskWithHandle(ctx, w.bot, n)).must(t).ID
	w.Clock.Advance(time.Hour)
	equal(t, w.poll(id).Reply.Waited.Question.State, board.Expired)
}

func TestPollsKeepAClaimAliveAndAreAskedForOftenEnough(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	claim := try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: key, Lease: 20 * time.Second})).must(t).ClaimID
	id := w.handleFor(w.bot, board.Wait{Tasks: []string{w.add()}, ClaimID: claim})
	for range 100 {
		w.Clock.Advance(w.poll(id).PollInterval)
	}
	equal(t, w.poll(id).PollInterval, 5*time.Second)
	w.is(key, board.Working, "In progress")
}

func TestThePollIntervalGrowsWithAgeAndLoad(t *testing.T) {
	w := newWorld(t)
	id := w.handleFor(w.bot, board.Wait{Tasks: []string{w.add()}})
	equal(t, w.poll(id).PollInterval, time.Second)
	for range 1000 {
		w.poll(id)
	}
	equal(t, w.poll(id).PollInterval, 2*time.Second)
	w.Clock.Advance(time.Minute)
	equal(t, w.poll(id).PollInterval, 7*time.Second)
	w.Clock.Advance(time.Hour)
	w.unchanged(func() { equal(t, w.poll(id).PollInterval, 30*time.Second) })
}

func TestALateEndLeavesTimeToCollectAndOnlyReadingCollects(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{HandleTTL: 10 * time.Hour})
	h := try(w.AskWithHandle(ctx, w.bot, approval(w.add()))).must(t)
	equal(t, try(w.AskWithHandle(ctx, w.bot, approval("WEB-1"))).must(t).ID, h.ID)
	w.Clock.Advance(9 * time.Hour)
	w.approve(h.Pending.Question.ID)
	w.end("WEB-1", board.Completed)
	w.reopen("WEB-1")
	equal(t, w.question(h.Pending.Question.ID).CollectedAt, time.Time{})

	w.Clock.Advance(9 * time.Hour)
	equal(t, w.poll(h.ID).Reply.Task.Status, board.Working)
	equal(t, w.question(h.Pending.Question.ID).CollectedAt, w.Clock.Now())
}

func TestAReplyKeepsToTheHandlesScopeWhoeverEndsIt(t *testing.T) {
	w := newWorld(t)
	outside, epic := w.add(), w.add()
	scoped := w.scoped(epic)
	h := try(w.CreateWithHandle(ctx, scoped, board.NewTask{Title: "Step"})).must(t)
	key := h.Pending.Task.Key
	w.update(w.ana, board.TaskChange{Task: key, AddBlockedBy: []string{outside}})
	w.end(key, board.Completed)
	w.reopen(key)
	same(t, try(w.Handle(ctx, scoped, h.ID)).must(t).Reply.Task.BlockedBy)
}

func TestAHandleFollowsItsAssistantsRightsNow(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "SEC", Private: true})
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "SEC", "ben@example.com", account.PlainMembership))
	h := try(w.CreateWithHandle(ctx, w.rival, board.NewTask{Project: "SEC", Title: "A"})).must(t)
	reader := w.token(w.ben, account.NewToken{Assistant: "rival", ReadOnly: true})
	refused(t, w.CancelHandle(ctx, reader, h.ID), board.Forbidden, "read-only")
	ok(t, w.CancelHandle(ctx, reader, w.handleFor(reader, board.Wait{Tasks: []string{"SEC-1"}})))
	try(w.WaitWithHandle(ctx, w.ana, board.Wait{Tasks: []string{"SEC-1"}})).refused(t, board.Forbidden)

	ok(t, w.Accounts.SetMembership(ctx, w.ana, "SEC", "ben@example.com", account.NoMembership))
	try(w.Handle(ctx, w.rival, h.ID)).refused(t, board.NotFound)
}

func TestPastTheLimitOfOpenHandlesNothingIsMade(t *testing.T) {
	w := newWorld(t)
	id := w.handleFor(w.bot, board.Wait{Tasks: []string{w.add()}})
	try(w.file().Exec(`WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
		INSERT INTO handles (public_id, assistant_id, kind, until_any, claim_id, life_ms, created_at, expires_at, cancel_requested, status)
		SELECT i, assistant_id, kind, FALSE, '', life_ms, created_at, expires_at, FALSE, status FROM n, handles`)).must(t)
	w.unchanged(func() {
		try(w.CreateWithHandle(ctx, w.bot, board.NewTask{Title: "A"})).refused(t, board.TooLarge, "10000")
		try(w.AskWithHandle(ctx, w.bot, approval(""))).refused(t, board.TooLarge, "10000")
	})
	w.handleFor(w.rival, board.Wait{Tasks: []string{"WEB-1"}})
	ok(t, w.CancelHandle(ctx, w.bot, id))
	w.handleFor(w.bot, board.Wait{Tasks: []string{"WEB-1"}})
}

func TestExpiredHandlesAreRemovedAndTheirTasksStay(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SweepEvery: time.Millisecond, HandleTTL: time.Hour})
	try(w.CreateWithHandle(ctx, w.bot, board.NewTask{Title: "A"})).must(t)
	w.Clock.Advance(time.Hour)
	db := w.file()
	until(t, "the sweep removes it", func() (gone bool) {
		ok(t, db.QueryRow(`SELECT NOT EXISTS (SELECT 1 FROM handles) AND NOT EXISTS (SELECT 1 FROM handle_tasks)`).Scan(&gone))
		return gone
	})
	w.is("WEB-1", board.Working, "Ready")
}

func TestAFollowerIsWokenWithoutThePoll(t *testing.T) {
	w := newWorld(t)
	epic := w.add()
	step := w.under(w.under(epic))
	id := w.handleFor(w.bot, board.Wait{Tasks: []string{epic}})
	following, stop := context.WithCancel(ctx)
	var latest atomic.Pointer[board.Handle]
	done := held(w, func() (any, error) {
		return nil, w.FollowHandles(following, w.bot, []string{id}, func(all []board.Handle) error {
			if len(all) > 0 {
				latest.Store(&all[0])
			}
			return nil
		})
	})
	until(t, "it tells the state", func() bool { return latest.Load() != nil })
	w.ask(choice(step))
	until(t, "it tells of the question", func() bool { return latest.Load().Pending.Question != nil })
	ok(t, w.CancelHandle(ctx, w.bot, id))
	until(t, "it tells of the cancel", func() bool { return latest.Load().Status == board.Cancelled })
	stop()
	done().refused(t, board.Unavailable)
}

func TestAReplyIsAsThingsStoodAtTheEndHoweverLateItIsRead(t *testing.T) {
	w := newWorld(t)
	held, claim := w.claimed(board.NewTask{})
	first, second := w.add(), w.add()
	told, either := w.handleFor(w.bot, board.Wait{Tasks: []string{second}, ClaimID: claim}), w.handleFor(w.bot, board.Wait{Tasks: []string{first, second}, Any: true})
	w.cancel(held)
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Cancelled})
	w.end(first, board.Completed)
	w.end(second, board.Completed)
	equal(t, w.poll(told).Reply.Waited.CancelRequested, held)
	equal(t, w.poll(either).Reply.Waited.Tasks[1].Status, board.Working)

	// Another copy's later claim must not reach the copy that lost its own.
	held, claim = w.claimed(board.NewTask{})
	asked := try(w.AskWithHandle(ctx, w.bot, approval(held))).must(t)
	w.approve(asked.Pending.Question.ID)
	w.Clock.Advance(lease)
	w.claim(w.bot, held)
	equal(t, w.poll(asked.ID).Reply.Task.Claim.ID, claim)
}

func TestObeyingThePollIntervalKeepsEvenAShortLivedHandle(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{HandleTTL: 3 * time.Second})
	id := w.handleFor(w.bot, board.Wait{Tasks: []string{w.add()}})
	for range 100 {
		w.Clock.Advance(w.poll(id).PollInterval)
	}
}

func TestAHandlesUpdateTimeNeverGoesBack(t *testing.T) {
	w := newWorld(t)
	epic := w.add()
	step, id := w.under(epic), w.handleFor(w.bot, board.Wait{Tasks: []string{epic}})
	w.Clock.Advance(time.Minute)
	question := w.ask(approval(step))
	equal(t, w.poll(id).UpdatedAt, w.Clock.Now())
	w.Clock.Advance(time.Minute)
	w.approve(question)
	equal(t, w.poll(id).UpdatedAt, w.Clock.Now())
}
