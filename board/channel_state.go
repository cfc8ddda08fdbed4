package board

import (
	"context"

	"docket/board/internal/wake"
)

// ChannelState says whether notices are sent to a channel.
type ChannelState string

// The states of a channel. Nothing is kept for one that is not active.
const (
	ChannelActive ChannelState = "active"
	// ChannelUnconfirmed is an email address that is not the account's own, until [Board.ConfirmChannel].
	ChannelUnconfirmed ChannelState = "unconfirmed"
	// ChannelOff is a receiver that answered 410 Gone, until [Board.SwitchOnChannel].
	ChannelOff ChannelState = "off"
)

var errUnconfirmed = Conflict.Errorf("That address is not confirmed. Open the link that was mailed to it.")

// SwitchOnChannel sends to a channel again, from the next thing that happens.
func (b *Board) SwitchOnChannel(ctx context.Context, a Actor, id string) error {
	return b.changeChannel(ctx, a, id, func(tx *tx, c channel) error {
		if c.state == ChannelUnconfirmed {
			return errUnconfirmed
		}
		return tx.activate(c)
	})
}

func (tx *tx) activate(c channel) error {
	return tx.Exec(`UPDATE channels SET state = $2, failures = 0, next_at = $3 WHERE id = $1 AND state <> $2`, c.id, ChannelActive, tx.Now)
}

// switchOff drops what was waiting for a channel too.
func (tx *tx) switchOff(c channel) error {
	if err := tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1`, c.id); err != nil {
		return err
	}
	tx.Wake(wake.DeliveryDue) // for whoever awaits a test
	return tx.Exec(`UPDATE channels SET state = $2, failures = 0, held_until = $3 WHERE id = $1`, c.id, ChannelOff, tx.Now)
}
