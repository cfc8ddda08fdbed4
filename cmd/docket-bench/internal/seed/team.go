package seed

import (
	"context"
	"math/rand/v2"
	"strings"

	"docket/board"
	"docket/board/account"
)

// Password is that of everybody in [People].
const Password = "only for the benchmark"

// People have accounts. The first is the admin, and half the open questions are for her.
var People = people(`Ana Ben Chloe Dev Elif Femi Greta Hiro Ines Jon Kavya Luis Mei Noor Omar Petra Quinn Rosa Sam Tariq`)

func people(names string) (all []board.PortableWho) {
	for name := range strings.FieldsSeq(names) {
		all = append(all, board.PortableWho{Name: name, Email: strings.ToLower(name) + "@example.com"})
	}
	return all
}

func assistantOf(owner board.PortableWho) board.PortableWho {
	owner.Assistant = owner.Name + "'s helper"
	return owner
}

func anybody(r *rand.Rand) board.PortableWho {
	if r.IntN(2) == 0 {
		return assistantOf(pick(r, People))
	}
	return pick(r, People)
}

func addTeam(ctx context.Context, b *board.Board) error {
	for i, p := range People {
		person := account.NewPerson{Email: p.Email, Name: p.Name, Password: Password}
		if i == 0 {
			person.Role = board.Admin
		}
		if err := b.Accounts.AddPerson(ctx, board.Operator(), person); err != nil {
			return err
		}
		if _, err := b.Accounts.AddToken(ctx, board.Operator(), account.NewToken{Assistant: assistantOf(p).Assistant, Owner: p.Email}); err != nil {
			return err
		}
	}
	return nil
}
