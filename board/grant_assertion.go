package board

import (
	"context"
	"time"

	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Assertion is a client's signed proof of who it is. Whoever passes one to the board has verified it.
type Assertion struct {
	// ID is the client's own for it, and may be empty. An assertion with an ID works once.
	ID        string
	ExpiresAt time.Time
}

// ErrClientProof is what [errors.Is] finds in a refusal for a missing or repeated [Assertion].
var ErrClientProof = Forbidden.Errorf("The client has not proved who it is.")

// CheckGrant refuses a code or refresh token that is unknown or another client's, and changes nothing.
// It comes before fetching a client's keys, so that only a client which a person let in can make Docket dial.
func (b *Board) CheckGrant(ctx context.Context, clientID, secret string) error {
	return b.inTx(ctx, store.Anonymous(), store.Read, func(tx *tx) error {
		g, err := tx.grantOf(secret)
		if err == nil && g.clientID != clientID {
			return errDeadGrant
		}
		return err
	})
}

// checkAssertion holds a grant whose client has signed once to signing always. Otherwise a thief could leave the assertion out.
func (tx *tx) checkAssertion(g grant, a *Assertion) error {
	if a == nil {
		if g.signed {
			return Forbidden.Errorf("This client has signed its earlier requests, so it must send a client_assertion.").Matching(ErrClientProof)
		}
		return nil
	}
	if err := tx.Exec(`UPDATE grants SET signed = TRUE WHERE id = $1`, g.id); err != nil || a.ID == "" {
		return err
	}
	if err := tx.Exec(`DELETE FROM client_assertions WHERE expires_at < $1`, tx.Now); err != nil {
		return err
	}
	fresh, err := tx.Change(`INSERT INTO client_assertions (hash, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, textutil.Hash(g.clientID+" "+a.ID), store.InstantOf(a.ExpiresAt))
	if err == nil && !fresh {
		return Forbidden.Errorf("That client_assertion has been used. Sign a new one for each request.").Matching(ErrClientProof)
	}
	return err
}
