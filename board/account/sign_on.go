package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// ErrUnverified refuses a new identity whose address the provider has not verified.
// It is the same whether or not the address has an account, since anybody may have typed it.
var ErrUnverified = refusal.Forbidden.Errorf("The provider has not verified your email address, so Docket cannot tell which account is yours. " +
	"Sign in another way and link it under Your account, or ask an admin for an invitation.")

// SignOn says whom single sign-on lets in. The zero SignOn leaves only passwords.
type SignOn struct {
	// Issuer names the OpenID Connect provider.
	Issuer string
	// Domains are those whose verified addresses get an account without an invitation. With none, nobody does.
	Domains []string
	// Role is what such an account gets: [store.Member], the default, or [store.Viewer].
	Role store.Role
	// NoPasswords refuses every operation that takes or sets a password.
	NoPasswords bool
}

func (s *SignOn) check() error {
	s.Role, s.Domains = cmp.Or(s.Role, store.Member), slices.Clone(s.Domains)
	for i, domain := range s.Domains {
		s.Domains[i] = textutil.EmailKey(domain)
	}
	if s.NoPasswords && s.Issuer == "" {
		return errors.New("passwords cannot be turned off without a single sign-on provider")
	}
	return refusal.CheckOneOf("role of new people", s.Role, store.Member, store.Viewer)
}

// SignOn gives the rules that the board was opened with.
func (svc *Service) SignOn() SignOn {
	s := svc.signOn
	s.Domains = slices.Clone(s.Domains)
	return s
}

// SignInWithIdentity completes an attempt from [Service.StartSignOn], with the identity that the provider vouched for.
//
// An identity that is new here is linked to the account with its verified address, or gets an account if it is invited or of an
// allowed domain. An invitation's link needs no verified address, since having it is the proof.
func (svc *Service) SignInWithIdentity(ctx context.Context, t SignOnAttempt, i Identity, userAgent string) (Session, error) {
	return store.InTxResult(ctx, svc.store, store.Anonymous(), store.WriteOwn, func(tx *store.Tx) (Session, error) {
		id, err := svc.linkedPerson(tx, i)
		if err != nil {
			return Session{}, err
		}
		switch {
		case t.invitation != "" && id != 0:
			return Session{}, errLinkedElsewhere
		case t.invitation != "":
			id, err = svc.joinInvited(tx, i, t.invitation)
		case id == 0:
			id, err = svc.findOrCreateAccount(tx, i)
		}
		if err != nil {
			return Session{}, err
		}
		disabled, err := tx.Exists(`SELECT 1 FROM actors WHERE id = $1 AND disabled_at IS NOT NULL`, id)
		if err != nil {
			return Session{}, err
		}
		if disabled {
			return Session{}, refusal.Forbidden.Errorf("Your account is disabled. Ask an admin to enable it.")
		}
		if err := tx.Exec(`UPDATE identities SET label = $3 WHERE issuer = $1 AND subject = $2`, svc.signOn.Issuer, i.Subject, i.label()); err != nil {
			return Session{}, err
		}
		return startSession(tx, id, userAgent)
	})
}

// findOrCreateAccount finds or makes the account of an identity that is not linked yet.
func (svc *Service) findOrCreateAccount(tx *store.Tx, i Identity) (store.RowID, error) {
	email, ok := i.verifiedEmail()
	if !ok {
		return 0, ErrUnverified
	}
	id, err := tx.QueryID(`SELECT id FROM actors WHERE email = $1`, email)
	if err != nil {
		return 0, err
	}
	if id != 0 {
		tx.Me.ID = id
		return id, svc.linkIdentity(tx, i, "by its verified address")
	}
	hash, err := sqldb.Value[string](tx.SQL, `SELECT hash FROM links WHERE purpose = $1 AND email = $2 AND expires_at > $3`,
		invitationLink, email, tx.Now)
	if sqldb.Missing(err) {
		return svc.joinByDomain(tx, i, email)
	}
	if err != nil {
		return 0, err
	}
	return svc.joinInvited(tx, i, hash)
}

func (svc *Service) joinInvited(tx *store.Tx, i Identity, hash string) (store.RowID, error) {
	open, err := tx.Exists(`SELECT 1 FROM links WHERE hash = $1 AND expires_at > $2`, hash, tx.Now)
	if err != nil {
		return 0, err
	}
	if !open {
		return 0, invitationLink.goneError()
	}
	offer, err := loadInvitation(tx, hash)
	if err != nil {
		return 0, err
	}
	// Refuse somebody who has an account under another address. An admin who tries out the link that they made would otherwise
	// sign in as the invitee from then on.
	if email, ok := i.verifiedEmail(); ok && email != offer.Email {
		has, err := tx.Exists(`SELECT 1 FROM actors WHERE email = $1`, email)
		if err != nil {
			return 0, err
		}
		if has {
			return 0, refusal.Conflict.Errorf("The provider signed you in as %s, who has an account here already. "+
				"This invitation is for %s. If that is you, sign out at the provider and try again.", email, offer.Email)
		}
	}
	return svc.joinAs(tx, i, offer.Email, offer.Role, "invited by "+offer.By.Email)
}

func (svc *Service) joinByDomain(tx *store.Tx, i Identity, email string) (store.RowID, error) {
	rules, domain := svc.signOn, email[strings.LastIndex(email, "@")+1:]
	if !slices.Contains(rules.Domains, domain) {
		return 0, refusal.Forbidden.Errorf("%s has no account here, and its domain is not allowed to join. Ask an admin for an invitation.", email)
	}
	// Nobody joins before setup. Otherwise the first admin could join as a member by mistake, and then find their address taken.
	has, err := hasAdmin(tx)
	if err != nil {
		return 0, err
	}
	if !has {
		return 0, refusal.Forbidden.Errorf("Nobody can join until Docket is set up.")
	}
	return svc.joinAs(tx, i, email, rules.Role, "from an allowed domain")
}

func (svc *Service) joinAs(tx *store.Tx, i Identity, email string, role store.Role, why string) (_ store.RowID, err error) {
	tx.Me.ID, err = addPerson(tx, NewPerson{Email: email, Name: i.nameFor(email), Role: role}, "")
	if err != nil {
		return 0, err
	}
	if err := svc.addIdentity(tx, i); err != nil {
		return 0, err
	}
	return tx.Me.ID, tx.RecordAccountChange("joined as %s (%s) with single sign-on, %s", tx.Me.ID, role, why)
}

func (svc *Service) mustHaveProvider() error {
	if svc.signOn.Issuer == "" {
		return refusal.NotFound.Errorf("This server has no single sign-on.")
	}
	return nil
}

func (svc *Service) mustAllowPasswords() error {
	if svc.signOn.NoPasswords {
		return refusal.Forbidden.Errorf("Passwords are turned off here. Use single sign-on.")
	}
	return nil
}
