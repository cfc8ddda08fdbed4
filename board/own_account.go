package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

func (b *Board) changeOwnAccount(ctx context.Context, a Actor, fn func(*tx) error) error {
	return b.inTx(ctx, a, store.WriteOwn, func(tx *tx) error {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return err
		}
		return fn(tx)
	})
}

// ChangeName changes the name of the person who is signed in.
func (b *Board) ChangeName(ctx context.Context, a Actor, name string) error {
	return b.changeOwnAccount(ctx, a, func(tx *tx) error {
		was, err := tx.NameOf(tx.Me.ID)
		if err != nil {
			return err
		}
		if err := checkActorName(&name); err != nil || name == was {
			return err
		}
		if err := tx.recordPersonChange(tx.Me.ID, propPerson, was, name); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE actors SET name = $2, name_key = $3 WHERE id = $1`, tx.Me.ID, name, textutil.NameKey(name)); err != nil {
			return err
		}
		return tx.RecordAccountChange("renamed %s from “%s” to “%s”", tx.Me.ID, was, name)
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
	if err := b.inTx(ctx, a, store.Read, func(tx *tx) error { return tx.Me.MustBeSignedIn() }); err != nil {
		return Session{}, err
	}
	if err := b.mustAllowPasswords(); err != nil {
		return Session{}, err
	}
	if err := checkPassword(c.New); err != nil {
		return Session{}, err
	}
	current := Credentials{Email: a.Who().Email, Password: c.Current, Address: c.Address}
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
		if err := tx.setPassword(tx.Me.ID, hash); err != nil {
			return err
		}
		if c.RevokeAll {
			if err := tx.revokeLeftovers(tx.Me.ID); err != nil {
				return err
			}
		}
		s, err = tx.startSession(tx.Me.ID, c.UserAgent)
		if err != nil {
			return err
		}
		return tx.RecordAccountChange("changed the password of %s", tx.Me.ID)
	})
	return s, err
}
