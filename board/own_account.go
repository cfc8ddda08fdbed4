package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

func (c caller) mustBeSignedIn() error {
	if c.kind != personActor {
		return Forbidden.Errorf("Only a person who is signed in has an account to manage.")
	}
	return nil
}

func (b *Board) changeOwnAccount(ctx context.Context, a Actor, fn func(*tx) error) error {
	return changeOwn(ctx, b, a, func(tx *tx) error {
		if err := tx.me.mustBeSignedIn(); err != nil {
			return err
		}
		return fn(tx)
	})
}

// ChangeName changes the name of the person who is signed in.
func (b *Board) ChangeName(ctx context.Context, a Actor, name string) error {
	return b.changeOwnAccount(ctx, a, func(tx *tx) error {
		was, err := tx.nameOf(tx.me.id)
		if err != nil {
			return err
		}
		if err := checkActorName(&name); err != nil || name == was {
			return err
		}
		if err := tx.recordPersonChange(tx.me.id, propPerson, was, name); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE actors SET name = $2, name_key = $3 WHERE id = $1`, tx.me.id, name, textutil.NameKey(name)); err != nil {
			return err
		}
		return tx.recordAccountChange("renamed %s from “%s” to “%s”", tx.me.id, was, name)
	})
}

// PasswordChange is a person's change of their own password.
type PasswordChange struct {
	Current, New string
	// RevokeAll also revokes the account's [Leftovers].
	RevokeAll bool
	// Address and UserAgent are as in [Credentials].
	Address, UserAgent string
}

// ChangePassword ends all of the person's sign-ins, and returns one to replace the caller's.
// A wrong current password counts as a failed sign-in, so an open browser cannot be used to guess it.
func (b *Board) ChangePassword(ctx context.Context, a Actor, c PasswordChange) (Session, error) {
	if err := inspect(ctx, b, a, func(tx *tx) error { return tx.me.mustBeSignedIn() }); err != nil {
		return Session{}, err
	}
	if err := b.mustAllowPasswords(); err != nil {
		return Session{}, err
	}
	if err := checkPassword(c.New); err != nil {
		return Session{}, err
	}
	current := Credentials{Email: a.who.Email, Password: c.Current, Address: c.Address}
	if _, _, err := b.checkCredentials(ctx, current, Forbidden.Errorf("That is not your current password.")); err != nil {
		return Session{}, err
	}
	hash, err := b.hashNewPassword(ctx, c.New)
	if err != nil {
		return Session{}, refusal.Wrap(err)
	}
	var s Session
	// Had the password changed during the slow check, this sign-in would have ended with it.
	err = b.changeOwnAccount(ctx, a, func(tx *tx) (err error) {
		if err := tx.setPassword(tx.me.id, hash); err != nil {
			return err
		}
		if c.RevokeAll {
			if err := tx.revokeLeftovers(tx.me.id); err != nil {
				return err
			}
		}
		s, err = tx.startSession(tx.me.id, c.UserAgent)
		if err != nil {
			return err
		}
		return tx.recordAccountChange("changed the password of %s", tx.me.id)
	})
	return s, err
}
