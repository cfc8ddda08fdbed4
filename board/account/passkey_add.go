package account

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/notify"
)

// maxPasskeys is how many one person may have.
const maxPasskeys = 20

// PasskeyProof is how a person shows who they are before adding a passkey. Their session is never enough, however recent, since it
// may have been stolen.
type PasskeyProof int

// The proofs. A person must give the first of these that they can.
const (
	ProofByPasskey PasskeyProof = iota + 1
	ProofByPassword
	// ProofByProvider is a new single sign-on, from [Service.StartSignOnForPasskey].
	ProofByProvider
	// NoProof is for somebody who came by a sign-in link, and has no other way in.
	NoProof
)

// NewPasskey describes a passkey to add.
type NewPasskey struct {
	Name string
	Site PasskeySite
	// Password is needed for [ProofByPassword]. A wrong one counts as a failed sign-in.
	Password string
	// Address is as in [Credentials].
	Address string
}

var errOtherProof = refusal.Conflict.Errorf("Your ways of signing in have changed. Start adding the passkey again.")

// PasskeyProof says how the caller must show who they are to add a passkey. One that was made for another host name does not count,
// since it cannot be used.
func (svc *Service) PasskeyProof(ctx context.Context, a store.Actor, site PasskeySite) (PasskeyProof, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (PasskeyProof, error) { return svc.passkeyProof(tx, site) })
}

func (svc *Service) passkeyProof(tx *store.Tx, site PasskeySite) (PasskeyProof, error) {
	methods, err := svc.ownSignInMethods(tx)
	if err != nil {
		return 0, err
	}
	has, err := tx.Exists(`SELECT 1 FROM passkeys WHERE person_id = $1 AND host = $2`, tx.Me.ID, site.Host())
	switch {
	case has:
		return ProofByPasskey, err
	case methods.Password:
		return ProofByPassword, err
	case !methods.LinkedAt.IsZero():
		return ProofByProvider, err
	}
	return NoProof, err
}

// checkNewPasskey refuses a passkey that the caller could not add with this proof, and trims its name.
func (svc *Service) checkNewPasskey(tx *store.Tx, n *NewPasskey, proof PasskeyProof) error {
	if _, err := n.Site.relyingParty(); err != nil {
		return err
	}
	wanted, err := svc.passkeyProof(tx, n.Site)
	if err != nil {
		return err
	}
	if wanted != proof {
		return errOtherProof
	}
	if err := refusal.CheckLine("name", &n.Name, refusal.MaxName); err != nil {
		return err
	}
	return mustHaveRoomForPasskey(tx)
}

func mustHaveRoomForPasskey(tx *store.Tx) error {
	count, err := tx.Count(`SELECT count(*) FROM passkeys WHERE person_id = $1`, tx.Me.ID)
	if err != nil {
		return err
	}
	return refusal.CheckCount("passkeys", count+1, maxPasskeys)
}

// StartAddingPasskey checks the caller's passkey or password, and returns the options with which their browser makes a new
// passkey for [Service.AddPasskey]. The challenge in them is a secret, so somebody else who has the session cannot finish instead.
func (svc *Service) StartAddingPasskey(ctx context.Context, a store.Actor, n NewPasskey) (PasskeyOptions, error) {
	proof, err := svc.PasskeyProof(ctx, a, n.Site)
	switch {
	case err != nil:
	case proof == ProofByPassword:
		err = svc.ConfirmPassword(ctx, a, n.Password, n.Address)
	case proof == ProofByProvider:
		err = refusal.Forbidden.Errorf("Sign in at the provider again to add a passkey.")
	case proof == NoProof:
		err = refusal.Forbidden.Errorf("Adding a passkey needs a password or single sign-on, and your account has neither. Ask an admin.")
	}
	if err != nil {
		return "", err
	}
	// There is no need to check the password again: had it changed during the slow hashing, this session would have ended.
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (PasskeyOptions, error) {
		if err := svc.checkNewPasskey(tx, &n, proof); err != nil {
			return "", err
		}
		if proof == ProofByPasskey {
			if err := RequirePasskey(tx, Purpose{Act: "add another, named “" + n.Name + "”"}); err != nil {
				return "", err
			}
		}
		return offerToAddPasskey(tx, n)
	})
}

// StartSignOnForPasskey sends somebody who has no password to the provider, to show who they are before adding a passkey.
func (svc *Service) StartSignOnForPasskey(ctx context.Context, a store.Actor, n NewPasskey) (SignOnAttempt, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (SignOnAttempt, error) {
		if err := svc.checkNewPasskey(tx, &n, ProofByProvider); err != nil {
			return SignOnAttempt{}, err
		}
		return svc.startAttempt(tx, SignOnAttempt{session: tx.Me.Hash, passkeyName: n.Name}, NewSignOnAttempt{Address: n.Address})
	})
}

// StartAddingPasskeyAs is [Service.StartAddingPasskey] for somebody who is back from [Service.StartSignOnForPasskey], with the
// identity that the provider vouched for.
func (svc *Service) StartAddingPasskeyAs(ctx context.Context, a store.Actor, site PasskeySite, t SignOnAttempt, i Identity) (PasskeyOptions, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (PasskeyOptions, error) {
		n := NewPasskey{Name: t.passkeyName, Site: site}
		if !t.AddingPasskey() || tx.Me.Hash != t.session {
			return "", errOtherProof
		}
		if err := svc.checkNewPasskey(tx, &n, ProofByProvider); err != nil {
			return "", err
		}
		linked, err := svc.linkedPerson(tx, i)
		if err != nil {
			return "", err
		}
		if linked != tx.Me.ID {
			return "", refusal.Forbidden.Errorf("The provider signed you in as somebody else. Sign out there, and try again.")
		}
		if !i.SignedInAt.IsZero() && tx.Now.Time().Sub(i.SignedInAt) > recentSignIn {
			return "", refusal.Forbidden.Errorf("The provider did not ask you to sign in again. Sign out there, and try again.")
		}
		return offerToAddPasskey(tx, n)
	})
}

func offerToAddPasskey(tx *store.Tx, n NewPasskey) (PasskeyOptions, error) {
	rp, err := n.Site.relyingParty()
	if err != nil {
		return "", err
	}
	if err := tx.Exec(`UPDATE actors SET passkey_handle = $2 WHERE id = $1 AND passkey_handle = ''`, tx.Me.ID, rand.Text()); err != nil {
		return "", err
	}
	owner, err := loadPasskeyOwner(tx, tx.Me.ID, n.Site)
	if err != nil {
		return "", err
	}
	creation, session, err := rp.BeginRegistration(owner, webauthn.WithExclusions(owner.credentials.CredentialDescriptors()))
	if err != nil {
		return "", err
	}
	c := challenge{value: session.Challenge, purpose: addingPurpose, holder: tx.Me.Hash, site: n.Site, passkeyName: n.Name}
	return offerChallenge(tx, c, creation.Response)
}

// AddPasskey stores the passkey that the caller's browser made from [Service.StartAddingPasskey], and tells their channels.
func (svc *Service) AddPasskey(ctx context.Context, a store.Actor, made string) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		c, credential, err := useNewCredential(tx, made)
		if errors.Is(err, errPasskeyRejected) {
			return refusal.Forbidden.Errorf("The passkey was not added. It must check a PIN or a fingerprint, and be made within %.0f minutes. Start again.",
				challengeLife.Minutes())
		} else if err != nil {
			return err
		}
		if err := mustHaveRoomForPasskey(tx); err != nil {
			return err
		}
		added, err := tx.Change(`INSERT INTO passkeys (id, person_id, host, name, credential, created_at) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (id) DO NOTHING`, passkeyID(credential.ID), tx.Me.ID, c.site.Host(), c.passkeyName, store.JSON(credential), tx.Now)
		if err != nil {
			return err
		}
		if !added {
			return refusal.Conflict.Errorf("That passkey is already here.")
		}
		// A start that a password allowed must not outlast the first passkey, from which on a password is not enough.
		err = tx.Exec(`DELETE FROM passkey_challenges WHERE purpose = $1 AND holder IN (SELECT hash FROM sessions WHERE person_id = $2)`, addingPurpose, tx.Me.ID)
		if err != nil {
			return err
		}
		if err := tx.RecordAccountChange("added a passkey for %s, named “%s”", tx.Me.ID, c.passkeyName); err != nil {
			return err
		}
		return passkeysChanged(tx, tx.Me.ID, notify.Notice{Reason: notify.ReasonPasskeyAdded, Title: c.passkeyName})
	})
}

// useNewCredential checks a browser's new passkey against its challenge, and uses that up.
func useNewCredential(tx *store.Tx, made string) (c challenge, _ *webauthn.Credential, _ error) {
	if len(made) > maxPasskeyReply {
		return c, nil, errPasskeyRejected
	}
	parsed, err := protocol.ParseCredentialCreationResponseBytes([]byte(made))
	if err != nil {
		return c, nil, errPasskeyRejected
	}
	c, err = useChallenge(tx, parsed.Response.CollectedClientData.Challenge, addingPurpose)
	if err != nil {
		return c, nil, err
	}
	rp, err := c.site.relyingParty()
	if err != nil {
		return c, nil, err
	}
	owner, err := loadPasskeyOwner(tx, tx.Me.ID, c.site)
	if err != nil {
		return c, nil, err
	}
	credential, err := rp.CreateCredential(owner, c.sessionData(owner), parsed)
	if err != nil {
		return c, nil, errPasskeyRejected
	}
	return c, credential, nil
}
