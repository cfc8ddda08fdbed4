package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Person is somebody with an account. It says nothing of projects, so anybody on the team may see it.
type Person struct {
	Who
	Role     Role
	Disabled bool
	JoinedAt time.Time
}

const personQuery = `SELECT o.id, o.name, o.email, o.role, o.disabled_at IS NOT NULL, o.created_at FROM actors o WHERE o.owner_id IS NULL`

func scanPerson(r sqldb.Row) (Person, error) {
	var p Person
	var joined store.Instant
	err := r.Scan(&p.ID, &p.Name, &p.Email, &p.Role, &p.Disabled, &joined)
	p.PersonID, p.JoinedAt = p.ID, joined.Time()
	return p, err
}

func (tx *tx) person(email string) (Person, error) {
	id, err := tx.findPerson(email)
	if err != nil {
		return Person{}, err
	}
	return scanPerson(tx.Row(personQuery+` AND o.id = $1`, id))
}

// Team lists the people by name. Only people can, and only admins see those who are disabled.
func (b *Board) Team(ctx context.Context, a Actor) ([]Person, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Person, error) {
		if err := tx.Me.MustBePerson("list the team"); err != nil {
			return nil, err
		}
		return tx.team(tx.Me.Role == Admin)
	})
}

func (tx *tx) team(withDisabled bool) ([]Person, error) {
	return sqldb.All(tx.SQL, scanPerson, personQuery+` AND ($1 OR o.disabled_at IS NULL) ORDER BY o.name_key, o.id`, withDisabled)
}

// Account is a person as an admin manages them.
type Account struct {
	Person
	WaysIn
	// LastAdmin says that nobody else is an admin, so this person must stay one.
	LastAdmin bool
	// ResetExpiresAt is zero unless a link to reset the password is open.
	ResetExpiresAt time.Time
}

// Account returns one person's account. Only admins can.
func (b *Board) Account(ctx context.Context, a Actor, email string) (Account, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (c Account, err error) {
		if err := tx.Me.MustBeAdmin("change accounts"); err != nil {
			return c, err
		}
		c.Person, err = tx.person(email)
		if err != nil {
			return c, err
		}
		c.WaysIn, err = tx.waysIn(c.ID)
		if err != nil {
			return c, err
		}
		var expires store.Instant
		err = tx.Row(`SELECT (SELECT max(expires_at) FROM links WHERE purpose = $2 AND person_id = $1 AND expires_at > $3),
			$4 AND NOT EXISTS (SELECT 1 FROM actors WHERE role = 'admin' AND disabled_at IS NULL AND id <> $1)`,
			c.ID, resetLink, tx.Now, c.Role == Admin).Scan(&expires, &c.LastAdmin)
		c.ResetExpiresAt = expires.Time()
		return c, err
	})
}

func (tx *tx) findPerson(email string) (store.RowID, error) {
	id, err := tx.QueryID(`SELECT id FROM actors WHERE email = $1`, textutil.EmailKey(email))
	if err == nil && id == 0 {
		return 0, NotFound.Errorf("No account has the address %s.", textutil.Quote(email))
	}
	return id, err
}
