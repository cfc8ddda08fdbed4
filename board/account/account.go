// Package account manages who has access: people, their passwords, passkeys and sessions, one-time links, single sign-on,
// project membership, and assistants' tokens and OAuth grants.
//
// Every secret is random, is returned once, and is stored only as a hash. A secret becomes an actor, whose rights are read
// again in each transaction, so a revocation holds from the next operation on. Flows for somebody who is not signed in run as
// [store.Anonymous], which has no rights. When access is lost, [store.Hooks] hands back the claims in the same transaction.
package account

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// Options are a server's settings for signing in and for tokens.
type Options struct {
	SignOn SignOn
	// RateLimit is the number of requests a second that [Service.CheckRateLimit] allows each token. Zero allows any.
	RateLimit    int
	PasswordCost PasswordCost
}

// Check refuses options that contradict each other, and fills in the defaults.
func (o *Options) Check() error { return o.SignOn.check() }

// Service holds the operations on accounts. It is safe for concurrent use.
type Service struct {
	store        *store.Store
	signOn       SignOn
	passwordCost PasswordCost
	rateLimiters rateLimiters
}

// New returns the service of a board's store. The options must have passed [Options.Check].
func New(s *store.Store, o Options) *Service {
	return &Service{store: s, signOn: o.SignOn, passwordCost: o.PasswordCost, rateLimiters: rateLimiters{perSecond: o.RateLimit}}
}

// Tidy deletes expired sessions, links, OAuth secrets, passkey challenges and login attempts. It only frees space, since expired ones are already
// refused or ignored.
func (svc *Service) Tidy(tx *store.Tx) error {
	svc.rateLimiters.forgetIdle(svc.store.Clock.Now())
	if err := tx.ExecLoose(`DELETE FROM sign_in_attempts WHERE at <= $1`, tx.Now.Add(-loginAttemptWindow)); err != nil {
		return err
	}
	return sliceutil.ForEach([]string{
		`DELETE FROM sessions WHERE expires_at <= $1`,
		`DELETE FROM grant_secrets WHERE expires_at <= $1`,
		`DELETE FROM tokens WHERE expires_at <= $1 AND hash IN (SELECT id FROM grants)`,
		`DELETE FROM links WHERE expires_at <= $1`,
		`DELETE FROM passkey_challenges WHERE expires_at <= $1`,
	}, func(query string) error { return tx.ExecLoose(query, tx.Now) })
}
