package account

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/notify"
)

const passkeyQuery = `SELECT id, name, host, created_at, last_used_at FROM passkeys WHERE person_id = $1`

// Passkey is one of a person's passkeys, as they see it listed.
type Passkey struct {
	ID   string
	Name string
	// Host is the name that it was made for. It works only while that is the [PasskeySite.Host].
	Host    string
	AddedAt time.Time
	// LastUsedAt is zero if it has never been used.
	LastUsedAt time.Time
}

// Passkeys lists the caller's passkeys, oldest first. There are at most 20.
func (svc *Service) Passkeys(ctx context.Context, a store.Actor) ([]Passkey, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]Passkey, error) {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return nil, err
		}
		return sqldb.All(tx.SQL, scanPasskey, passkeyQuery+` ORDER BY created_at, id`, tx.Me.ID)
	})
}

// Passkey returns one of the caller's passkeys.
func (svc *Service) Passkey(ctx context.Context, a store.Actor, id string) (Passkey, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (Passkey, error) { return findOwnPasskey(tx, id) })
}

// RenamePasskey changes the name of one of the caller's passkeys.
func (svc *Service) RenamePasskey(ctx context.Context, a store.Actor, id, name string) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		p, err := findOwnPasskey(tx, id)
		if err != nil {
			return err
		}
		if err := refusal.CheckLine("name", &name, refusal.MaxName); err != nil || name == p.Name {
			return err
		}
		if err := tx.Exec(`UPDATE passkeys SET name = $2 WHERE id = $1`, p.ID, name); err != nil {
			return err
		}
		return tx.RecordAccountChange("renamed a passkey of %s from “%s” to “%s”", tx.Me.ID, p.Name, name)
	})
}

// RemovePasskey removes one of the caller's passkeys.
func (svc *Service) RemovePasskey(ctx context.Context, a store.Actor, id string) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		p, err := findOwnPasskey(tx, id)
		if err != nil {
			return err
		}
		if err := GuardApprovers(tx, Purpose{Act: "remove the passkey “" + p.Name + "”", Detail: p.ID}); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM passkeys WHERE id = $1`, p.ID); err != nil {
			return err
		}
		if err := tx.RecordAccountChange("removed a passkey of %s, named “%s”", tx.Me.ID, p.Name); err != nil {
			return err
		}
		return passkeysChanged(tx, tx.Me.ID, notify.Notice{Reason: notify.ReasonPasskeyRemoved, Title: p.Name})
	})
}

// RemovePasskeysOf is the way back for somebody who has lost their passkey. It removes all of theirs, so that a password or single
// sign-on is enough to add one again. It also signs them out, since the lost device may be signed in. Only admins can.
func (svc *Service) RemovePasskeysOf(ctx context.Context, a store.Actor, email string) error {
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		if err := tx.Me.MustBeAdmin("change accounts"); err != nil {
			return err
		}
		p, err := FindPerson(tx, email)
		if err != nil {
			return err
		}
		if p.ID == tx.Me.ID {
			return refusal.Forbidden.Errorf("Remove your own passkeys under Your account. If you have lost them, ask another admin or use the command line.")
		}
		has, err := HasPasskey(tx, p.ID)
		if err != nil {
			return err
		}
		if !has {
			return refusal.NotFound.Errorf("%s has no passkey.", p.Email)
		}
		if err := GuardApprovers(tx, Purpose{Act: "remove the passkeys of " + p.Email}); err != nil {
			return err
		}
		if err := endSessionsOf(tx, p.ID); err != nil {
			return err
		}
		return removeAllPasskeys(tx, p.ID)
	})
}

// removeOwnPasskeys removes all of the caller's, as they change their password.
func removeOwnPasskeys(tx *store.Tx) error {
	has, err := HasPasskey(tx, tx.Me.ID)
	if err != nil || !has {
		return err
	}
	if err := GuardApprovers(tx, Purpose{Act: "change your password and remove your passkeys"}); err != nil {
		return err
	}
	return removeAllPasskeys(tx, tx.Me.ID)
}

// removeAllPasskeys makes no access check.
func removeAllPasskeys(tx *store.Tx, personID store.RowID) error {
	had, err := tx.Change(`DELETE FROM passkeys WHERE person_id = $1`, personID)
	if err != nil || !had {
		return err
	}
	if err := tx.RecordAccountChange("removed the passkeys of %s", personID); err != nil {
		return err
	}
	return passkeysChanged(tx, personID, notify.Notice{Reason: notify.ReasonPasskeyRemoved})
}

// passkeysChanged tells the owner's channels. It also has questions looked at again, since under a policy a passkey decides who
// can answer.
func passkeysChanged(tx *store.Tx, ownerID store.RowID, n notify.Notice) (err error) {
	if err := applyAccessChange(tx); err != nil {
		return err
	}
	channels, err := notify.ChannelsTo(tx, nil, notify.Audience{People: []store.RowID{ownerID}})
	if err != nil {
		return err
	}
	n.By, err = tx.NameOf(tx.Me.ID)
	if err != nil {
		return err
	}
	return notify.Enqueue(tx, channels, n, 0, 0)
}

func findOwnPasskey(tx *store.Tx, id string) (Passkey, error) {
	if err := tx.Me.MustBeSignedIn(); err != nil {
		return Passkey{}, err
	}
	p, err := sqldb.One(tx.SQL, scanPasskey, passkeyQuery+` AND id = $2`, tx.Me.ID, id)
	if sqldb.Missing(err) {
		return p, refusal.NotFound.Errorf("You have no such passkey. It may have been removed.")
	}
	return p, err
}

func scanPasskey(r sqldb.Row) (p Passkey, err error) {
	var added, used store.Instant
	err = r.Scan(&p.ID, &p.Name, &p.Host, &added, &used)
	p.AddedAt, p.LastUsedAt = added.Time(), used.Time()
	return p, err
}
