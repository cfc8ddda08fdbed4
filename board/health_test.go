package board_test

import (
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/notify"
)

func TestTheCensusCountsOnlyWhatIsOutstanding(t *testing.T) {
	w := newWorld(t)
	equal(t, try(w.Stats(ctx)).must(t), board.Stats{})
	done, _ := w.claimed(board.NewTask{})
	w.approve(w.ask(approval(done)))
	w.end(done, board.Completed)

	w.Clock.Advance(time.Minute)
	key, _ := w.claimed(board.NewTask{})
	w.ask(approval(key))
	w.Clock.Advance(time.Minute)
	w.ask(choice(key))
	for _, topic := range []string{"a", "b", "c"} {
		channel := try(w.Notifications.AddChannel(ctx, w.ana, notify.NewChannel{Kind: notify.NtfyChannel, Address: "https://ntfy.example.com/" + topic})).must(t)
		ok(t, w.Notifications.TestChannel(ctx, w.ana, channel.ID))
		w.Clock.Advance(time.Second)
	}
	taken := try(w.Notifications.TakeDeliveries(ctx, 0)).must(t)
	ok(t, w.Notifications.ReportDelivery(ctx, taken[0], notify.Report{}))
	ok(t, w.Notifications.ReportDelivery(ctx, taken[1], notify.Report{Error: "Down"}))

	equal(t, try(w.Stats(ctx)).must(t), board.Stats{
		OpenQuestions: 2, OldestQuestion: 63 * time.Second, Claims: 1, Deliveries: 2, OldestDelivery: 2 * time.Second, FailingChannels: 1,
	})
}

func TestProbesGiveUpOnADatabaseThatHangsAndLeaveItsConnectionsToOthers(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{Path: boardtest.Postgres(t)})
	raw := w.Raw()
	defer raw.Close()
	try(raw.Exec(`BEGIN; LOCK TABLE projects, questions`)).must(t)
	for range 20 {
		for _, err := range []error{w.Ping(ctx), try(w.Stats(ctx)).err} {
			refused(t, err, board.Unavailable)
			if cause := board.ErrorOf(err).Unwrap(); cause == nil {
				t.Fatalf("the probe waited for the database's own time limit: %v", err)
			}
		}
	}
	var queued int
	ok(t, raw.QueryRow(`SELECT count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database WHERE NOT granted AND datname = current_database()`).Scan(&queued))
	if queued > 2 {
		t.Errorf("probes hold %d connections", queued)
	}
	try(raw.Exec(`ROLLBACK`)).must(t)
	until(t, "the database answers again", func() bool { return w.Ping(ctx) == nil })
}
