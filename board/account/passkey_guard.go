package account

import (
	"context"
	"errors"
	"strconv"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// ErrNoPasskey says that somebody who must confirm with a passkey has none that works here.
var ErrNoPasskey = refusal.Forbidden.Errorf("You have no passkey for this address. Add one under Your account, and then try again.")

// Purpose is what a passkey confirms. An assertion made for one purpose is refused for any other.
type Purpose struct {
	// Act completes "Confirm with your passkey to", and names what is changed: "make ana@example.com an admin".
	Act string
	// Detail is bound too but not shown, such as a question's id and the text approved.
	Detail string
}

func (p Purpose) hash() string { return textutil.Hash(strconv.Quote(p.Act) + p.Detail) }

// RequirePasskey refuses a signed-in person unless the operation came with their passkey's assertion for this purpose, which it uses up.
// The command line needs none. An operation carries one assertion, so it can have only one purpose.
//
// The caller gives the refusal to [Service.StartConfirming], has the passkey sign, and repeats the operation with
// [store.Actor.WithAssertion]. No confirmation lasts for a while, since whoever has stolen the session would share that time.
func RequirePasskey(tx *store.Tx, p Purpose) error {
	if tx.Me.Kind == store.OperatorActor || tx.Me.Confirmed == p.hash() {
		return nil
	}
	if tx.Me.Kind != store.PersonActor {
		return refusal.Forbidden.Errorf("Only a person who is signed in can %s, with their passkey.", p.Act)
	}
	needed := refusal.Forbidden.Errorf("Confirm with your passkey to %s.", p.Act)
	needed.Unconfirmed = &refusal.Unconfirmed{Act: p.Act, Purpose: p.hash()}
	has, err := HasPasskey(tx, tx.Me.ID)
	if err != nil {
		return err
	}
	if !has {
		needed.Message += " You have none yet: add one under Your account."
		return needed
	}
	if tx.Me.Assertion == "" {
		return needed
	}
	err = confirm(tx, p)
	if errors.Is(err, errPasskeyRejected) {
		needed.Message += " " + errPasskeyRejected.Message
		needed.Unconfirmed.Rejection = errPasskeyRejected.Message
		return needed
	}
	return err
}

func confirm(tx *store.Tx, p Purpose) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	signed, err := parseAssertion(tx.Me.Assertion)
	if err != nil {
		return err
	}
	if err := useAssertion(tx, signed, tx.Me.ID, p.hash()); err != nil {
		return err
	}
	tx.Me.Confirmed = p.hash()
	return nil
}

// StartConfirming makes the challenge for an operation that [RequirePasskey] refused. Only the caller's session can use it.
func (svc *Service) StartConfirming(ctx context.Context, a store.Actor, site PasskeySite, u refusal.Unconfirmed) (PasskeyOptions, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (PasskeyOptions, error) {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return "", err
		}
		rp, err := site.relyingParty()
		if err != nil {
			return "", err
		}
		owner, err := loadPasskeyOwner(tx, tx.Me.ID, site)
		if err != nil {
			return "", err
		}
		if len(owner.credentials) == 0 {
			return "", ErrNoPasskey
		}
		request, session, err := rp.BeginLogin(owner)
		if err != nil {
			return "", err
		}
		return offerChallenge(tx, challenge{value: session.Challenge, purpose: u.Purpose, holder: tx.Me.Hash, site: site}, request.Response)
	})
}

// GuardApprovers is [RequirePasskey] for a change that could make an approver. It needs a passkey only if some project's policy does.
func GuardApprovers(tx *store.Tx, p Purpose) error {
	needed, err := passkeysNeeded(tx)
	if err != nil || !needed {
		return err
	}
	return RequirePasskey(tx, p)
}

func passkeysNeeded(tx *store.Tx) (bool, error) {
	return tx.Exists(`SELECT 1 FROM projects WHERE approvals_need_passkey`)
}

// HasPasskey reports whether a person has a passkey.
func HasPasskey(tx *store.Tx, personID store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM passkeys WHERE person_id = $1`, personID)
}

// StartGuarding comes just before a policy that needs passkeys is stored. If no project has such a policy yet, it ends the open
// invitations, reset links and attempts to link an identity. No passkey confirmed those, so a stolen session could have made them.
func StartGuarding(tx *store.Tx) error {
	guarded, err := passkeysNeeded(tx)
	if err != nil || guarded {
		return err
	}
	if err := tx.Exec(`DELETE FROM trips WHERE session_hash <> '' AND passkey_name = ''`); err != nil {
		return err
	}
	had, err := tx.Change(`DELETE FROM links WHERE purpose IN ($1, $2) AND expires_at > $3`, invitationLink, resetLink, tx.Now)
	if err != nil || !had {
		return err
	}
	return tx.NoteAccountChange("revoked all invitations and reset links, by setting the first policy that needs passkeys")
}
