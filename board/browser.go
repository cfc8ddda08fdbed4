package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// Browser is one of a person's sign-ins.
type Browser struct {
	// ID is no secret, and signs nobody in.
	ID string
	// UserAgent is what the browser said of itself.
	UserAgent  string
	SignedInAt time.Time
	// Current marks the caller's own.
	Current bool
}

const browserID = `substr(hash, 1, 16)`

// Browsers lists the caller's sign-ins: this one, and then the latest first.
func (b *Board) Browsers(ctx context.Context, a Actor) ([]Browser, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Browser, error) {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return nil, err
		}
		return sqldb.All(tx.SQL, func(r sqldb.Row) (s Browser, err error) {
			var at store.Instant
			err = r.Scan(&s.ID, &s.UserAgent, &at, &s.Current)
			s.SignedInAt = at.Time()
			return s, err
		}, `SELECT `+browserID+`, user_agent, created_at, hash = $2 AS own FROM sessions
			WHERE person_id = $1 AND expires_at > $3 ORDER BY own DESC, created_at DESC, hash`, tx.Me.ID, tx.Me.Hash, tx.Now)
	})
}

// SignOutBrowser ends one of the caller's sign-ins.
func (b *Board) SignOutBrowser(ctx context.Context, a Actor, id string) error {
	return b.changeOwnAccount(ctx, a, func(tx *tx) error {
		had, err := tx.Change(`DELETE FROM sessions WHERE person_id = $1 AND `+browserID+` = $2`, tx.Me.ID, textutil.NameKey(id))
		if err != nil {
			return err
		}
		if !had {
			return NotFound.Errorf("That browser is already signed out.")
		}
		tx.Wake(wake.AccessChanged)
		return nil
	})
}

// SignOutOtherBrowsers ends every sign-in of the caller but this one.
func (b *Board) SignOutOtherBrowsers(ctx context.Context, a Actor) error {
	return b.changeOwnAccount(ctx, a, func(tx *tx) error {
		tx.Wake(wake.AccessChanged)
		return tx.Exec(`DELETE FROM sessions WHERE person_id = $1 AND hash <> $2`, tx.Me.ID, tx.Me.Hash)
	})
}
