package account

import (
	"context"
	"crypto/rand"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// linkPurpose is the one thing that a link's secret is good for.
type linkPurpose string

const (
	setupLink      linkPurpose = "setup"
	signInLink     linkPurpose = "sign_in"
	invitationLink linkPurpose = "invitation"
	resetLink      linkPurpose = "reset"
)

// Link is a one-time link as it is made. Its secret is returned once and stored only as a hash.
type Link struct {
	Secret string
	// Email is the address of the person whom it is for.
	Email     string
	ExpiresAt time.Time
}

// SignInLink is what a link from [Service.NewSignInSecret] offers.
type SignInLink struct {
	// Email is the address of the account.
	Email string
	// Reusable marks a link from [Service.NewReusableSignInSecret].
	Reusable bool
}

type link struct {
	purpose  linkPurpose
	personID store.RowID
	makerID  store.RowID
	email    string
	role     store.Role
	// reusable keeps a link from being used up.
	reusable bool
	// revokes makes a reset link revoke the account's [Leftovers].
	revokes bool
}

// NewSignInSecret returns the secret of a one-time link that signs a person in, and voids their earlier one.
// It is for whoever runs the server, and works while passwords are turned off.
func (svc *Service) NewSignInSecret(ctx context.Context, email string) (string, error) {
	return svc.newSignInLink(ctx, email, link{purpose: signInLink})
}

// NewReusableSignInSecret is [Service.NewSignInSecret] for a throwaway board, such as the demo's. Its link works any number of times.
func (svc *Service) NewReusableSignInSecret(ctx context.Context, email string) (string, error) {
	return svc.newSignInLink(ctx, email, link{purpose: signInLink, reusable: true})
}

func (svc *Service) newSignInLink(ctx context.Context, email string, l link) (string, error) {
	return store.InTxResult(ctx, svc.store, store.Operator(), store.Write, func(tx *store.Tx) (string, error) {
		p, err := FindPerson(tx, email)
		if err != nil {
			return "", err
		}
		if p.Disabled {
			return "", refusal.Conflict.Errorf("%s is disabled. Enable the account first.", p.Email)
		}
		if err := tx.Exec(`DELETE FROM links WHERE purpose = $1 AND person_id = $2`, signInLink, p.ID); err != nil {
			return "", err
		}
		l.personID = p.ID
		made, err := newLink(tx, l)
		if err != nil {
			return "", err
		}
		return made.Secret, tx.RecordAccountChange("made a link that signs in as %s", p.ID)
	})
}

// CheckSignInSecret says what a link offers, without using it up.
func (svc *Service) CheckSignInSecret(ctx context.Context, secret string) (SignInLink, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, func(tx *store.Tx) (SignInLink, error) {
		l, err := findLink(tx, signInLink, secret)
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

// SignInWithSecret uses up a link from [Service.NewSignInSecret].
func (svc *Service) SignInWithSecret(ctx context.Context, secret, userAgent string) (Session, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (Session, error) {
		l, err := useLink(tx, signInLink, secret)
		if err != nil {
			return Session{}, err
		}
		return startSession(tx, l.personID, userAgent)
	})
}

func (l link) life() time.Duration {
	const day = 24 * time.Hour
	switch {
	case l.reusable:
		return 365 * day
	case l.purpose == invitationLink:
		return 7 * day
	}
	return day
}

// goneError is the refusal for a link that does not work. It does not reveal whether the link was used, expired or never
// existed.
func (p linkPurpose) goneError() error {
	switch p {
	case invitationLink, resetLink:
		return refusal.NotFound.Errorf("This link has been used, was revoked or has expired. Sign in, or ask an admin for a new one.")
	case signInLink:
		return refusal.NotFound.Errorf("This link has been used or has expired. Sign in, or ask whoever runs the server for a new one.")
	}
	return refusal.NotFound.Errorf("This link has been used or has expired. Sign in, or start the server again for a new link.")
}

func newLink(tx *store.Tx, l link) (Link, error) {
	expires := tx.Now.Add(l.life())
	made := Link{Secret: rand.Text(), Email: l.email, ExpiresAt: expires.Time()}
	return made, tx.Exec(`INSERT INTO links (hash, purpose, person_id, maker_id, email, role, reusable, revokes, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		textutil.Hash(made.Secret), l.purpose, l.personID, l.makerID, l.email, l.role, l.reusable, l.revokes, expires)
}

// findLink looks up a link without using it up. Merely opening a link must not use it, since chat apps fetch whatever is
// pasted into them.
func findLink(tx *store.Tx, purpose linkPurpose, secret string) (link, error) {
	l := link{purpose: purpose}
	err := tx.Row(`SELECT l.person_id, l.maker_id, l.email, l.role, l.reusable, l.revokes FROM links l LEFT JOIN actors p ON p.id = l.person_id
		WHERE l.hash = $1 AND l.purpose = $2 AND l.expires_at > $3 AND p.disabled_at IS NULL`, textutil.Hash(secret), purpose, tx.Now).
		Scan(&l.personID, &l.makerID, &l.email, &l.role, &l.reusable, &l.revokes)
	if sqldb.Missing(err) {
		return l, purpose.goneError()
	}
	return l, err
}

func useLink(tx *store.Tx, purpose linkPurpose, secret string) (link, error) {
	l, err := findLink(tx, purpose, secret)
	if err != nil || l.reusable {
		return l, err
	}
	used, err := tx.Change(`DELETE FROM links WHERE hash = $1`, textutil.Hash(secret))
	if err != nil {
		return l, err
	}
	if !used {
		return l, purpose.goneError()
	}
	return l, nil
}

// voidLinksBy deletes the invitations and reset links that a person made. Somebody who stops being an admin could otherwise
// use one to get back in.
func voidLinksBy(tx *store.Tx, makerID store.RowID) error {
	return tx.Exec(`DELETE FROM links WHERE maker_id = $1`, makerID)
}
