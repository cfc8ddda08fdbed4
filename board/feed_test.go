package board_test

import (
	"testing"
	"time"

	"docket/board"
)

func (w *world) feed(a board.Actor, cursor string, limit int) reply[board.Page[board.TaskEvent]] {
	return try(w.Events(ctx, a, board.Feed{Project: "WEB", Paging: board.Paging{Cursor: cursor, Limit: limit}}))
}

func (w *world) following(a board.Actor) func() reply[board.Page[board.TaskEvent]] {
	f := board.Feed{Project: "WEB", Paging: board.Paging{Cursor: w.feed(a, "now", 0).must(w.t).Next}, Timeout: time.Hour}
	return held(w, func() (board.Page[board.TaskEvent], error) { return w.Events(ctx, a, f) })
}

func fed(page board.Page[board.TaskEvent]) []string {
	return pluck(page.Items, func(e board.TaskEvent) string { return e.Task + " " + string(e.Kind) })
}

func TestAFeedGivesEachEventOnceOldestFirstAndNeverEnds(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	start := w.feed(w.bot, "", 0).must(t)
	same(t, fed(start))
	w.claim(w.bot, w.add())
	w.create(board.NewTask{Project: "OPS"})
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{Name: "A setting is no task's event"}))
	w.add()

	first := w.feed(w.bot, start.Next, 2).must(t)
	same(t, fed(first), "WEB-1 created", "WEB-1 claimed")
	second := w.feed(w.bot, first.Next, 2).must(t)
	same(t, fed(second), "WEB-2 created")
	end := w.feed(w.bot, second.Next, 2).must(t)
	same(t, fed(end))
	equal(t, end.Next, second.Next)
	equal(t, w.feed(w.bot, "now", 0).must(t).Next, second.Next)
	same(t, fed(w.feed(w.bot, first.Cursors[0], 0).must(t)), "WEB-1 claimed", "WEB-2 created")
}

func TestATaskScopesFeedTellsNothingOfOtherWork(t *testing.T) {
	w := newWorld(t)
	mine, other := w.add(), w.add()
	scoped := w.scoped(mine)
	w.update(w.ana, board.TaskChange{Task: w.under(mine), AddBlockedBy: []string{other}})
	seen := w.feed(scoped, "", 0).must(t)
	for _, e := range seen.Items {
		if e.Task == other || e.After == other {
			t.Errorf("the feed names %s: %+v", other, e)
		}
	}
	equal(t, fed(seen)[len(seen.Items)-1], "WEB-3 changed")

	w.claim(w.bot, other)
	equal(t, w.feed(scoped, "now", 0).must(t).Next, seen.Next)
	equal(t, w.feed(scoped, seen.Next, 0).must(t).Next, seen.Next)
	// Were it taken, trying cursors would count the events outside.
	w.feed(scoped, w.feed(w.bot, "now", 0).must(t).Next, 0).refused(t, board.Invalid, "ahead")
}

func TestAFeedRefusesACursorThatWouldMissEvents(t *testing.T) {
	w := newWorld(t)
	w.add()
	w.feed(w.bot, "c_zz", 0).refused(t, board.Invalid, "ahead")
	w.feed(w.bot, "yesterday", 0).refused(t, board.Invalid, "not from this list")
}

func TestAFeedsCursorOutlivesTheDeletionOfItsEvent(t *testing.T) {
	w := newWorld(t)
	parent := w.add()
	child, scoped := w.under(parent), w.scoped(parent)
	w.claim(w.bot, child)
	cursor := w.feed(scoped, "now", 0).must(t).Next
	ok(t, w.DeleteTask(ctx, w.ana, child))
	same(t, fed(w.feed(scoped, cursor, 0).must(t)), "WEB-2 deleted")

	ok(t, w.DeleteTask(ctx, w.ana, parent))
	page := w.feed(w.bot, cursor, 0).must(t)
	same(t, fed(page), "WEB-1 deleted")
	equal(t, page.Items[0].Before, parent)
}

func TestAHeldFeedWakesOnlyForAnEventInScope(t *testing.T) {
	w := newWorld(t)
	mine, other := w.add(), w.add()
	next := w.following(w.scoped(mine))
	w.claim(w.bot, other)
	w.claim(w.bot, mine)
	same(t, fed(next().must(t)), "WEB-1 claimed")
}

func TestLosingAccessEndsAHeldFeed(t *testing.T) {
	w := newWorld(t)
	revoked, shutOut := w.following(w.bot), w.following(w.rival)
	ok(t, w.Accounts.Revoke(ctx, w.ana, "bot"))
	revoked().refused(t, board.Forbidden, "revoked")
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	shutOut().refused(t, board.NotFound)
}
