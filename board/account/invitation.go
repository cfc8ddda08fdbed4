package account

import (
	"cmp"
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Invitation is an offer of an account. It lasts a week, and only while its maker is an admin.
type Invitation struct {
	Email     string
	Role      store.Role
	By        store.Who
	ExpiresAt time.Time
}

// Acceptance is what somebody who is invited chooses. The invitation sets their address and role.
type Acceptance struct {
	Secret    string
	Name      string
	Password  string
	UserAgent string
}

// Invite makes a one-time link with which somebody makes their account, and voids an earlier one for that address.
// Only admins can. The default role is [store.Member].
func (svc *Service) Invite(ctx context.Context, a store.Actor, email string, role store.Role) (Link, error) {
	email, role = textutil.EmailKey(email), cmp.Or(role, store.Member)
	return store.InTxResult(ctx, svc.store, a, store.Write, func(tx *store.Tx) (Link, error) {
		const act = "invite people"
		if err := tx.Me.MustBeAdmin(act); err != nil {
			return Link{}, err
		}
		if err := tx.Me.MustHaveAccount(act); err != nil {
			return Link{}, err
		}
		if err := cmp.Or(checkEmail(email), checkRole(role)); err != nil {
			return Link{}, err
		}
		taken, err := tx.Exists(`SELECT 1 FROM actors WHERE email = $1`, email)
		if err != nil {
			return Link{}, err
		}
		if taken {
			return Link{}, alreadyHasAccount(email)
		}
		if err := GuardApprovers(tx, Purpose{Act: "invite " + email + " as " + string(role)}); err != nil {
			return Link{}, err
		}
		if _, err := voidInvitation(tx, email); err != nil {
			return Link{}, err
		}
		made, err := newLink(tx, link{purpose: invitationLink, makerID: tx.Me.ID, email: email, role: role})
		if err != nil {
			return Link{}, err
		}
		return made, tx.NoteAccountChange("invited " + email + " as " + string(role))
	})
}

// RevokeInvitation ends the invitation for an address. Only admins can.
func (svc *Service) RevokeInvitation(ctx context.Context, a store.Actor, email string) error {
	email = textutil.EmailKey(email)
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		if err := tx.Me.MustBeAdmin("revoke invitations"); err != nil {
			return err
		}
		had, err := voidInvitation(tx, email)
		if err != nil {
			return err
		}
		if !had {
			return refusal.NotFound.Errorf("No invitation for %s is open. It may have been accepted.", textutil.Quote(email))
		}
		return tx.NoteAccountChange("revoked the invitation for " + email)
	})
}

// Invitations lists those that are open, oldest first. Only admins can.
func (svc *Service) Invitations(ctx context.Context, a store.Actor) ([]Invitation, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]Invitation, error) {
		if err := tx.Me.MustBeAdmin("see invitations"); err != nil {
			return nil, err
		}
		hashes, err := sqldb.Values[string](tx.SQL, `SELECT hash FROM links WHERE purpose = $1 AND expires_at > $2 ORDER BY expires_at, email`,
			invitationLink, tx.Now)
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(hashes, func(hash string) (Invitation, error) { return loadInvitation(tx, hash) })
	})
}

// CheckInvitation says what a link from [Service.Invite] offers, without using it up.
func (svc *Service) CheckInvitation(ctx context.Context, secret string) (Invitation, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, func(tx *store.Tx) (Invitation, error) {
		if _, err := findLink(tx, invitationLink, secret); err != nil {
			return Invitation{}, err
		}
		return loadInvitation(tx, textutil.Hash(secret))
	})
}

// AcceptInvitation uses up a link from [Service.Invite] to make an account, and signs it in.
func (svc *Service) AcceptInvitation(ctx context.Context, c Acceptance) (Session, error) {
	offer, err := svc.CheckInvitation(ctx, c.Secret)
	if err != nil {
		return Session{}, err
	}
	n := NewPerson{Email: offer.Email, Name: c.Name, Role: offer.Role, Password: c.Password}
	if err := svc.mustAllowPasswords(); err != nil {
		return Session{}, err
	}
	if err := n.check(); err != nil {
		return Session{}, err
	}
	hash, err := svc.hashNewPassword(ctx, n.Password)
	if err != nil {
		return Session{}, refusal.Wrap(err)
	}
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (_ Session, err error) {
		if _, err := useLink(tx, invitationLink, c.Secret); err != nil {
			return Session{}, err
		}
		tx.Me.ID, err = addPerson(tx, n, hash)
		if err != nil {
			return Session{}, err
		}
		if err := tx.RecordAccountChange("joined as %s (%s), invited by %s", tx.Me.ID, n.Role, offer.By.Email); err != nil {
			return Session{}, err
		}
		return startSession(tx, tx.Me.ID, c.UserAgent)
	})
}

func voidInvitation(tx *store.Tx, email string) (bool, error) {
	return tx.Change(`DELETE FROM links WHERE purpose = $1 AND email = $2 AND expires_at > $3`, invitationLink, email, tx.Now)
}

func loadInvitation(tx *store.Tx, hash string) (i Invitation, err error) {
	var makerID store.RowID
	var expires store.Instant
	err = tx.Row(`SELECT email, role, maker_id, expires_at FROM links WHERE hash = $1`, hash).Scan(&i.Email, &i.Role, &makerID, &expires)
	if err != nil {
		return i, err
	}
	maker, err := tx.Who(makerID)
	if err != nil {
		return i, err
	}
	i.By, i.ExpiresAt = *maker, expires.Time()
	return i, nil
}
