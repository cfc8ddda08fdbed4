package account

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// maxSubject is OpenID Connect's own limit, in bytes.
const maxSubject = 255

var (
	errLinkedElsewhere = refusal.Conflict.Errorf("That account at the provider is already linked to an account here. " +
		"Sign in with it, or sign out at the provider to use another.")
	errAlreadyLinked = refusal.Conflict.Errorf("Your Docket account is already linked to another account at the provider. " +
		"Use that one, or ask an admin to unlink it.")
)

// Identity is what the single sign-on provider says of a person. The caller must have verified that it came from the provider.
type Identity struct {
	// Subject is the provider's id for the person. It is all that ties them to an account.
	Subject       string
	Email         string
	EmailVerified bool
	// Names are what a new account might be called, the best first.
	Names []string
	// SignedInAt is when the person last proved who they are to the provider. It is zero if the provider does not say.
	SignedInAt time.Time
}

// LinkIdentity completes an attempt from [Service.StartLinking], in the session that began it. The identity's email address
// need not be the account's.
func (svc *Service) LinkIdentity(ctx context.Context, a store.Actor, t SignOnAttempt, i Identity) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		if !t.Linking() || tx.Me.Hash != t.session {
			return refusal.Forbidden.Errorf("This browser has signed in again since linking began. Nothing was linked, so start it again.")
		}
		holder, err := svc.linkedPerson(tx, i)
		if err != nil {
			return err
		}
		switch {
		case holder == tx.Me.ID:
			return nil
		case holder != 0:
			return errLinkedElsewhere
		}
		return svc.linkIdentity(tx, i, "while signed in")
	})
}

// UnlinkIdentity frees somebody else's account to be linked anew, at every provider, and signs them out. Only admins can.
func (svc *Service) UnlinkIdentity(ctx context.Context, a store.Actor, email string) error {
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		if err := tx.Me.MustBeAdmin("change accounts"); err != nil {
			return err
		}
		id, err := findPersonID(tx, email)
		if err != nil {
			return err
		}
		if id == tx.Me.ID {
			return refusal.Forbidden.Errorf("Unlinking your own account could shut you out. Ask another admin, or use the command line.")
		}
		had, err := tx.Change(`DELETE FROM identities WHERE person_id = $1`, id)
		if err != nil {
			return err
		}
		if !had {
			return refusal.NotFound.Errorf("%s is not linked to single sign-on.", textutil.Quote(email))
		}
		if err := GuardApprovers(tx, Purpose{Act: "unlink " + textutil.EmailKey(email) + " from single sign-on"}); err != nil {
			return err
		}
		if err := signOutEverywhere(tx, id); err != nil {
			return err
		}
		return tx.RecordAccountChange("unlinked %s from single sign-on", id)
	})
}

// verifiedEmail returns the identity's normalised address, and whether it can be trusted to name an account.
func (i Identity) verifiedEmail() (string, bool) {
	// Distrust an address that [textutil.EmailKey] could turn into somebody else's. That trims any kind of space, and lowers a few
	// other letters to ASCII ones, such as the Kelvin sign to k.
	lowersToASCII := strings.ContainsFunc(i.Email, func(r rune) bool { return r > unicode.MaxASCII && unicode.ToLower(r) <= unicode.MaxASCII })
	return textutil.EmailKey(i.Email), i.EmailVerified && textutil.IsEmail(i.Email) && textutil.OneLine(i.Email) == i.Email && !lowersToASCII
}

func (i Identity) label() string {
	label := textutil.OneLine(textutil.Excerpt(i.Email, refusal.MaxLine))
	if _, verified := i.verifiedEmail(); !verified && label != "" {
		label += " (not verified)"
	}
	return label
}

// nameFor picks a new account's name: the first valid one of Names, or else the part of the email before the @. It never
// fails, since the person has no form on which to correct it.
func (i Identity) nameFor(email string) string {
	for _, name := range append(slices.Clip(i.Names), email) {
		name, _, _ = strings.Cut(textutil.Excerpt(textutil.OneLine(name), refusal.MaxName), "@")
		if checkActorName(&name) == nil {
			return name
		}
	}
	return "New person"
}

// linkedPerson returns the person whom an identity is linked to, or zero.
func (svc *Service) linkedPerson(tx *store.Tx, i Identity) (store.RowID, error) {
	if err := svc.mustHaveProvider(); err != nil {
		return 0, err
	}
	if i.Subject == "" || len(i.Subject) > maxSubject || strings.ContainsFunc(i.Subject, unicode.IsControl) {
		return 0, refusal.Invalid.Errorf("The provider gave no usable id for your account.")
	}
	return tx.QueryID(`SELECT person_id FROM identities WHERE issuer = $1 AND subject = $2`, svc.signOn.Issuer, i.Subject)
}

// addIdentity links an identity to the caller's account. It never replaces an existing link, since a provider can give the
// address of somebody who left to a newcomer.
//
// It sets the column borrowed if a signed-in person links an identity that lacks the account's own verified address. See
// dropUnverifiedIdentities.
func (svc *Service) addIdentity(tx *store.Tx, i Identity) error {
	email, verified := i.verifiedEmail()
	added, err := tx.Change(`INSERT INTO identities (issuer, subject, person_id, label, created_at, borrowed)
		SELECT $1, $2, id, $4, $5, $6 AND NOT ($7 AND email = $8) FROM actors WHERE id = $3 ON CONFLICT DO NOTHING`,
		svc.signOn.Issuer, i.Subject, tx.Me.ID, i.label(), tx.Now, tx.Me.Kind == store.PersonActor, verified, email)
	if err != nil {
		return err
	}
	if !added {
		return errAlreadyLinked
	}
	return nil
}

func (svc *Service) linkIdentity(tx *store.Tx, i Identity, how string) error {
	if err := svc.addIdentity(tx, i); err != nil {
		return err
	}
	return tx.RecordAccountChange("linked %s to single sign-on %s", tx.Me.ID, how)
}

// dropUnverifiedIdentities unlinks the identities that only a session vouched for, and no verified address. It follows a
// change of password, since whoever knew the old one could have linked an identity of their own.
func dropUnverifiedIdentities(tx *store.Tx, id store.RowID) error {
	had, err := tx.Change(`DELETE FROM identities WHERE person_id = $1 AND borrowed`, id)
	if err != nil {
		return err
	}
	if !had {
		return nil
	}
	return tx.RecordAccountChange("unlinked %s from single sign-on under another address, by changing the password", id)
}
