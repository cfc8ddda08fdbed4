package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// NewResetLink makes a one-time link with which somebody else chooses a new password, and voids their earlier one.
// Only admins can. It lasts a day, and only while its maker is an admin.
func (b *Board) NewResetLink(ctx context.Context, a Actor, email string) (Link, error) {
	return b.newResetLink(ctx, a, email, link{purpose: resetLink})
}

// NewRevokingResetLink is [Board.NewResetLink] for an account that may have been stolen. It revokes the account's [Leftovers] now,
// and again when the link is used, since until then a thief has the password and can make more.
func (b *Board) NewRevokingResetLink(ctx context.Context, a Actor, email string) (Link, error) {
	return b.newResetLink(ctx, a, email, link{purpose: resetLink, revokes: true})
}

func (b *Board) newResetLink(ctx context.Context, a Actor, email string, l link) (Link, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Link, error) {
		const act = "reset passwords"
		if err := tx.Me.MustBeAdmin(act); err != nil {
			return Link{}, err
		}
		if err := tx.Me.MustBeNamed(act); err != nil {
			return Link{}, err
		}
		if err := b.mustAllowPasswords(); err != nil {
			return Link{}, err
		}
		p, err := tx.person(email)
		switch {
		case err != nil:
			return Link{}, err
		case p.ID == tx.Me.ID:
			// Or a browser left open would be enough to take the account.
			return Link{}, Forbidden.Errorf("Change your own password under Your account, or ask another admin for a link.")
		case p.Disabled:
			return Link{}, Conflict.Errorf("%s is disabled. Enable the account first.", p.Email)
		}
		if _, err := tx.voidResetLink(p.ID); err != nil {
			return Link{}, err
		}
		if l.revokes {
			if err := tx.revokeLeftovers(p.ID); err != nil {
				return Link{}, err
			}
		}
		l.personID, l.makerID, l.email = p.ID, tx.Me.ID, p.Email
		made, err := tx.newLink(l)
		if err != nil {
			return Link{}, err
		}
		return made, tx.RecordAccountChange("made a link to reset the password of %s", p.ID)
	})
}

func (tx *tx) voidResetLink(personID store.RowID) (bool, error) {
	return tx.Change(`DELETE FROM links WHERE purpose = $1 AND person_id = $2 AND expires_at > $3`, resetLink, personID, tx.Now)
}

// RevokeResetLink ends a person's link from [Board.NewResetLink]. Only admins can.
func (b *Board) RevokeResetLink(ctx context.Context, a Actor, email string) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		if err := tx.Me.MustBeAdmin("reset passwords"); err != nil {
			return err
		}
		id, err := tx.findPerson(email)
		if err != nil {
			return err
		}
		had, err := tx.voidResetLink(id)
		if err != nil {
			return err
		}
		if !had {
			return NotFound.Errorf("No reset link for %s is open. It may have been used.", textutil.Quote(email))
		}
		return tx.RecordAccountChange("revoked the link to reset the password of %s", id)
	})
}

// CheckResetLink gives the email address that a link from [Board.NewResetLink] is for, without using it up.
func (b *Board) CheckResetLink(ctx context.Context, secret string) (string, error) {
	return inTxResult(ctx, b, store.Anonymous(), store.Read, func(tx *tx) (string, error) {
		if err := b.mustAllowPasswords(); err != nil {
			return "", err
		}
		l, err := tx.findLink(resetLink, secret)
		return l.email, err
	})
}

// PasswordReset is the form behind a link from [Board.NewResetLink].
type PasswordReset struct {
	Secret    string
	Password  string
	UserAgent string
}

// ResetPassword uses up the link, ends the person's sign-ins and starts a new one.
func (b *Board) ResetPassword(ctx context.Context, r PasswordReset) (Session, error) {
	if _, err := b.CheckResetLink(ctx, r.Secret); err != nil {
		return Session{}, err
	}
	hash, err := b.hashNewPassword(ctx, r.Password)
	if err != nil {
		return Session{}, refusal.Wrap(err)
	}
	return inTxResult(ctx, b, store.Anonymous(), store.WriteOwn, func(tx *tx) (Session, error) {
		l, err := tx.useLink(resetLink, r.Secret)
		if err != nil {
			return Session{}, err
		}
		maker, err := tx.Who(l.makerID)
		if err != nil {
			return Session{}, err
		}
		tx.Me.ID = l.personID
		if err := tx.setPassword(l.personID, hash); err != nil {
			return Session{}, err
		}
		if l.revokes {
			if err := tx.revokeLeftovers(l.personID); err != nil {
				return Session{}, err
			}
		}
		if err := tx.RecordAccountChange("reset the password of %s with a link from %s", l.personID, maker.Email); err != nil {
			return Session{}, err
		}
		return tx.startSession(l.personID, r.UserAgent)
	})
}
