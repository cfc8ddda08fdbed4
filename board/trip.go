package board

import (
	"context"
	"crypto/rand"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const (
	tripLife = 15 * time.Minute
	// freshSignIn is how soon after signing in a person can link an identity. Otherwise a browser left open would be enough to take the account.
	freshSignIn = 15 * time.Minute

	// Anybody can start a trip, so these bound what a stranger can store.
	tripsPerAddress = 100
	maxNext         = 32 << 10 // characters
)

// Trip is a browser's visit to the single sign-on provider. It can be returned from once.
type Trip struct {
	// Secret goes in the browser's cookie, and is stored only as a hash.
	Secret    string
	ExpiresAt time.Time
	// Next is where the browser goes afterwards.
	Next string

	session, invitation string // hashes
}

// Linking tells a trip for [Board.LinkIdentity] from one for [Board.SignInWithIdentity].
func (t Trip) Linking() bool { return t.session != "" }

// NewTrip describes a trip to start.
type NewTrip struct {
	Next string
	// Address is as in [Credentials].
	Address string
	// Invitation is the secret of a link from [Board.Invite], to accept on return. Linking ignores it.
	Invitation string
}

// StartSignOn starts a trip that signs somebody in.
func (b *Board) StartSignOn(ctx context.Context, n NewTrip) (Trip, error) {
	return inTxResult(ctx, b, store.Anonymous(), store.WriteOwn, func(tx *tx) (t Trip, _ error) {
		if n.Invitation != "" {
			if _, err := tx.findLink(invitationLink, n.Invitation); err != nil {
				return t, err
			}
			t.invitation = textutil.Hash(n.Invitation)
		}
		return tx.startTrip(t, n)
	})
}

// StartLinking starts a trip that links the caller's account to whoever they are at the provider.
func (b *Board) StartLinking(ctx context.Context, a Actor, n NewTrip) (Trip, error) {
	return inTxResult(ctx, b, a, store.WriteOwn, func(tx *tx) (Trip, error) {
		switch own, err := tx.ownWaysIn(); {
		case err != nil:
			return Trip{}, err
		case !own.LinkedAt.IsZero():
			return Trip{}, Conflict.Errorf("Your account is already linked. An admin can unlink it.")
		case !own.Fresh:
			return Trip{}, Forbidden.Errorf("Sign in again first. Linking needs a sign-in from the last %.0f minutes.", freshSignIn.Minutes())
		}
		return tx.startTrip(Trip{session: tx.Me.Hash}, n)
	})
}

func (tx *tx) startTrip(t Trip, n NewTrip) (Trip, error) {
	if err := tx.board.mustHaveProvider(); err != nil {
		return t, err
	}
	if err := refusal.CheckLength("return address", n.Next, maxNext); err != nil {
		return t, err
	}
	if err := tx.Exec(`DELETE FROM trips WHERE expires_at <= $1`, tx.Now); err != nil {
		return t, err
	}
	n.Address = networkOf(n.Address)
	open, err := tx.Count(`SELECT count(*) FROM trips WHERE address = $1`, n.Address)
	if err != nil {
		return t, err
	}
	if open >= tripsPerAddress {
		return t, RateLimited.Errorf("Too many unfinished sign-ins. Try again in %.0f minutes.", tripLife.Minutes())
	}
	expires := tx.Now.Add(tripLife)
	t.Secret, t.ExpiresAt, t.Next = rand.Text(), expires.Time(), n.Next
	return t, tx.Exec(`INSERT INTO trips (hash, next_path, session_hash, invitation_hash, address, expires_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		textutil.Hash(t.Secret), t.Next, t.session, t.invitation, n.Address, expires)
}

// ReturnFromTrip uses a trip up, whatever the provider then turns out to have said.
func (b *Board) ReturnFromTrip(ctx context.Context, secret string) (Trip, error) {
	return inTxResult(ctx, b, store.Anonymous(), store.WriteOwn, func(tx *tx) (Trip, error) {
		t := Trip{Secret: secret}
		var expires store.Instant
		err := tx.Row(`DELETE FROM trips WHERE hash = $1 AND expires_at > $2 RETURNING next_path, session_hash, invitation_hash, expires_at`,
			textutil.Hash(secret), tx.Now).Scan(&t.Next, &t.session, &t.invitation, &expires)
		if sqldb.Missing(err) {
			return t, Forbidden.Errorf("This sign-in has expired, was already used or began in another browser. Start it again here.")
		}
		t.ExpiresAt = expires.Time()
		return t, err
	})
}
