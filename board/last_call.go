package board

import (
	"context"
	"time"

	"docket/board/internal/store"
)

// noteLastCall keeps the last call of a token and of its assistant to the minute, so that reads seldom write.
// A claim's token is listed nowhere, so its calls go by its assistant's time.
func (b *Board) noteLastCall(ctx context.Context, me store.Caller) {
	now := store.InstantOf(b.Now())
	if me.LastCall != 0 && now.Since(me.LastCall) < time.Minute {
		return
	}
	_, err := b.store.Share(ctx, "last call "+me.Hash, lastCallTimeout, func(ctx context.Context) error {
		return b.transact(ctx, store.Write, func(tx *tx) error {
			// Revoking locks the two rows in this order too, so neither can deadlock the other.
			if err := tx.ExecLoose(`UPDATE tokens SET last_call_at = $2 WHERE hash = $1`, me.Hash, now); err != nil {
				return err
			}
			return tx.ExecLoose(`UPDATE actors SET last_call_at = $2 WHERE id = $1`, me.ID, now)
		})
	})
	if err != nil && ctx.Err() == nil {
		b.store.Log.Warn("could not note an assistant's call", "error", err)
	}
}

// lastCallTimeout is how long a call waits for its time to be stored, so that an import does not hold up reads.
const lastCallTimeout = 250 * time.Millisecond
