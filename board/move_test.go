package board_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"docket/board"
)

func (w *world) move(m board.Move) reply[board.Task] { return try(w.MoveTask(ctx, w.ana, m)) }

func (w *world) ready() []string {
	return w.list(w.ana, board.TaskFilter{Project: "WEB", Column: "Ready", Paging: board.Paging{Limit: 100}})
}

func TestAColumnKeepsTheOrderThatItsCardsWerePutIn(t *testing.T) {
	w := newWorld(t)
	for range 6 {
		w.add()
	}
	rapid.Check(t, func(rt *rapid.T) {
		order := w.ready()
		from := rapid.IntRange(0, len(order)-1).Draw(rt, "from")
		m, rest := board.Move{Task: order[from]}, slices.Delete(slices.Clone(order), from, from+1)
		to := rapid.IntRange(0, len(rest)-1).Draw(rt, "to")
		switch rapid.SampledFrom([]string{"before", "after", "top", "bottom", "up", "down"}).Draw(rt, "how") {
		case "before":
			m.Before = rest[to]
		case "after":
			m.After, to = rest[to], to+1
		case "top":
			m.Top, to = true, 0
		case "up":
			m.Up, to = true, max(from-1, 0)
		case "down":
			m.Down, to = true, min(from+1, len(rest))
		default:
			to = len(rest)
		}
		w.move(m).must(t)
		same(t, w.ready(), slices.Insert(rest, to, m.Task)...)
	})
}

func TestThereIsAlwaysRoomBetweenTwoCards(t *testing.T) {
	w := newWorld(t)
	want, last := []string{w.add()}, w.add()
	for range 40 {
		want = append(want, w.move(board.Move{Task: w.add(), Before: last}).must(t).Key)
	}
	same(t, w.ready(), append(want, last)...)
	equal(t, try(w.ClaimTask(ctx, w.bot, board.NewClaim{})).must(t).Task.Key, want[0])
}

func TestANeighbourThatHasLeftIsPassedOver(t *testing.T) {
	w := newWorld(t)
	first, gone, last, moved := w.add(), w.add(), w.add(), w.add()
	w.claim(w.bot, gone)
	w.move(board.Move{Task: moved, Before: gone, After: first}).must(t)
	same(t, w.ready(), first, moved, last)
}

func TestAMoveDoesWhatItsColumnMeans(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	for _, step := range []struct {
		column string
		status board.Status
	}{{"Done", board.Completed}, {"In progress", board.Working}, {"Failed", board.Failed}, {"Ready", board.Working}, {"Cancelled", board.Cancelled}} {
		w.move(board.Move{Task: key, Column: step.column}).must(t)
		w.is(key, step.status, step.column)
	}
	equal(t, w.get(key).Attempt, 3)

	held, _ := w.claimed(board.NewTask{})
	equal(t, w.move(board.Move{Task: held, Column: "Cancelled"}).must(t).CancelRequested, true)

	asking, open := w.add(), w.add()
	w.ask(approval(asking))
	w.unchanged(func() {
		w.move(board.Move{Task: asking, Column: "Backlog"}).refused(t, board.Conflict, "waiting for an answer")
		w.move(board.Move{Task: asking, Column: "Done"}).refused(t, board.Conflict, "withdraws 1 open question")
		w.move(board.Move{Task: asking, Top: true}).refused(t, board.Conflict, "its own order")
		w.move(board.Move{Task: key, Column: "Done"}).refused(t, board.Conflict, "has ended")
		w.move(board.Move{Task: open, Column: "Needs input"}).refused(t, board.Invalid, "ask a question")
		w.move(board.Move{Task: open, Column: "Nowhere"}).refused(t, board.Invalid, "no column")
		try(w.MoveTask(ctx, w.bot, board.Move{Task: key, Column: "Ready"})).refused(t, board.Forbidden)
	})
}

func TestACardMovesToAPlaceThatIsMadeWhereItsRankWas(t *testing.T) {
	w := newWorld(t)
	want, last := []string{w.add()}, w.add()
	for range 16 { // which uses up the room between two cards
		want = append(want, w.move(board.Move{Task: w.add(), Before: last}).must(t).Key)
	}
	moved := w.move(board.Move{Task: want[1], Before: last}).must(t).Key
	same(t, w.ready(), append(slices.Delete(want, 1, 2), moved, last)...)
}
