package account

import (
	"cmp"
	"context"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const personQuery = `SELECT o.id, o.name, o.email, o.role, o.disabled_at IS NOT NULL, o.created_at FROM actors o WHERE o.owner_id IS NULL`

// Person is somebody with an account. It says nothing of projects, so anybody on the team may see it.
type Person struct {
	store.Who
	Role     store.Role
	Disabled bool
	JoinedAt time.Time
}

// NewPerson describes an account to make.
type NewPerson struct {
	Email    string
	Name     string
	Role     store.Role // the default is Member
	Password string
	// NoPassword makes an account for single sign-on, and Password must then be empty.
	NoPassword bool
}

// Account is a person as an admin manages them.
type Account struct {
	Person
	SignInMethods
	// LastAdmin says that nobody else is an admin, so this person must stay one.
	LastAdmin bool
	// ResetExpiresAt is zero unless a link to reset the password is open.
	ResetExpiresAt time.Time
}

// AddPerson makes an account. Only admins can.
func (svc *Service) AddPerson(ctx context.Context, a store.Actor, n NewPerson) error {
	if err := svc.mustBeAdminToHash(ctx, a, "add people"); err != nil {
		return err
	}
	if err := n.check(); err != nil {
		return err
	}
	hash, err := svc.initialPasswordHash(ctx, n)
	if err != nil {
		return refusal.Wrap(err)
	}
	return svc.store.InTx(ctx, a, store.Write, func(tx *store.Tx) error {
		if err := tx.Me.MustBeAdmin("add people"); err != nil {
			return err
		}
		if err := GuardApprovers(tx, Purpose{Act: "add " + n.Email + " as " + string(n.Role)}); err != nil {
			return err
		}
		id, err := addPerson(tx, n, hash)
		if err != nil {
			return err
		}
		return tx.RecordAccountChange("added %s as %s", id, n.Role)
	})
}

func addPerson(tx *store.Tx, n NewPerson, passwordHash string) (store.RowID, error) {
	id, err := tx.QueryID(`INSERT INTO actors (name, name_key, email, role, password_hash, created_at)
		VALUES ($1, $2, $3, $4, NULLIF($5, ''), $6) ON CONFLICT (email) DO NOTHING RETURNING id`,
		n.Name, textutil.NameKey(n.Name), n.Email, n.Role, passwordHash, tx.Now)
	if err != nil {
		return 0, err
	}
	if id == 0 {
		return 0, alreadyHasAccount(n.Email)
	}
	if _, err := voidInvitation(tx, n.Email); err != nil {
		return 0, err
	}
	return id, tx.Hooks.AccessChanged() // a policy that names no approvers now awaits them too
}

func (n *NewPerson) check() error {
	n.Email, n.Role = textutil.EmailKey(n.Email), cmp.Or(n.Role, store.Member)
	return cmp.Or(checkEmail(n.Email), checkActorName(&n.Name), checkRole(n.Role))
}

// initialPasswordHash gives the hash for a new account, which is empty if it is to have no password.
func (svc *Service) initialPasswordHash(ctx context.Context, n NewPerson) (string, error) {
	if !n.NoPassword {
		return svc.hashNewPassword(ctx, n.Password)
	}
	if n.Password != "" {
		if err := svc.mustAllowPasswords(); err != nil {
			return "", err
		}
		return "", refusal.Invalid.Errorf("Give a password or ask for none, not both.")
	}
	return "", nil
}

func checkEmail(email string) error {
	if !textutil.IsEmail(email) {
		return refusal.Invalid.Errorf("%s is not an email address.", textutil.Quote(email))
	}
	return nil
}

func checkRole(r store.Role) error {
	return refusal.CheckOneOf("role", r, store.Admin, store.Member, store.Viewer)
}

// checkActorName checks the name of a person or an assistant, and trims it. It refuses "me", "owner" and names with an @,
// which mean something else where people are named, and "Docket", which is the board itself.
func checkActorName(name *string) error {
	if err := refusal.CheckLine("name", name, refusal.MaxName); err != nil {
		return err
	}
	if key := textutil.NameKey(*name); key == "me" || key == "owner" || key == "docket" || strings.Contains(key, "@") {
		return refusal.Invalid.Errorf(`A name cannot hold @ or be "me", "owner" or "Docket". Choose another.`)
	}
	return nil
}

func alreadyHasAccount(email string) error {
	return refusal.Conflict.Errorf("%s already has an account.", email)
}

func hasAdmin(tx *store.Tx) (bool, error) {
	return tx.Exists(`SELECT 1 FROM actors WHERE role = 'admin' AND disabled_at IS NULL`)
}

// FindPerson returns the person with this email address, or [refusal.NotFound]. It makes no access check.
func FindPerson(tx *store.Tx, email string) (Person, error) {
	id, err := findPersonID(tx, email)
	if err != nil {
		return Person{}, err
	}
	return scanPerson(tx.Row(personQuery+` AND o.id = $1`, id))
}

func findPersonID(tx *store.Tx, email string) (store.RowID, error) {
	id, err := tx.QueryID(`SELECT id FROM actors WHERE email = $1`, textutil.EmailKey(email))
	if err != nil {
		return 0, err
	}
	if id == 0 {
		return 0, refusal.NotFound.Errorf("No account has the address %s.", textutil.Quote(email))
	}
	return id, nil
}

// Team lists the people by name. Only people can, and only admins see those who are disabled.
func (svc *Service) Team(ctx context.Context, a store.Actor) ([]Person, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]Person, error) {
		if err := tx.Me.MustBePerson("list the team"); err != nil {
			return nil, err
		}
		return People(tx, tx.Me.Role == store.Admin)
	})
}

// People lists everybody who has an account, by name. It makes no access check.
func People(tx *store.Tx, withDisabled bool) ([]Person, error) {
	return sqldb.All(tx.SQL, scanPerson, personQuery+` AND ($1 OR o.disabled_at IS NULL) ORDER BY o.name_key, o.id`, withDisabled)
}

// Account returns one person's account. Only admins can.
func (svc *Service) Account(ctx context.Context, a store.Actor, email string) (Account, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (c Account, err error) {
		if err := tx.Me.MustBeAdmin("change accounts"); err != nil {
			return c, err
		}
		c.Person, err = FindPerson(tx, email)
		if err != nil {
			return c, err
		}
		c.SignInMethods, err = svc.signInMethods(tx, c.ID)
		if err != nil {
			return c, err
		}
		var expires store.Instant
		err = tx.Row(`SELECT (SELECT max(expires_at) FROM links WHERE purpose = $2 AND person_id = $1 AND expires_at > $3),
			$4 AND NOT EXISTS (SELECT 1 FROM actors WHERE role = 'admin' AND disabled_at IS NULL AND id <> $1)`,
			c.ID, resetLink, tx.Now, c.Role == store.Admin).Scan(&expires, &c.LastAdmin)
		c.ResetExpiresAt = expires.Time()
		return c, err
	})
}

func scanPerson(r sqldb.Row) (Person, error) {
	var p Person
	var joined store.Instant
	err := r.Scan(&p.ID, &p.Name, &p.Email, &p.Role, &p.Disabled, &joined)
	p.PersonID, p.JoinedAt = p.ID, joined.Time()
	return p, err
}
