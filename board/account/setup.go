package account

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// NeedsSetup reports whether the board has no admin yet.
func (svc *Service) NeedsSetup(ctx context.Context) (bool, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, func(tx *store.Tx) (bool, error) {
		has, err := hasAdmin(tx)
		return !has, err
	})
}

// NewSetupSecret returns the secret of a one-time link that makes the first admin, and voids earlier ones.
// It returns "" once there is an admin.
func (svc *Service) NewSetupSecret(ctx context.Context) (string, error) {
	return store.InTxResult(ctx, svc.store, store.Operator(), store.Write, func(tx *store.Tx) (string, error) {
		has, err := hasAdmin(tx)
		if err != nil {
			return "", err
		}
		if has {
			return "", nil
		}
		if err := tx.Exec(`DELETE FROM links WHERE purpose = $1`, setupLink); err != nil {
			return "", err
		}
		made, err := newLink(tx, link{purpose: setupLink})
		return made.Secret, err
	})
}

// CheckSetupSecret returns [refusal.NotFound] unless [Service.AddFirstAdmin] would accept the secret.
func (svc *Service) CheckSetupSecret(ctx context.Context, secret string) error {
	return refusal.Wrap(svc.store.Transact(ctx, store.Read, func(tx *store.Tx) error { return checkSetupSecret(tx, secret) }))
}

func checkSetupSecret(tx *store.Tx, secret string) error {
	has, err := hasAdmin(tx)
	if err != nil {
		return err
	}
	if has {
		return setupLink.goneError()
	}
	_, err = findLink(tx, setupLink, secret)
	return err
}

// AddFirstAdmin uses up a setup link to make an admin, and signs them in. addProject runs as that admin, in the same transaction.
func (svc *Service) AddFirstAdmin(
	ctx context.Context, secret string, admin NewPerson, userAgent string, addProject func(*store.Tx) error,
) (Session, error) {
	admin.Role, admin.NoPassword = store.Admin, svc.signOn.NoPasswords
	if err := svc.CheckSetupSecret(ctx, secret); err != nil {
		return Session{}, err
	}
	if err := admin.check(); err != nil {
		return Session{}, err
	}
	hash, err := svc.initialPasswordHash(ctx, admin)
	if err != nil {
		return Session{}, refusal.Wrap(err)
	}
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (Session, error) {
		if err := checkSetupSecret(tx, secret); err != nil {
			return Session{}, err
		}
		if _, err := useLink(tx, setupLink, secret); err != nil {
			return Session{}, err
		}
		id, err := addPerson(tx, admin, hash)
		if err != nil {
			return Session{}, err
		}
		tx.Me.ID = id
		if err := addProject(tx); err != nil {
			return Session{}, err
		}
		if err := tx.RecordAccountChange("set up the board as %s", id); err != nil {
			return Session{}, err
		}
		return startSession(tx, id, userAgent)
	})
}
