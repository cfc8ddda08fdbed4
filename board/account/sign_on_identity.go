package account

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// maxSubject is OpenID Connect's own limit, in bytes.
const maxSubject = 255

// Identity is what the provider says of a person. Whoever passes one to the board has checked that the provider did say it.
type Identity struct {
	// Subject is the provider's id for the person. It is all that ties them to an account.
	Subject       string
	Email         string
	EmailVerified bool
	// Names are what a new account might be called, the best first.
	Names []string
}

func (i Identity) verifiedEmail() (string, bool) {
	// emailKey trims any kind of space, and turns a few letters into ASCII, such as the Kelvin sign into k. Either would give somebody else's address.
	foldsAway := strings.ContainsFunc(i.Email, func(r rune) bool { return r > unicode.MaxASCII && unicode.ToLower(r) <= unicode.MaxASCII })
	return textutil.EmailKey(i.Email), i.EmailVerified && textutil.IsEmail(i.Email) && textutil.OneLine(i.Email) == i.Email && !foldsAway
}

func (i Identity) label() string {
	label := textutil.OneLine(textutil.Excerpt(i.Email, refusal.MaxLine))
	if _, verified := i.verifiedEmail(); !verified && label != "" {
		label += " (not verified)"
	}
	return label
}

// nameFor always finds a name, since the person has no form on which to correct one.
func (i Identity) nameFor(email string) string {
	for _, name := range append(slices.Clip(i.Names), email) {
		name, _, _ = strings.Cut(textutil.Excerpt(textutil.OneLine(name), refusal.MaxName), "@")
		if checkActorName(&name) == nil {
			return name
		}
	}
	return "New person"
}

var (
	errLinkedElsewhere = refusal.Conflict.Errorf("That account at the provider is already linked to an account here. Sign in with it, or sign out at the provider to use another.")
	errAlreadyLinked   = refusal.Conflict.Errorf("Your Docket account is already linked to another account at the provider. Use that one, or ask an admin to unlink it.")
)

// linkedPerson returns zero for an identity that is linked to nobody.
func (svc *Service) linkedPerson(tx *store.Tx, i Identity) (store.RowID, error) {
	if err := svc.mustHaveProvider(); err != nil {
		return 0, err
	}
	if i.Subject == "" || len(i.Subject) > maxSubject || strings.ContainsFunc(i.Subject, unicode.IsControl) {
		return 0, refusal.Invalid.Errorf("The provider gave no usable id for your account.")
	}
	return tx.QueryID(`SELECT person_id FROM identities WHERE issuer = $1 AND subject = $2`, svc.signOn.Issuer, i.Subject)
}

// addIdentity never replaces the caller's identity: a provider can give a leaver's address to a newcomer.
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

// dropBorrowedIdentities is for a new password: whoever knew the old one could have linked an identity of their own.
func dropBorrowedIdentities(tx *store.Tx, id store.RowID) error {
	if had, err := tx.Change(`DELETE FROM identities WHERE person_id = $1 AND borrowed`, id); !had {
		return err
	}
	return tx.RecordAccountChange("unlinked %s from single sign-on under another address, by changing the password", id)
}

// LinkIdentity ends a trip from [Service.StartLinking], for the sign-in that began it. The addresses need not match.
func (svc *Service) LinkIdentity(ctx context.Context, a store.Actor, t SignOnAttempt, i Identity) error {
	return svc.changeOwnAccount(ctx, a, func(tx *store.Tx) error {
		if tx.Me.Hash != t.session {
			return refusal.Forbidden.Errorf("This browser has signed in again since linking began. Nothing was linked, so start it again.")
		}
		switch holder, err := svc.linkedPerson(tx, i); {
		case err != nil || holder == tx.Me.ID:
			return err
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
		} else if id == tx.Me.ID {
			return refusal.Forbidden.Errorf("Unlinking your own account could shut you out. Ask another admin, or use the command line.")
		}
		had, err := tx.Change(`DELETE FROM identities WHERE person_id = $1`, id)
		if err != nil {
			return err
		}
		if !had {
			return refusal.NotFound.Errorf("%s is not linked to single sign-on.", textutil.Quote(email))
		}
		if err := signOutEverywhere(tx, id); err != nil {
			return err
		}
		return tx.RecordAccountChange("unlinked %s from single sign-on", id)
	})
}
