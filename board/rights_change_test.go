package board_test

import (
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestTheNextWriteMeetsAChangeOfRights(t *testing.T) {
	toBen := func(c account.PersonChange) func(*board.Board) error {
		return func(b *board.Board) error {
			return b.Accounts.UpdatePerson(ctx, board.Operator(), "ben@example.com", c)
		}
	}
	for name, change := range map[string]func(*board.Board) error{
		"revoked":  func(b *board.Board) error { return b.Accounts.Revoke(ctx, board.Operator(), "rival") },
		"disabled": toBen(account.PersonChange{Disabled: new(true)}),
		"demoted":  toBen(account.PersonChange{Role: board.Viewer}),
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
