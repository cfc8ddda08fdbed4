package board_test

import (
	"testing"
	"time"

	"docket/board"
)

func TestTheSweepSettlesDeadlinesAndTidiesWithoutAnyCall(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SweepEvery: time.Millisecond})
	w.claimed(board.NewTask{RequestID: "once"})
	w.Clock.Advance(25 * time.Hour)
	db := w.file()
	until(t, "the claim and the request are gone", func() bool {
		var left int
		ok(t, db.QueryRow(`SELECT (SELECT count(*) FROM claims WHERE ending = '') + (SELECT count(*) FROM requests)`).Scan(&left))
		return left == 0
	})
	equal(t, w.history(w.ana, "WEB-1")[0].After, string(board.Lapsed))
}

func TestDeadlinesAreSettledEarliestFirst(t *testing.T) {
	w := newWorld(t)
	for _, expiresIn := range []time.Duration{2 * lease, lease / 2} {
		n := approval(w.add())
		n.ExpiresIn = expiresIn
		w.ask(n)
	}
	w.claimed(board.NewTask{})
	before := try(w.Events(ctx, w.ana, board.Feed{Project: "WEB", Paging: board.Paging{Cursor: "now"}})).must(t).Next
	w.Clock.Advance(3 * lease)
	events := try(w.Events(ctx, w.ana, board.Feed{Project: "WEB", Paging: board.Paging{Cursor: before}})).must(t).Items
	same(t, pluck(events, func(e board.TaskEvent) string { return e.Task + " " + e.After }), "WEB-2 expired", "WEB-3 lapsed", "WEB-1 expired")
}
