package notify

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// minSendInterval is the least time from a channel's last message to a test or a confirmation mail, so that their buttons
// cannot flood an address.
const minSendInterval = 3 * time.Second

// TestChannel queues a test, which is sent like any other notification. It also ends the channel's backoff after a failure.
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

// AwaitTest waits until the test from [Service.TestChannel] has been attempted, or the timeout passes. It returns at once for
// a channel that the actor may not manage.
func (svc *Service) AwaitTest(ctx context.Context, a store.Actor, id string, timeout time.Duration) error {
	err := svc.store.Waits.Hold(ctx, svc.store.Slot(a, wake.WaitSlot), timeout, func(watch func(...wake.Topic)) (bool, time.Duration, error) {
		watch(wake.DeliveryDue)
		untried, err := store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (bool, error) {
			channelID, err := manageableChannel(tx, id)
			if err != nil {
				return false, err
			}
			if channelID == 0 {
				return false, nil
			}
			return tx.Exists(`SELECT 1 FROM deliveries d WHERE d.channel_id = $1 AND d.reason = $2
				AND NOT EXISTS (SELECT 1 FROM sendings s WHERE s.channel_id = $1 AND s.at >= d.at)`, channelID, ReasonTest)
		})
		return !untried, 0, err
	})
	if err != nil && refusal.Of(err).Code == refusal.RateLimited {
		return nil // no wait slot is free; the test is queued all the same, so treat it as a timeout
	}
	return err
}

// sendNow queues a notice that a person asked for, replacing any unsent one with the same reason. It cuts the channel's
// backoff to minSendInterval, and makes its postponed notices due.
func sendNow(tx *store.Tx, c channel, n Notice) error {
	err := tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND reason = $2`, c.id, n.Reason)
	if err != nil {
		return err
	}
	err = tx.Exec(`UPDATE channels SET next_at = COALESCE((SELECT max(at) FROM sendings WHERE channel_id = $1), 1) + $2 WHERE id = $1`,
		c.id, minSendInterval.Milliseconds())
	if err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE deliveries SET not_before = $2 WHERE channel_id = $1 AND not_before > $2`, c.id, tx.Now); err != nil {
		return err
	}
	return Enqueue(tx, []store.RowID{c.id}, n, 0, 0)
}
