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

func TestABacklogOfExpiredRequestsIsRemovedInSteps(t *testing.T) {
	t.Parallel()
	w := openWorld(t, board.Options{SweepEvery: time.Millisecond})
	w.create(board.NewTask{Title: "Recent", RequestID: "recent"})
	db := w.file()
	count := func() (n int) {
		ok(t, db.QueryRow(`SELECT count(*) FROM requests`).Scan(&n))
		return n
	}
	const backlog = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10005)
		INSERT INTO requests (actor_id, request_id, fingerprint, task_id, made, at) SELECT actor_id, 'old ' || i, '', task_id, '', i FROM requests, n`
	try(db.Exec(backlog)).must(t)
	w.Clock.Advance(time.Minute)
	until(t, "the sweeps have left only the recent request", func() bool { return count() == 1 })

	w = openWorld(t, board.Options{}) // with no sweeps
	w.create(board.NewTask{Title: "Recent", RequestID: "recent"})
	db = w.file()
	try(db.Exec(backlog)).must(t)
	ok(t, w.Tidy(ctx))
	equal(t, count(), 6)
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
