package board_test

import (
	"testing"

	"docket/board"
)

func TestTheNextWriteMeetsAChangeOfRights(t *testing.T) {
	toBen := func(c board.PersonChange) func(*board.Board) error {
		return func(b *board.Board) error { return b.UpdatePerson(ctx, board.Operator(), "ben@example.com", c) }
	}
	for name, change := range map[string]func(*board.Board) error{
		"revoked":  func(b *board.Board) error { return b.Revoke(ctx, board.Operator(), "rival") },
		"disabled": toBen(board.PersonChange{Disabled: new(true)}),
		"demoted":  toBen(board.PersonChange{Role: board.Viewer}),
	} {
		for where, on := range map[string]func(*world) *board.Board{
			"here":               func(w *world) *board.Board { return w.Board.Board },
			"by another program": func(w *world) *board.Board { return w.node(w.Clock.Now) },
		} {
			t.Run(name+" "+where, func(t *testing.T) {
				w := newWorld(t)
				other, n := on(w), board.NewComment{Task: w.add(), Body: "Hello"}
				w.comment(w.rival, n).must(t)
				ok(t, change(other))
				w.comment(w.rival, n).refused(t, board.Forbidden)
			})
		}
	}
}
