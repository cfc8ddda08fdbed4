package board

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// A message is marked as seen just before the reply that carries it is sent, so that the assistant's next call finds it so.
// The mark is provisional until that reply has left: if the server dies in between, the message is unseen again. So it is if
// the client reports that the reply never arrived.

const (
	// maxCollected limits one [Board.CollectMessages], which may be for the replies of many handles.
	maxCollected = 1000
	// maxLostReplies limits one [Board.ReportLostReplies].
	maxLostReplies = 100
	// sendTimeout is how long a reply may take to leave, before its node is taken to have died.
	sendTimeout = 10 * time.Second
)

const markUnseen = `UPDATE messages SET seen_at = NULL, sending = FALSE, call_hash = NULL`

// Delivery describes how the reply to a call travels.
type Delivery struct {
	// CallID is the client's name for the request, if it gives one, for [Board.ReportLostReplies].
	CallID string
	// Sending ends once the reply has been written. It is nil if that has already happened.
	Sending context.Context
}

type deliveryKey struct{}

// WithDelivery returns the context for the operations of a call.
func WithDelivery(ctx context.Context, d Delivery) context.Context {
	return context.WithValue(ctx, deliveryKey{}, d)
}

// CollectMessages marks messages as seen by the actor. Give the ids of the collectable ones that a reply carries whole. It
// passes over a comment that is not an unseen message to the actor, so a repeat changes nothing. A read-only token marks nothing.
func (b *Board) CollectMessages(ctx context.Context, a Actor, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	d, _ := ctx.Value(deliveryKey{}).(Delivery)
	sending := d.Sending
	var assistantID store.RowID
	err := b.inTx(ctx, a, store.Read, func(tx *tx) error {
		assistantID = tx.Me.ID
		if err := refusal.CheckCount("messages in one call", len(ids), maxCollected); err != nil {
			return err
		}
		var call string
		if d.CallID != "" {
			call = callHash(a, d.CallID)
			// The server may still hold a wait whose client has lost the connection and said so.
			lost, err := tx.Exists(`SELECT 1 FROM cancelled_calls WHERE hash = $1`, call)
			if err != nil || lost {
				return err
			}
		}
		return sliceutil.ForEach(ids, func(id string) error { return tx.collectMessage(id, call, sending != nil) })
	})
	if err != nil || sending == nil {
		return err
	}
	b.background.Go(func() {
		select {
		case <-sending.Done():
		case <-b.closing:
		}
		if sending.Err() != nil {
			b.confirmMessages(context.WithoutCancel(ctx), assistantID, ids)
		}
	})
	return nil
}

func (tx *tx) collectMessage(publicID, call string, sending bool) error {
	id, t, err := tx.findCommentOrQuestion("comment", publicID)
	if err != nil || tx.Me.ReadOnly {
		return err
	}
	const unseen = ` WHERE comment_id = $1 AND assistant_id = $2 AND seen_at IS NULL`
	found, err := tx.Exists(`SELECT 1 FROM messages`+unseen, id, tx.Me.ID)
	if err != nil || !found {
		return err
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	err = tx.Exec(`UPDATE messages SET seen_at = $3, sending = $4, call_hash = NULLIF($5, '')`+unseen, id, tx.Me.ID, tx.Now, sending, call)
	if err != nil {
		return err
	}
	return tx.record(t, store.Event{Kind: EventSeen, Subject: id})
}

// confirmMessages makes the marks final. It acts for the server, since the reply may have ended the token that asked for it.
// A failure is only logged: the messages are then repeated.
func (b *Board) confirmMessages(ctx context.Context, assistantID store.RowID, ids []string) {
	err := b.transact(ctx, store.Write, func(tx *tx) error {
		return sliceutil.ForEach(ids, func(id string) error {
			return tx.ExecLoose(`UPDATE messages SET sending = FALSE
				WHERE comment_id = (SELECT id FROM comments WHERE public_id = $1) AND assistant_id = $2`, id, assistantID)
		})
	})
	if err != nil {
		b.store.Log.Error("a message's receipt could not be confirmed", "error", ErrorOf(err).Unwrap())
	}
}

// ReportLostReplies makes messages unseen again if they were in the replies to these calls, which the client never got.
func (b *Board) ReportLostReplies(ctx context.Context, a Actor, callIDs []string) error {
	if len(callIDs) == 0 {
		return nil
	}
	return b.inTx(ctx, a, store.WriteOwn, func(tx *tx) error {
		if err := refusal.CheckCount("lost replies", len(callIDs), maxLostReplies); err != nil {
			return err
		}
		return sliceutil.ForEach(callIDs, func(id string) error {
			call := callHash(a, id)
			if err := tx.cancelCall(call); err != nil {
				return err
			}
			return tx.ExecLoose(markUnseen+` WHERE call_hash = $1`, call)
		})
	})
}

// repeatUnsentMessages makes messages unseen again if their replies have been on the way for this long.
func (b *Board) repeatUnsentMessages(ctx context.Context, after time.Duration) error {
	const unsent = ` WHERE sending AND seen_at <= $1`
	var found bool
	err := b.transact(ctx, store.Read, func(tx *tx) (err error) {
		found, err = tx.Exists(`SELECT 1 FROM messages`+unsent, tx.Now.Add(-after))
		return err
	})
	if err != nil || !found {
		return err
	}
	return b.transact(ctx, store.Write, func(tx *tx) error {
		return tx.ExecLoose(markUnseen+unsent, tx.Now.Add(-after))
	})
}
