package notify

import (
	"context"

	webpush "github.com/SherClockHolmes/webpush-go"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// pushKey is the board's VAPID key (RFC 8292), in base64url. A browser subscribes with the public half, and its push service
// then takes only pushes that the private half has signed.
type pushKey struct{ public, private string }

// PushKey returns the public key that browsers subscribe with. It is no secret, so it takes no actor.
func (svc *Service) PushKey(ctx context.Context) (string, error) {
	key, err := store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, loadPushKey)
	return key.public, err
}

// loadPushKey makes the key the first time that it is needed.
func loadPushKey(tx *store.Tx) (key pushKey, err error) {
	err = tx.Row(`SELECT public_key, private_key FROM push_key`).Scan(&key.public, &key.private)
	if !sqldb.Missing(err) {
		return key, err
	}
	if err := tx.MustWrite(); err != nil {
		return key, err
	}
	key.private, key.public, err = webpush.GenerateVAPIDKeys()
	if err != nil {
		return key, err
	}
	return key, tx.Exec(`INSERT INTO push_key (only_row, public_key, private_key) VALUES (1, $1, $2)`, key.public, key.private)
}
