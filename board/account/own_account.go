package account

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// PasswordChange is a person's change of their own password.
type PasswordChange struct {
	Current, New string
	// RevokeAll also revokes the account's [Leftovers] and passkeys.
	RevokeAll bool
	// Address and UserAgent are as in [Credentials].
	Address, UserAgent string
}

// SignInMethods is how a person can sign in to this server.
type SignInMethods struct {
	// Password is false while passwords are turned off.
	Password bool
	// LinkedAt is zero unless the account is linked to an identity at this server's provider.
	LinkedAt time.Time
	// LinkedTo is the email address that the provider last gave for that identity, if any. It ends in "(not verified)" if the
	// provider had not verified it.
	LinkedTo string
	// Passkeys counts the account's passkeys.
	Passkeys int
}

// OwnSignInMethods is [SignInMethods] for the person who is signed in.
type OwnSignInMethods struct {
	SignInMethods
	// Fresh says that this sign-in is recent enough for [Service.StartLinking].
	Fresh bool
}

// ChangeName changes the name of the person who is signed in.
func (svc *Service) ChangeName(ctx context.Context, a store.Actor, name string) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		was, err := tx.NameOf(tx.Me.ID)
		if err != nil {
			return err
		}
		if err := checkActorName(&name); err != nil || name == was {
			return err
		}
		if err := recordPersonChange(tx, tx.Me.ID, propPerson, was, name); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE actors SET name = $2, name_key = $3 WHERE id = $1`, tx.Me.ID, name, textutil.NameKey(name)); err != nil {
			return err
		}
		return tx.RecordAccountChange("renamed %s from “%s” to “%s”", tx.Me.ID, was, name)
	})
}

// ChangePassword ends all of the person's sign-ins, and returns one to replace the caller's.
// A wrong current password counts as a failed sign-in, so an open browser cannot be used to guess it.
func (svc *Service) ChangePassword(ctx context.Context, a store.Actor, c PasswordChange) (Session, error) {
	if err := svc.store.InTx(ctx, a, store.Read, func(tx *store.Tx) error { return tx.Me.MustBeSignedIn() }); err != nil {
		return Session{}, err
	}
	if err := svc.mustAllowPasswords(); err != nil {
		return Session{}, err
	}
	if err := checkPassword(c.New); err != nil {
		return Session{}, err
	}
	current := Credentials{Email: a.Who().Email, Password: c.Current, Address: c.Address}
	if _, _, err := svc.checkCredentials(ctx, current, refusal.Forbidden.Errorf("That is not your current password.")); err != nil {
		return Session{}, err
	}
	hash, err := svc.hashNewPassword(ctx, c.New)
	if err != nil {
		return Session{}, refusal.Wrap(err)
	}
	var s Session
	// There is no need to check the password again: had it changed during the slow hashing, this session would have ended.
	err = svc.changeOwnAccount(ctx, a, func(tx *store.Tx) (err error) {
		if c.RevokeAll {
			if err := removeOwnPasskeys(tx); err != nil {
				return err
			}
		}
		if err := setPassword(tx, tx.Me.ID, hash); err != nil {
			return err
		}
		if c.RevokeAll {
			if err := revokeLeftovers(tx, tx.Me.ID); err != nil {
				return err
			}
		}
		s, err = startSession(tx, tx.Me.ID, c.UserAgent)
		if err != nil {
			return err
		}
		return tx.RecordAccountChange("changed the password of %s", tx.Me.ID)
	})
	return s, err
}

// OwnSignInMethods says how the caller can sign in.
func (svc *Service) OwnSignInMethods(ctx context.Context, a store.Actor) (OwnSignInMethods, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, svc.ownSignInMethods)
}

func (svc *Service) ownSignInMethods(tx *store.Tx) (w OwnSignInMethods, err error) {
	if err := tx.Me.MustBeSignedIn(); err != nil {
		return w, err
	}
	w.SignInMethods, err = svc.signInMethods(tx, tx.Me.ID)
	if err != nil {
		return w, err
	}
	w.Fresh, err = sqldb.Value[bool](tx.SQL, `SELECT created_at > $2 FROM sessions WHERE hash = $1`, tx.Me.Hash, tx.Now.Add(-recentSignIn))
	return w, err
}

func (svc *Service) signInMethods(tx *store.Tx, id store.RowID) (w SignInMethods, err error) {
	var at store.Instant
	err = tx.Row(`SELECT p.password_hash IS NOT NULL, i.created_at, COALESCE(i.label, ''), (SELECT count(*) FROM passkeys WHERE person_id = $1)
		FROM actors p LEFT JOIN identities i ON i.person_id = p.id AND i.issuer = $2 WHERE p.id = $1`, id, svc.signOn.Issuer).
		Scan(&w.Password, &at, &w.LinkedTo, &w.Passkeys)
	w.Password, w.LinkedAt = w.Password && !svc.signOn.NoPasswords, at.Time()
	return w, err
}

func (svc *Service) changeOwnAccount(ctx context.Context, a store.Actor, fn func(*store.Tx) error) error {
	return svc.store.InTx(ctx, a, store.WriteOwn, func(tx *store.Tx) error {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return err
		}
		return fn(tx)
	})
}
