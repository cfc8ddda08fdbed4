package board

import (
	"context"
	"time"

	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// AwaitTest returns once a channel has been tried since [Board.TestChannel], or the time is up.
// A channel that is not the actor's has nothing to wait for.
func (b *Board) AwaitTest(ctx context.Context, a Actor, id string, timeout time.Duration) error {
	err := b.store.Waits.Hold(ctx, b.store.Slot(a, wake.WaitSlot), timeout, func(watch func(...wake.Topic)) (bool, time.Duration, error) {
		watch(wake.DeliveryDue)
		untried, err := inTxResult(ctx, b, a, store.Read, func(tx *tx) (bool, error) {
			channelID, err := tx.ownChannel(id)
			if channelID == 0 {
				return false, err
			}
			return tx.Exists(`SELECT 1 FROM deliveries d WHERE d.channel_id = $1 AND d.reason = $2
				AND NOT EXISTS (SELECT 1 FROM sendings s WHERE s.channel_id = $1 AND s.at >= d.at)`, channelID, ReasonTest)
		})
		return !untried, 0, err
	})
	if err != nil && ErrorOf(err).Code == RateLimited {
		return nil // the test is queued, so no room to wait is like no time
	}
	return err
}
