package account

import (
	"context"
	"crypto/subtle"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// provablePrefix starts the secret of a session that has a proof, which tells it from one made without. Such a secret is a
// hash of the proof, so the proof need not be stored and cannot be worked out from the secret.
const provablePrefix = "dks_"

var errNotOwnPassword = refusal.Forbidden.Errorf("That is not your password.")

func secretFor(proof string) string { return provablePrefix + textutil.Hash("session "+proof) }

// HasProof reports whether the session with this secret was given a [Session.Proof].
func HasProof(session string) bool { return strings.HasPrefix(session, provablePrefix) }

// Proves reports whether proof is the [Session.Proof] of the session with this secret.
func Proves(proof, session string) bool {
	return subtle.ConstantTimeCompare([]byte(secretFor(proof)), []byte(session)) == 1
}

// ConfirmPassword checks the password of somebody who is signed in, in place of their proof. A wrong one counts as a failed sign-in.
// The address is as in [Credentials].
func (svc *Service) ConfirmPassword(ctx context.Context, a store.Actor, password, address string) error {
	c := Credentials{Email: a.Who().Email, Password: password, Address: address}
	if _, _, err := svc.checkCredentials(ctx, c, errNotOwnPassword); err != nil {
		return err
	}
	return refusal.Wrap(svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error { return clearLoginAttempts(tx, c) }))
}

// SignInAgain replaces the caller's session, for a browser that has lost its proof. The credentials' Email is ignored.
func (svc *Service) SignInAgain(ctx context.Context, a store.Actor, c Credentials) (Session, error) {
	if err := svc.ConfirmPassword(ctx, a, c.Password, c.Address); err != nil {
		return Session{}, err
	}
	// There is no need to check the password again: had it changed during the slow hashing, this session would have ended.
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (Session, error) {
		if err := endSession(tx, tx.Me.Hash); err != nil {
			return Session{}, err
		}
		return startSession(tx, tx.Me.ID, c.UserAgent)
	})
}
