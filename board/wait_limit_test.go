package board_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/notify"
)

// crowded is a world with room for two waits, one for each assistant or person, and a task that nobody can claim.
func crowded(t *testing.T) (w *world, key string) {
	t.Parallel()
	w = openWorld(t, board.Options{MaxWaits: 2})
	w.StopPolling()
	key, _ = w.claimed(board.NewTask{})
	return w, key
}

// sit holds a wait until the function that it returns is called.
func (w *world) sit(a board.Actor, key string) (leave func()) {
	w.t.Helper()
	ctx, cancel := context.WithCancel(w.t.Context())
	before := w.Load().Waits
	ended := held(w, func() (board.Waited, error) {
		return w.Wait(ctx, a, board.Wait{Tasks: []string{key}, Timeout: time.Hour})
	})
	until(w.t, "the wait has a seat", func() bool { return w.Load().Waits > before })
	return func() {
		cancel()
		ended()
	}
}

func TestOneAssistantCannotTakeEverySeatAndAFullServerRefusesAll(t *testing.T) {
	w, key := crowded(t)
	wait := board.Wait{Tasks: []string{key}, Timeout: time.Minute}
	leave := w.sit(w.bot, key)
	try(w.Wait(ctx, w.token(w.ana, account.NewToken{Assistant: "bot"}), wait)).refused(t, board.RateLimited, "1 held waits and streams for each assistant")
	w.sit(w.ana, key)
	try(w.Wait(ctx, w.rival, wait)).refused(t, board.RateLimited, "2 held waits and streams on this server")
	equal(t, w.Load(), board.Load{Waits: 2, Limit: 2, Refused: 2})

	leave()
	w.sit(w.bot, key)()
	w.sit(w.rival, key)
}

func TestAFullServerRefusesEveryKindOfWaitAndStream(t *testing.T) {
	w, key := crowded(t)
	w.sit(w.rival, key)
	w.sit(w.ben, key)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	errBegan := errors.New("a stream began before it was refused")
	for _, err := range []error{
		try(w.ClaimTask(ctx, w.bot, board.NewClaim{Timeout: time.Minute})).err,
		try(w.Events(ctx, w.bot, board.Feed{Project: "WEB", Paging: board.Paging{Cursor: "now"}, Timeout: time.Minute})).err,
		try(w.AskPermission(ctx, w.bot, permission(key, ""))).err,
		w.FollowHandles(ctx, w.bot, nil, func([]board.Handle) error { return errBegan }),
		w.FollowChanges(ctx, w.bot, []board.Scope{{Task: key}}, func([]board.Scope) error { return errBegan }),
		w.FollowPulse(ctx, w.ana, func(board.Pulse) error { return errBegan }),
	} {
		refused(t, err, board.RateLimited, "on this server")
	}
	equal(t, len(w.get(key).Questions), 0)
	equal(t, w.Load(), board.Load{Waits: 2, Limit: 2, Refused: 6})
}

func TestAFullServerServesWhatNeedNotWait(t *testing.T) {
	w, key := crowded(t)
	w.sit(w.rival, key)
	w.sit(w.ben, key)
	answered, ready := w.ask(approval(key)), w.add()
	w.approve(answered)
	equal(t, try(w.Wait(ctx, w.bot, board.Wait{Question: answered, Timeout: time.Minute})).must(t).Ended, true)
	equal(t, try(w.Wait(ctx, w.bot, board.Wait{Tasks: []string{key}})).must(t).Ended, false)
	equal(t, try(w.ClaimTask(ctx, w.bot, board.NewClaim{Timeout: time.Minute})).must(t).Task.Key, ready)
	try(w.Events(ctx, w.bot, board.Feed{Project: "WEB", Timeout: time.Minute})).must(t)

	channel := try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.EmailChannel, Address: "ana@example.com"})).must(t)
	ok(t, w.Notifications.TestChannel(ctx, w.ana, channel.ID))
	ok(t, w.Notifications.AwaitTest(ctx, w.ana, channel.ID, time.Minute))
}

func TestAFullServerStillSendsNotifications(t *testing.T) {
	w, key := crowded(t)
	w.sit(w.rival, key)
	w.sit(w.ben, key)
	channel := try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.EmailChannel, Address: "ana@example.com"})).must(t)
	try(w.Notifications.TakeDeliveries(ctx, 50*time.Millisecond)).must(t)
	ok(t, w.Notifications.TestChannel(ctx, w.ana, channel.ID))
	equal(t, len(try(w.Notifications.TakeDeliveries(ctx, time.Minute)).must(t)), 1)
}

func TestAnAskerThatComesBackToAFullServerKeepsItsPrompt(t *testing.T) {
	w, key := crowded(t)
	n := permission(key, "again")
	id := w.stranded(n)
	w.sit(w.bot, key)
	try(w.AskPermission(ctx, w.bot, n)).refused(t, board.RateLimited)
	w.approve(id)
	equal(t, try(w.AskPermission(ctx, w.bot, n)).must(t).State, board.Accepted)
}

func TestAPromptThatIsRefusedGivesBackItsSeat(t *testing.T) {
	w, _ := crowded(t)
	try(w.AskPermission(ctx, w.bot, permission("WEB-9", ""))).refused(t, board.NotFound)
	equal(t, w.Load().Waits, 0)
}
