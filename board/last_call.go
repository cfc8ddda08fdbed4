package board

import (
	"context"
	"time"
)

// noteLastCall keeps the last call of a token and of its assistant to the minute, so that reads seldom write.
// A claim's token is listed nowhere, so its calls go by its assistant's time.
func (b *Board) noteLastCall(ctx context.Context, me caller) {
	now := instantOf(b.Now())
	if me.lastCall != 0 && now.since(me.lastCall) < time.Minute {
		return
	}
	_, err := b.chores.do(ctx, tokenNumber(me.hash), notingPatience, func(ctx context.Context) error {
		return b.transact(ctx, true, func(tx *tx) error {
			// Revoking locks the two rows in this order too, so neither can deadlock the other.
			if err := tx.ExecLoose(`UPDATE tokens SET last_call_at = $2 WHERE hash = $1`, me.hash, now); err != nil {
				return err
			}
			return tx.ExecLoose(`UPDATE actors SET last_call_at = $2 WHERE id = $1`, me.id, now)
		})
	})
	if err != nil && ctx.Err() == nil {
		b.log.Warn("could not note an assistant's call", "error", err)
	}
}
