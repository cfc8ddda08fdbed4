package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// WaysIn is how a person can sign in to this server.
type WaysIn struct {
	// Password is false while passwords are turned off.
	Password bool
	// LinkedAt is zero unless the account is linked to an identity at this server's provider.
	LinkedAt time.Time
	// LinkedTo is the address that the provider last gave for that identity, if any. It says so if that is not verified.
	LinkedTo string
}

func (tx *tx) waysIn(id store.RowID) (w WaysIn, err error) {
	var at store.Instant
	err = tx.Row(`SELECT p.password_hash IS NOT NULL, i.created_at, COALESCE(i.label, '')
		FROM actors p LEFT JOIN identities i ON i.person_id = p.id AND i.issuer = $2 WHERE p.id = $1`, id, tx.board.signOn.Issuer).
		Scan(&w.Password, &at, &w.LinkedTo)
	w.Password, w.LinkedAt = w.Password && !tx.board.signOn.NoPasswords, at.Time()
	return w, err
}

// OwnWaysIn is [WaysIn] for the person who is signed in.
type OwnWaysIn struct {
	WaysIn
	// Fresh says that this sign-in is recent enough for [Board.StartLinking].
	Fresh bool
}

// OwnWaysIn says how the caller can sign in.
func (b *Board) OwnWaysIn(ctx context.Context, a Actor) (OwnWaysIn, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (OwnWaysIn, error) { return tx.ownWaysIn() })
}

func (tx *tx) ownWaysIn() (w OwnWaysIn, err error) {
	if err := tx.Me.MustBeSignedIn(); err != nil {
		return w, err
	}
	w.WaysIn, err = tx.waysIn(tx.Me.ID)
	if err != nil {
		return w, err
	}
	w.Fresh, err = sqldb.Value[bool](tx.SQL, `SELECT created_at > $2 FROM sessions WHERE hash = $1`, tx.Me.Hash, tx.Now.Add(-freshSignIn))
	return w, err
}
