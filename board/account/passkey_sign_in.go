package account

import (
	"cmp"
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// PasskeyCredentials are what a person gives to sign in with a passkey.
type PasskeyCredentials struct {
	// Assertion is the browser's reply to the options of [Service.StartPasskeySignIn].
	Assertion string
	// Address and UserAgent are as in [Credentials].
	Address, UserAgent string
}

// errProviderOnly keeps a passkey from outlasting its owner's account at the provider.
var errProviderOnly = refusal.Forbidden.Errorf("Your account signs in only with single sign-on. Its passkeys are for confirming.")

// OffersPasskeySignIn reports whether signing in with a passkey could work for anybody.
func (svc *Service) OffersPasskeySignIn(ctx context.Context, site PasskeySite) (bool, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, func(tx *store.Tx) (bool, error) {
		some, err := tx.Exists(`SELECT 1 FROM passkeys WHERE host = $1`, site.Host())
		return some && !svc.signOn.NoPasswords, err
	})
}

// StartPasskeySignIn makes a challenge that anybody's passkey may sign. The address is as in [Credentials].
func (svc *Service) StartPasskeySignIn(ctx context.Context, site PasskeySite, address string) (PasskeyOptions, error) {
	if svc.signOn.NoPasswords {
		return "", errProviderOnly
	}
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, func(tx *store.Tx) (PasskeyOptions, error) {
		rp, err := site.relyingParty()
		if err != nil {
			return "", err
		}
		request, session, err := rp.BeginDiscoverableLogin()
		if err != nil {
			return "", err
		}
		return offerChallenge(tx, challenge{value: session.Challenge, purpose: signInPurpose, holder: networkOf(address), site: site}, request.Response)
	})
}

// SignInWithPasskey starts a session for the passkey's owner, if they could also sign in with a password.
// Failures are limited as those of [Service.SignIn] are, with the passkey in place of the email address.
func (svc *Service) SignInWithPasskey(ctx context.Context, c PasskeyCredentials) (Session, error) {
	signed, malformed := parseAssertion(c.Assertion)
	attempt := Credentials{Address: c.Address}
	if malformed == nil {
		attempt.Email = passkeyID(signed.RawID)
	}
	err := svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error { return countLoginAttempt(tx, attempt.Email, attempt.Address) })
	if err := cmp.Or(err, malformed); err != nil {
		return Session{}, refusal.Wrap(err)
	}
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (Session, error) {
		id, err := tx.QueryID(`SELECT k.person_id FROM passkeys k JOIN actors p ON p.id = k.person_id WHERE k.id = $1 AND p.disabled_at IS NULL`,
			passkeyID(signed.RawID))
		if err != nil {
			return Session{}, err
		}
		if id == 0 {
			return Session{}, errPasskeyRejected
		}
		if err := useAssertion(tx, signed, id, signInPurpose); err != nil {
			return Session{}, err
		}
		methods, err := svc.signInMethods(tx, id)
		if err != nil {
			return Session{}, err
		}
		if !methods.Password {
			return Session{}, errProviderOnly
		}
		if err := clearLoginAttempts(tx, attempt); err != nil {
			return Session{}, err
		}
		return startSession(tx, id, c.UserAgent)
	})
}
