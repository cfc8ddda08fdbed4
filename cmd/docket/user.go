package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"docket/board"
	"docket/board/account"
	"docket/cmd/docket/internal/server"
	"docket/web"
)

type userCommand struct {
	Add            userAddCommand            `cmd:"" help:"Add a person."`
	Password       userPasswordCommand       `cmd:"" help:"Set a person's password, sign them out everywhere, and revoke their tokens and passkeys."`
	RemovePasskeys userRemovePasskeysCommand `cmd:"" help:"Remove the passkeys of a person who has lost theirs, and sign them out everywhere."`
	SignInLink     userSignInLinkCommand     `cmd:"" help:"Print a one-time link that signs a person in, with no password or provider."`
	Unlink         userUnlinkCommand         `cmd:"" help:"Unlink a person from single sign-on, and sign them out everywhere."`
}

// passwordInput keeps a password out of the arguments, which other users of the machine can read.
type passwordInput struct {
	PasswordStdin bool `required:"" xor:"password" help:"Read the password from the first line of standard input."`
}

func (passwordInput) read() (string, error) {
	lines := bufio.NewScanner(os.Stdin)
	if !lines.Scan() {
		return "", errors.New("found no password: give it as one line on standard input")
	}
	return lines.Text(), nil
}

type userAddCommand struct {
	Email      string     `arg:"" help:"The address to sign in with."`
	Name       string     `required:"" help:"The name that others see."`
	Role       board.Role `enum:"admin,member,viewer" default:"member" help:"One of ${enum}."`
	NoPassword bool       `required:"" xor:"password" help:"Give them none, for single sign-on."`
	passwordInput
	storage
}

func (c userAddCommand) Run(ctx context.Context) (err error) {
	n := account.NewPerson{Email: c.Email, Name: c.Name, Role: c.Role, NoPassword: c.NoPassword}
	if !c.NoPassword {
		if n.Password, err = c.read(); err != nil {
			return err
		}
	}
	return c.with(ctx, func(b *board.Board) error {
		err := b.Accounts.AddPerson(ctx, board.Operator(), n)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Added %s as %s.\n", c.Email, c.Role)
		}
		return err
	})
}

type userPasswordCommand struct {
	Email      string `arg:"" help:"The person's address."`
	KeepTokens bool   `help:"Keep their assistants' tokens, their passkeys and notification channels, and the invitations and reset links that they made."`
	passwordInput
	storage
}

func (c userPasswordCommand) Run(ctx context.Context) error {
	password, err := c.read()
	if err != nil {
		return err
	}
	return c.withExisting(ctx, func(b *board.Board) error {
		left, err := b.Accounts.Leftovers(ctx, board.Operator(), c.Email)
		if err != nil {
			return err
		}
		before, err := b.Accounts.Account(ctx, board.Operator(), c.Email)
		if err != nil {
			return err
		}
		if err := b.Accounts.UpdatePerson(ctx, board.Operator(), c.Email, account.PersonChange{Password: &password, RevokeAll: !c.KeepTokens}); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Set the password of %s.\n", c.Email)
		verb := "Revoked"
		if c.KeepTokens {
			verb = "Kept"
		}
		if !left.Empty() {
			fmt.Fprintf(os.Stderr, "%s %s.\n", verb, left)
		}
		if before.Passkeys > 0 {
			fmt.Fprintf(os.Stderr, "%s their passkeys.\n", verb)
		}
		return nil
	})
}

type userRemovePasskeysCommand struct {
	Email string `arg:"" help:"The person's address."`
	storage
}

func (c userRemovePasskeysCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(b *board.Board) error {
		err := b.Accounts.RemovePasskeysOf(ctx, board.Operator(), c.Email)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Removed the passkeys of %s. They can sign in and add a new one.\n", c.Email)
		}
		return err
	})
}

type userSignInLinkCommand struct {
	Email     string `arg:"" help:"The person's address."`
	PublicURL string `name:"public-url" default:"http://127.0.0.1:7070" placeholder:"URL" help:"The server's address. The default is ${default}."`
	storage
}

func (c userSignInLinkCommand) Run(ctx context.Context) error {
	site, err := server.ParsePublicURL(c.PublicURL)
	if err != nil {
		return err
	}
	return c.withExisting(ctx, func(b *board.Board) error {
		secret, err := b.Accounts.NewSignInSecret(ctx, c.Email)
		if err == nil {
			fmt.Fprintf(os.Stderr, "This link signs in as %s. It works once, within a day.\n", c.Email)
			fmt.Println(site.String() + web.SignInPath(secret, "/account"))
		}
		return err
	})
}

type userUnlinkCommand struct {
	Email string `arg:"" help:"The person's address."`
	storage
}

func (c userUnlinkCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(b *board.Board) error {
		err := b.Accounts.UnlinkIdentity(ctx, board.Operator(), c.Email)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Unlinked %s from single sign-on.\n", c.Email)
		}
		return err
	})
}
