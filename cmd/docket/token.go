package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"docket/board"
	"docket/board/account"
)

type tokenCommand struct {
	Add    tokenAddCommand    `cmd:"" help:"Make a token for an assistant, and print it."`
	List   tokenListCommand   `cmd:"" help:"List assistants' tokens, without their secrets."`
	Revoke tokenRevokeCommand `cmd:"" help:"End every token of an assistant and hand back its claims, or end one token."`
}

type tokenAddCommand struct {
	Name       string         `arg:"" help:"The assistant's name."`
	Owner      string         `required:"" placeholder:"EMAIL" help:"The person whose assistant it is."`
	Project    string         `xor:"scope" placeholder:"KEY" help:"Keep it to one project."`
	Task       string         `xor:"scope" placeholder:"KEY" help:"Keep it to one task and its subtasks."`
	ReadOnly   bool           `help:"Let it only read."`
	SubmitOnly bool           `help:"For an outside agent: let it make tasks, and follow, comment on and cancel only those."`
	MayAnswer  bool           `help:"Let it relay its owner's answers, except to approvals and reviews."`
	Expires    *time.Duration `placeholder:"720h" help:"How long it lasts. The default is until it is revoked."`
	storage
}

func (c tokenAddCommand) Run(ctx context.Context) error {
	n := account.NewToken{
		Assistant: c.Name, Owner: c.Owner, Scope: board.Scope{Project: c.Project, Task: c.Task},
		ReadOnly: c.ReadOnly, SubmitOnly: c.SubmitOnly, MayAnswer: c.MayAnswer,
	}
	if c.Expires != nil {
		if n.ExpiresIn = *c.Expires; n.ExpiresIn <= 0 {
			return errors.New("--expires must be more than 0; leave it out for a token that lasts until it is revoked")
		}
	}
	return c.withExisting(ctx, func(b *board.Board) error {
		token, err := b.Accounts.AddToken(ctx, board.Operator(), n)
		if err == nil {
			_, err = fmt.Println(token)
		}
		return err
	})
}

type tokenListCommand struct{ storage }

func (c tokenListCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(b *board.Board) error {
		tokens, err := b.Accounts.Tokens(ctx, board.Operator())
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ASSISTANT\tOWNER\tSCOPE\tACCESS\tEXPIRES\tLAST CALL\tID")
		for _, t := range tokens {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", t.Assistant.Name, t.OwnerEmail,
				cmp.Or(t.Scope.Task, t.Scope.Project, "workspace"), access(t), minute(t.ExpiresAt), minute(t.LastCall), t.ID)
		}
		return table.Flush()
	})
}

func access(t account.Token) string {
	switch {
	case t.Disconnected:
		return "disconnected"
	case t.ReadOnly:
		return "read-only"
	case t.SubmitOnly && t.MayAnswer:
		return "submit-only,may-answer"
	case t.SubmitOnly:
		return "submit-only"
	case t.MayAnswer:
		return "may-answer"
	default:
		return "read-write"
	}
}

func minute(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format("2006-01-02 15:04")
}

type tokenRevokeCommand struct {
	Name string  `arg:"" help:"The assistant's name."`
	ID   *string `placeholder:"ID" help:"End only this token, by its ID in token list."`
	storage
}

func (c tokenRevokeCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(b *board.Board) error {
		if c.ID != nil {
			err := b.Accounts.RevokeToken(ctx, board.Operator(), c.Name, *c.ID)
			if err == nil {
				fmt.Fprintf(os.Stderr, "Revoked token %s of %s.\n", *c.ID, c.Name)
			}
			return err
		}
		err := b.Accounts.Revoke(ctx, board.Operator(), c.Name)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Revoked %s.\n", c.Name)
		}
		return err
	})
}
