package board

import (
	"cmp"
	"context"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// NewPerson describes an account to make.
type NewPerson struct {
	Email    string
	Name     string
	Role     Role // the default is Member
	Password string
	// NoPassword makes an account for single sign-on, and Password must then be empty.
	NoPassword bool
}

func (n *NewPerson) check() error {
	n.Email, n.Role = textutil.EmailKey(n.Email), cmp.Or(n.Role, Member)
	return cmp.Or(checkEmail(n.Email), checkActorName(&n.Name), checkRole(n.Role))
}

// firstPassword gives the hash for a new account, which is empty if it is to have no password.
func (b *Board) firstPassword(ctx context.Context, n NewPerson) (string, error) {
	if !n.NoPassword {
		return b.hashNewPassword(ctx, n.Password)
	} else if n.Password != "" {
		if err := b.mustAllowPasswords(); err != nil {
			return "", err
		}
		return "", Invalid.Errorf("Give a password or ask for none, not both.")
	}
	return "", nil
}

func checkEmail(email string) error {
	if !textutil.IsEmail(email) {
		return Invalid.Errorf("%s is not an email address.", textutil.Quote(email))
	}
	return nil
}

func checkRole(r Role) error { return refusal.CheckOneOf("role", r, Admin, Member, Viewer) }

// checkActorName keeps out the names that findWho reads in another way, and the board's own.
func checkActorName(name *string) error {
	if err := refusal.CheckLine("name", name, refusal.MaxName); err != nil {
		return err
	}
	if key := textutil.NameKey(*name); key == "me" || key == "owner" || key == "docket" || strings.Contains(key, "@") {
		return Invalid.Errorf(`A name cannot hold @ or be "me", "owner" or "Docket". Choose another.`)
	}
	return nil
}

// AddPerson makes an account. Only admins can.
func (b *Board) AddPerson(ctx context.Context, a Actor, n NewPerson) error {
	if err := n.check(); err != nil {
		return err
	}
	hash, err := b.firstPassword(ctx, n)
	if err != nil {
		return refusal.Wrap(err)
	}
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		if err := tx.Me.MustBeAdmin("add people"); err != nil {
			return err
		}
		id, err := tx.addPerson(n, hash)
		if err != nil {
			return err
		}
		return tx.RecordAccountChange("added %s as %s", id, n.Role)
	})
}

func (tx *tx) addPerson(n NewPerson, passwordHash string) (store.RowID, error) {
	id, err := tx.QueryID(`INSERT INTO actors (name, name_key, email, role, password_hash, created_at)
		VALUES ($1, $2, $3, $4, NULLIF($5, ''), $6) ON CONFLICT (email) DO NOTHING RETURNING id`,
		n.Name, textutil.NameKey(n.Name), n.Email, n.Role, passwordHash, tx.Now)
	if err != nil {
		return 0, err
	}
	if id == 0 {
		return 0, hasAccount(n.Email)
	}
	_, err = tx.voidInvitation(n.Email)
	return id, err
}

func hasAccount(email string) error { return Conflict.Errorf("%s already has an account.", email) }

func (tx *tx) hasAdmin() (bool, error) {
	return tx.Exists(`SELECT 1 FROM actors WHERE role = 'admin' AND disabled_at IS NULL`)
}
