package account

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// PasswordReset is what somebody enters on the page that a link from [Service.NewResetLink] opens.
type PasswordReset struct {
	Secret    string
	Password  string
	UserAgent string
}

// NewResetLink makes a one-time link with which somebody else chooses a new password, and voids their earlier one.
// Only admins can. It lasts a day, and only while its maker is an admin.
func (svc *Service) NewResetLink(ctx context.Context, a store.Actor, email string) (Link, error) {
	return svc.newResetLink(ctx, a, email, link{purpose: resetLink})
}

// NewRevokingResetLink is [Service.NewResetLink] for an account that may have been stolen. It revokes the account's [Leftovers] now,
// and again when the link is used, since until then a thief has the password and can make more. Passkeys are removed only when
// it is used: without them, the stolen password would be enough to add one.
func (svc *Service) NewRevokingResetLink(ctx context.Context, a store.Actor, email string) (Link, error) {
	return svc.newResetLink(ctx, a, email, link{purpose: resetLink, revokes: true})
}

func (svc *Service) newResetLink(ctx context.Context, a store.Actor, email string, l link) (Link, error) {
	return store.InTxResult(ctx, svc.store, a, store.Write, func(tx *store.Tx) (Link, error) {
		const act = "reset passwords"
		if err := tx.Me.MustBeAdmin(act); err != nil {
			return Link{}, err
		}
		if err := tx.Me.MustHaveAccount(act); err != nil {
			return Link{}, err
		}
		if err := svc.mustAllowPasswords(); err != nil {
			return Link{}, err
		}
		p, err := FindPerson(tx, email)
		switch {
		case err != nil:
			return Link{}, err
		case p.ID == tx.Me.ID:
			// Otherwise a browser left open would be enough to take the account.
			return Link{}, refusal.Forbidden.Errorf("Change your own password under Your account, or ask another admin for a link.")
		case p.Disabled:
			return Link{}, refusal.Conflict.Errorf("%s is disabled. Enable the account first.", p.Email)
		}
		purpose := Purpose{Act: "make a link to reset the password of " + p.Email}
		if l.revokes {
			purpose.Act += ", and revoke their passkeys, tokens, channels and links"
		}
		if err := GuardApprovers(tx, purpose); err != nil {
			return Link{}, err
		}
		if _, err := voidResetLink(tx, p.ID); err != nil {
			return Link{}, err
		}
		if l.revokes {
			if err := revokeLeftovers(tx, p.ID); err != nil {
				return Link{}, err
			}
		}
		l.personID, l.makerID, l.email = p.ID, tx.Me.ID, p.Email
		made, err := newLink(tx, l)
		if err != nil {
			return Link{}, err
		}
		return made, tx.RecordAccountChange("made a link to reset the password of %s", p.ID)
	})
}

// RevokeResetLink ends a person's link from [Service.NewResetLink]. Only admins can.
func (svc *Service) RevokeResetLink(ctx context.Context, a store.Actor, email string) error {
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		if err := tx.Me.MustBeAdmin("reset passwords"); err != nil {
			return err
		}
		id, err := findPersonID(tx, email)
		if err != nil {
			return err
		}
		had, err := voidResetLink(tx, id)
		if err != nil {
			return err
		}
		if !had {
			return refusal.NotFound.Errorf("No reset link for %s is open. It may have been used.", textutil.Quote(email))
		}
		return tx.RecordAccountChange("revoked the link to reset the password of %s", id)
	})
}

// CheckResetLink gives the email address that a link from [Service.NewResetLink] is for, without using it up.
func (svc *Service) CheckResetLink(ctx context.Context, secret string) (string, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, func(tx *store.Tx) (string, error) {
		if err := svc.mustAllowPasswords(); err != nil {
			return "", err
		}
		l, err := findLink(tx, resetLink, secret)
		return l.email, err
	})
}

// ResetPassword uses up the link, ends the person's sign-ins and starts a new one.
func (svc *Service) ResetPassword(ctx context.Context, r PasswordReset) (Session, error) {
	if _, err := svc.CheckResetLink(ctx, r.Secret); err != nil {
		return Session{}, err
	}
	hash, err := svc.hashNewPassword(ctx, r.Password)
	if err != nil {
		return Session{}, refusal.Wrap(err)
	}
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (Session, error) {
		l, err := useLink(tx, resetLink, r.Secret)
		if err != nil {
			return Session{}, err
		}
		maker, err := tx.Who(l.makerID)
		if err != nil {
			return Session{}, err
		}
		tx.Me.ID = l.personID
		if err := setPassword(tx, l.personID, hash); err != nil {
			return Session{}, err
		}
		if l.revokes {
			if err := revokeLeftovers(tx, l.personID); err != nil {
				return Session{}, err
			}
			if err := removeAllPasskeys(tx, l.personID); err != nil {
				return Session{}, err
			}
		}
		if err := tx.RecordAccountChange("reset the password of %s with a link from %s", l.personID, maker.Email); err != nil {
			return Session{}, err
		}
		return startSession(tx, l.personID, r.UserAgent)
	})
}

func voidResetLink(tx *store.Tx, personID store.RowID) (bool, error) {
	return tx.Change(`DELETE FROM links WHERE purpose = $1 AND person_id = $2 AND expires_at > $3`, resetLink, personID, tx.Now)
}
