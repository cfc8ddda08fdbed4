package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// NeedsSetup reports whether the board has no admin yet.
func (b *Board) NeedsSetup(ctx context.Context) (bool, error) {
	return inTxResult(ctx, b, store.Anonymous(), store.Read, func(tx *tx) (bool, error) {
		has, err := tx.hasAdmin()
		return !has, err
	})
}

// NewSetupSecret returns the secret of a one-time link that makes the first admin, and voids earlier ones.
// It returns "" once there is an admin.
func (b *Board) NewSetupSecret(ctx context.Context) (string, error) {
	return inTxResult(ctx, b, Operator(), store.Write, func(tx *tx) (string, error) {
		if has, err := tx.hasAdmin(); has || err != nil {
			return "", err
		}
		if err := tx.Exec(`DELETE FROM links WHERE purpose = $1`, setupLink); err != nil {
			return "", err
		}
		made, err := tx.newLink(link{purpose: setupLink})
		return made.Secret, err
	})
}

// CheckSetupSecret is [NotFound] unless [Board.SetUp] would take the secret.
func (b *Board) CheckSetupSecret(ctx context.Context, secret string) error {
	return refusal.Wrap(b.transact(ctx, store.Read, func(tx *tx) error { return tx.checkSetupSecret(secret) }))
}

func (tx *tx) checkSetupSecret(secret string) error {
	has, err := tx.hasAdmin()
	if err != nil {
		return err
	}
	if has {
		return setupLink.gone()
	}
	_, err = tx.findLink(setupLink, secret)
	return err
}

// Setup is the first-run form.
type Setup struct {
	Secret    string
	Admin     NewPerson // its role is ignored, and it has no password exactly if they are turned off
	Project   NewProject
	UserAgent string
}

// SetUp uses a one-time link to make the first admin and a project, and signs the admin in.
func (b *Board) SetUp(ctx context.Context, s Setup) (Session, error) {
	s.Admin.Role, s.Admin.NoPassword = Admin, b.signOn.NoPasswords
	if err := b.CheckSetupSecret(ctx, s.Secret); err != nil {
		return Session{}, err
	}
	if err := s.Admin.check(); err != nil {
		return Session{}, err
	}
	hash, err := b.firstPassword(ctx, s.Admin)
	if err != nil {
		return Session{}, refusal.Wrap(err)
	}
	if err := s.Project.check(); err != nil {
		return Session{}, refusal.Wrap(err)
	}
	return inTxResult(ctx, b, store.Anonymous(), store.WriteOwn, func(tx *tx) (Session, error) {
		if err := tx.checkSetupSecret(s.Secret); err != nil {
			return Session{}, err
		}
		if _, err := tx.useLink(setupLink, s.Secret); err != nil {
			return Session{}, err
		}
		id, err := tx.addPerson(s.Admin, hash)
		if err != nil {
			return Session{}, err
		}
		tx.Me.ID = id
		if _, err := tx.addProject(s.Project); err != nil {
			return Session{}, err
		}
		if err := tx.RecordAccountChange("set up the board as %s", id); err != nil {
			return Session{}, err
		}
		return tx.startSession(id, s.UserAgent)
	})
}
