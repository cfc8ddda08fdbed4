package board

import (
	"context"
	"crypto/subtle"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// A session's secret is a hash of its proof, so the proof is stored nowhere and cannot be worked out from the secret.
// The prefix tells such a secret from one that was made without a proof.
const provablePrefix = "dks_"

func secretFor(proof string) string { return provablePrefix + textutil.Hash("session "+proof) }

// HasProof reports whether the session with this secret was given a [Session.Proof].
func HasProof(session string) bool { return strings.HasPrefix(session, provablePrefix) }

// Proves reports whether proof is the [Session.Proof] of the session with this secret.
func Proves(proof, session string) bool {
	return subtle.ConstantTimeCompare([]byte(secretFor(proof)), []byte(session)) == 1
}

var errNotOwnPassword = Forbidden.Errorf("That is not your password.")

// ConfirmPassword checks the password of somebody who is signed in, in place of their proof. A wrong one counts as a failed sign-in.
// The address is as in [Credentials].
func (b *Board) ConfirmPassword(ctx context.Context, a Actor, password, address string) error {
	c := Credentials{Email: a.Who().Email, Password: password, Address: address}
	if _, _, err := b.checkCredentials(ctx, c, errNotOwnPassword); err != nil {
		return err
	}
	return refusal.Wrap(b.transact(ctx, store.Write, func(tx *tx) error { return tx.forgiveAttempts(c) }))
}

// SignInAgain replaces the caller's session, for a browser that has lost its proof. The credentials' Email is ignored.
func (b *Board) SignInAgain(ctx context.Context, a Actor, c Credentials) (Session, error) {
	if err := b.ConfirmPassword(ctx, a, c.Password, c.Address); err != nil {
		return Session{}, err
	}
	// Had the password changed during the slow check, the caller's session would have ended with it.
	return inTxResult(ctx, b, a, store.WriteOwn, func(tx *tx) (Session, error) {
		if err := tx.endSession(tx.Me.Hash); err != nil {
			return Session{}, err
		}
		return tx.startSession(tx.Me.ID, c.UserAgent)
	})
}
