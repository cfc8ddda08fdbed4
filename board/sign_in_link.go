package board

import (
	"context"

	"docket/board/internal/store"
)

// NewSignInSecret returns the secret of a one-time link that signs a person in, and voids their earlier one.
// It is for whoever runs the server, and works while passwords are turned off.
func (b *Board) NewSignInSecret(ctx context.Context, email string) (string, error) {
	return b.newSignInLink(ctx, email, link{purpose: signInLink})
}

// NewReusableSignInSecret is [Board.NewSignInSecret] for a throwaway board, such as the demo's. Its link works any number of times.
func (b *Board) NewReusableSignInSecret(ctx context.Context, email string) (string, error) {
	return b.newSignInLink(ctx, email, link{purpose: signInLink, reusable: true})
}

func (b *Board) newSignInLink(ctx context.Context, email string, l link) (string, error) {
	return inTxResult(ctx, b, Operator(), store.Write, func(tx *tx) (string, error) {
		p, err := tx.person(email)
		if err != nil {
			return "", err
		} else if p.Disabled {
			return "", Conflict.Errorf("%s is disabled. Enable the account first.", p.Email)
		}
		if err := tx.Exec(`DELETE FROM links WHERE purpose = $1 AND person_id = $2`, signInLink, p.ID); err != nil {
			return "", err
		}
		l.personID = p.ID
		made, err := tx.newLink(l)
		if err != nil {
			return "", err
		}
		return made.Secret, tx.RecordAccountChange("made a link that signs in as %s", p.ID)
	})
}

// SignInLink is what a link from [Board.NewSignInSecret] offers.
type SignInLink struct {
	// Email is the address of the account.
	Email string
	// Reusable marks a link from [Board.NewReusableSignInSecret].
	Reusable bool
}

// CheckSignInSecret says what a link offers, without using it up.
func (b *Board) CheckSignInSecret(ctx context.Context, secret string) (SignInLink, error) {
	return inTxResult(ctx, b, store.Anonymous(), store.Read, func(tx *tx) (SignInLink, error) {
		l, err := tx.findLink(signInLink, secret)
		if err != nil {
			return SignInLink{}, err
		}
		who, err := tx.Who(l.personID)
		if err != nil {
			return SignInLink{}, err
		}
		return SignInLink{Email: who.Email, Reusable: l.reusable}, nil
	})
}

// SignInWithSecret uses up a link from [Board.NewSignInSecret].
func (b *Board) SignInWithSecret(ctx context.Context, secret, userAgent string) (Session, error) {
	return inTxResult(ctx, b, store.Anonymous(), store.WriteOwn, func(tx *tx) (Session, error) {
		l, err := tx.useLink(signInLink, secret)
		if err != nil {
			return Session{}, err
		}
		return tx.startSession(l.personID, userAgent)
	})
}
