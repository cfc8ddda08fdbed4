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

const (
	signOnAttemptLife = 15 * time.Minute
	// recentSignIn is how soon after signing in a person can link an identity. Otherwise a browser left open would be enough to
	// take the account.
	recentSignIn = 15 * time.Minute

	// Anybody can start an attempt, so these limit what a stranger can store.
	signOnAttemptsPerAddress = 100
	maxNext                  = 32 << 10 // characters
)

// SignOnAttempt is a single sign-on in progress: the browser has been sent to the provider, and may come back once. Attempts
// are stored in the table trips.
type SignOnAttempt struct {
	// Secret goes in the browser's cookie, and is stored only as a hash.
	Secret    string
	ExpiresAt time.Time
	// Next is where the browser goes afterwards.
	Next string

	session     string // hash of the session that is linking or adding a passkey, if any
	invitation  string // hash of the invitation to accept, if any
	passkeyName string // of the passkey to add, if any
}

// Linking reports whether the attempt is for [Service.LinkIdentity], and not for [Service.SignInWithIdentity].
func (t SignOnAttempt) Linking() bool { return t.session != "" && !t.AddingPasskey() }

// AddingPasskey reports whether the attempt is for [Service.StartAddingPasskeyAs].
func (t SignOnAttempt) AddingPasskey() bool { return t.passkeyName != "" }

// NewSignOnAttempt describes an attempt to start.
type NewSignOnAttempt struct {
	Next string
	// Address is as in [Credentials].
	Address string
	// Invitation is the secret of a link from [Service.Invite], to accept on return. Linking ignores it.
	Invitation string
}

// StartSignOn starts an attempt that signs somebody in.
func (svc *Service) StartSignOn(ctx context.Context, n NewSignOnAttempt) (SignOnAttempt, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (t SignOnAttempt, _ error) {
		if n.Invitation != "" {
			if _, err := findLink(tx, invitationLink, n.Invitation); err != nil {
				return t, err
			}
			t.invitation = textutil.Hash(n.Invitation)
		}
		return svc.startAttempt(tx, t, n)
	})
}

// StartLinking starts an attempt that links the caller's account to whoever they are at the provider.
func (svc *Service) StartLinking(ctx context.Context, a store.Actor, n NewSignOnAttempt) (SignOnAttempt, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (SignOnAttempt, error) {
		own, err := svc.ownSignInMethods(tx)
		if err != nil {
			return SignOnAttempt{}, err
		}
		switch {
		case !own.LinkedAt.IsZero():
			return SignOnAttempt{}, refusal.Conflict.Errorf("Your account is already linked. An admin can unlink it.")
		case !own.Fresh:
			return SignOnAttempt{}, refusal.Forbidden.Errorf("Sign in again first. Linking needs a sign-in from the last %.0f minutes.",
				recentSignIn.Minutes())
		}
		if err := GuardApprovers(tx, Purpose{Act: "link your account to single sign-on"}); err != nil {
			return SignOnAttempt{}, err
		}
		return svc.startAttempt(tx, SignOnAttempt{session: tx.Me.Hash}, n)
	})
}

func (svc *Service) startAttempt(tx *store.Tx, t SignOnAttempt, n NewSignOnAttempt) (SignOnAttempt, error) {
	if err := svc.mustHaveProvider(); err != nil {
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
	if open >= signOnAttemptsPerAddress {
		return t, refusal.RateLimited.Errorf("Too many unfinished sign-ins. Try again in %.0f minutes.", signOnAttemptLife.Minutes())
	}
	expires := tx.Now.Add(signOnAttemptLife)
	t.Secret, t.ExpiresAt, t.Next = rand.Text(), expires.Time(), n.Next
	return t, tx.Exec(`INSERT INTO trips (hash, next_path, session_hash, invitation_hash, passkey_name, address, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		textutil.Hash(t.Secret), t.Next, t.session, t.invitation, t.passkeyName, n.Address, expires)
}

// ResumeSignOn returns the attempt with this secret when the browser comes back, and deletes it. So an attempt works once,
// even if the provider refused the person.
func (svc *Service) ResumeSignOn(ctx context.Context, secret string) (SignOnAttempt, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (SignOnAttempt, error) {
		t := SignOnAttempt{Secret: secret}
		var expires store.Instant
		err := tx.Row(`DELETE FROM trips WHERE hash = $1 AND expires_at > $2 RETURNING next_path, session_hash, invitation_hash, passkey_name, expires_at`,
			textutil.Hash(secret), tx.Now).Scan(&t.Next, &t.session, &t.invitation, &t.passkeyName, &expires)
		if sqldb.Missing(err) {
			return t, refusal.Forbidden.Errorf("This sign-in has expired, was already used or began in another browser. Start it again here.")
		}
		t.ExpiresAt = expires.Time()
		return t, err
	})
}
