package notify

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// testGap keeps the button from being a way to flood an address.
const testGap = 3 * time.Second

// TestChannel sends a test the way that every notification goes, and ends any pause after a failure.
func (svc *Service) TestChannel(ctx context.Context, a store.Actor, id string) error {
	return svc.changeChannel(ctx, a, id, func(tx *store.Tx, c channel) error {
		switch c.state {
		case ChannelUnconfirmed:
			return errUnconfirmed
		case ChannelOff:
			return refusal.Conflict.Errorf("This channel is switched off. Switch it on first.")
		}
		name, err := tx.NameOf(tx.Me.ID)
		if err != nil {
			return err
		}
		return sendNow(tx, c, Notice{Reason: ReasonTest, By: name})
	})
}

// sendNow queues a notice that a person asked for, in place of an unsent one like it, and ends the channel's pause.
func sendNow(tx *store.Tx, c channel, n Notice) error {
	err := tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND reason = $2`, c.id, n.Reason)
	if err != nil {
		return err
	}
	err = tx.Exec(`UPDATE channels SET next_at = COALESCE((SELECT max(at) FROM sendings WHERE channel_id = $1), 1) + $2 WHERE id = $1`, c.id, testGap.Milliseconds())
	if err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE deliveries SET not_before = $2 WHERE channel_id = $1 AND not_before > $2`, c.id, tx.Now); err != nil {
		return err
	}
	return Enqueue(tx, []store.RowID{c.id}, n, 0, 0)
}

// AwaitTest returns once a channel has been tried since [Service.TestChannel], or the time is up.
// A channel that is not the actor's has nothing to wait for.
func (svc *Service) AwaitTest(ctx context.Context, a store.Actor, id string, timeout time.Duration) error {
	err := svc.store.Waits.Hold(ctx, svc.store.Slot(a, wake.WaitSlot), timeout, func(watch func(...wake.Topic)) (bool, time.Duration, error) {
		watch(wake.DeliveryDue)
		untried, err := store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (bool, error) {
			channelID, err := ownChannel(tx, id)
			if channelID == 0 {
				return false, err
			}
			return tx.Exists(`SELECT 1 FROM deliveries d WHERE d.channel_id = $1 AND d.reason = $2
				AND NOT EXISTS (SELECT 1 FROM sendings s WHERE s.channel_id = $1 AND s.at >= d.at)`, channelID, ReasonTest)
		})
		return !untried, 0, err
	})
	if err != nil && refusal.Of(err).Code == refusal.RateLimited {
		return nil // the test is queued, so no room to wait is like no time
	}
	return err
}
