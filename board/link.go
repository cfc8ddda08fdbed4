package board

import (
	"crypto/rand"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// linkPurpose is the one thing that a link's secret is good for.
type linkPurpose string

const (
	setupLink      linkPurpose = "setup"
	signInLink     linkPurpose = "sign_in"
	invitationLink linkPurpose = "invitation"
	resetLink      linkPurpose = "reset"
)

// gone does not say which way a link ended, or whether it ever was one.
func (p linkPurpose) gone() error {
	switch p {
	case invitationLink, resetLink:
		return NotFound.Errorf("This link has been used, was revoked or has expired. Sign in, or ask an admin for a new one.")
	case signInLink:
		return NotFound.Errorf("This link has been used or has expired. Sign in, or ask whoever runs the server for a new one.")
	}
	return NotFound.Errorf("This link has been used or has expired. Sign in, or start the server again for a new link.")
}

// Link is a one-time link as it is made. Its secret is returned once and stored only as a hash.
type Link struct {
	Secret string
	// Email is the address of the person whom it is for.
	Email     string
	ExpiresAt time.Time
}

type link struct {
	purpose  linkPurpose
	personID store.RowID
	makerID  store.RowID
	email    string
	role     Role
	// reusable keeps a link from being used up.
	reusable bool
	// revokes makes a reset link revoke the account's [Leftovers].
	revokes bool
}

func (l link) life() time.Duration {
	const day = 24 * time.Hour
	switch {
	case l.reusable:
		return 365 * day
	case l.purpose == invitationLink:
		return 7 * day
	}
	return day
}

func (tx *tx) newLink(l link) (Link, error) {
	expires := tx.Now.Add(l.life())
	made := Link{Secret: rand.Text(), Email: l.email, ExpiresAt: expires.Time()}
	return made, tx.Exec(`INSERT INTO links (hash, purpose, person_id, maker_id, email, role, reusable, revokes, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		textutil.Hash(made.Secret), l.purpose, l.personID, l.makerID, l.email, l.role, l.reusable, l.revokes, expires)
}

// findLink leaves the link as it is, since chat apps fetch whatever is pasted into them.
func (tx *tx) findLink(purpose linkPurpose, secret string) (link, error) {
	l := link{purpose: purpose}
	err := tx.Row(`SELECT l.person_id, l.maker_id, l.email, l.role, l.reusable, l.revokes FROM links l LEFT JOIN actors p ON p.id = l.person_id
		WHERE l.hash = $1 AND l.purpose = $2 AND l.expires_at > $3 AND p.disabled_at IS NULL`, textutil.Hash(secret), purpose, tx.Now).
		Scan(&l.personID, &l.makerID, &l.email, &l.role, &l.reusable, &l.revokes)
	if sqldb.Missing(err) {
		return l, purpose.gone()
	}
	return l, err
}

func (tx *tx) useLink(purpose linkPurpose, secret string) (link, error) {
	l, err := tx.findLink(purpose, secret)
	if err != nil || l.reusable {
		return l, err
	}
	used, err := tx.Change(`DELETE FROM links WHERE hash = $1`, textutil.Hash(secret))
	if err != nil {
		return l, err
	}
	if !used {
		return l, purpose.gone()
	}
	return l, nil
}

// voidLinksBy is for somebody who stops being an admin, and could otherwise let themselves back in.
func (tx *tx) voidLinksBy(makerID store.RowID) error {
	return tx.Exec(`DELETE FROM links WHERE maker_id = $1`, makerID)
}
