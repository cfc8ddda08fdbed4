package board_test

import (
	"testing"
	"time"

	"docket/board"
)

func TestANewCommentIsShownAsItWillBeRead(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.Clock.Advance(time.Minute)
	n := board.NewComment{Task: key, Body: "Over to @Ana", RequestID: "r1"}
	added := w.comment(w.bot, n).must(t)
	same(t, added.Mentions, "Ana")
	equal(t, try(w.Comment(ctx, w.bot, added.ID)).must(t), added)
	equal(t, w.comment(w.bot, n).must(t), added)
	equal(t, try(w.Task(ctx, w.bot, key)).must(t).UpdatedAt, added.At)
}

func TestOnlyTheHolderWhoCommentsIsToldToStop(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.claim(w.bot, key)
	stands := func(a board.Actor, mustStop bool) {
		t.Helper()
		_, standing, err := w.AddComment(ctx, a, board.NewComment{Task: key, Body: "Hello", RequestID: "r1"})
		ok(t, err)
		equal(t, standing, board.Standing{Task: key, MustStop: mustStop})
	}
	stands(w.bot, false)
	try(w.CancelTasks(ctx, w.ana, board.Cancel{Tasks: []string{key}})).must(t)
	stands(w.bot, true) // in a repeat too
	stands(w.ana, false)
	stands(w.rival, false)
}
