package board

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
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
	// maxLosses is how often a message is repeated because its client says so. A client that cancels every call after using its
	// reply could otherwise never complete the task.
	maxLosses = 3
	// sendTimeout is how long a reply may take to leave, before its node is taken to have died.
	sendTimeout = 10 * time.Second
)

const (
	markUnseen = `UPDATE messages SET seen_at = NULL, sending = FALSE, call_hash = NULL`
	markLost   = markUnseen + `, losses = losses + 1`
)

// Delivery follows the reply to one request, from [BeginDelivery] to [Board.EndDelivery].
type Delivery struct {
	callHash string
	named    bool                   // by the client
	marked   atomic.Pointer[string] // the call hash under which messages were marked
}

type deliveryKey struct{}

// BeginDelivery returns the context for a request's operations. callID is the client's name for the request, if it gives one,
// for [Board.ReportLostReplies].
func BeginDelivery(ctx context.Context, a Actor, callID string) (context.Context, *Delivery) {
	d := &Delivery{callHash: callHash(a, cmp.Or(callID, rand.Text())), named: callID != ""}
	return context.WithValue(ctx, deliveryKey{}, d), d
}

// Delivered returns a context for collecting messages that have already been sent, as on a stream that stays open.
func Delivered(ctx context.Context) context.Context {
	return context.WithValue(ctx, deliveryKey{}, (*Delivery)(nil))
}

// hashFor prefers the name by which the client would report the loss: its own id, or that of [Board.BeginCall], which it
// would cancel. All the calls of a batch use the first one's.
func (d *Delivery) hashFor(ctx context.Context) string {
	if first := d.marked.Load(); first != nil {
		return *first
	}
	if call, ok := ctx.Value(namedCallKey{}).(namedCall); ok && !d.named {
		return call.hash
	}
	return d.callHash
}

// HasMessages reports whether any were marked as seen for the reply.
func (d *Delivery) HasMessages() bool { return d.marked.Load() != nil }

// EndDelivery is for a reply that [Delivery.HasMessages]. It makes the marks final if it was sent, and takes them back if not.
// It acts for the server, since the reply
// may have ended its caller's token. A failure is only logged: a sweep then takes the marks back.
func (b *Board) EndDelivery(ctx context.Context, d *Delivery, sent bool) {
	update := markUnseen
	if sent {
		update = `UPDATE messages SET sending = FALSE`
	}
	err := b.transact(context.WithoutCancel(ctx), store.Write, func(tx *tx) error {
		return tx.ExecLoose(update+` WHERE call_hash = $1 AND sending`, *d.marked.Load())
	})
	if err != nil {
		b.store.Log.Error("a message's receipt could not be settled", "error", err)
	}
}

// CollectMessages marks messages as seen by the actor. Give the [Comment.Version] of each collectable one that a reply carries
// whole. It passes over a comment that is not an unseen message to the actor, so a repeat changes nothing, and over one that has
// been edited since the reply was made. If one is not found, as when it was deleted meanwhile, the others are still marked.
// A read-only token marks nothing.
func (b *Board) CollectMessages(ctx context.Context, a Actor, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	d, _ := ctx.Value(deliveryKey{}).(*Delivery)
	var call string
	if d != nil {
		call = d.hashFor(ctx)
	}
	var missing error
	err := b.inTx(ctx, a, store.Read|store.OpenToSubmitters, func(tx *tx) error {
		if err := refusal.CheckCount("messages in one call", len(ids), maxCollected); err != nil {
			return err
		}
		return sliceutil.ForEach(ids, func(id string) error {
			err := tx.collectMessage(id, call)
			if e, ok := errors.AsType[*Error](err); ok && e.Code == NotFound {
				missing = err
				return nil
			}
			return err
		})
	})
	if err == nil && d != nil {
		d.marked.Store(&call)
	}
	return cmp.Or(err, missing)
}

// collectMessage's mark is provisional, unless call is empty.
func (tx *tx) collectMessage(version, call string) error {
	publicID, _, _ := strings.Cut(version, ".")
	c, t, err := tx.findCommentRow(publicID)
	if err != nil || tx.Me.ReadOnly || c.Version() != version {
		return err
	}
	id := c.id
	const unseen = ` WHERE comment_id = $1 AND assistant_id = $2 AND seen_at IS NULL`
	found, err := tx.Exists(`SELECT 1 FROM messages`+unseen, id, tx.Me.ID)
	if err != nil || !found {
		return err
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	err = tx.Exec(`UPDATE messages SET seen_at = $3, sending = $4, call_hash = NULLIF($5, '')`+unseen, id, tx.Me.ID, tx.Now, call != "", call)
	if err != nil {
		return err
	}
	return tx.record(t, store.Event{Kind: EventSeen, Subject: id})
}

// ReportLostReplies makes messages unseen again if they were in the replies to these calls, which the client never got. It
// writes only if there are any. A wait can outlive its connection and take a message later, so a client repeats its report
// for as long as one can be held.
func (b *Board) ReportLostReplies(ctx context.Context, a Actor, callIDs []string) error {
	if len(callIDs) == 0 {
		return nil
	}
	if err := refusal.CheckCount("lost replies", len(callIDs), maxLostReplies); err != nil {
		return err
	}
	var hashes []string
	for _, id := range callIDs {
		hashes = append(hashes, callHash(a, id))
	}
	var w sqldb.Where
	sqldb.In(&w, "call_hash", hashes)
	w.And(`losses < ?`, maxLosses)
	return b.repeatMessages(ctx, markLost, &w)
}

// repeatUnsentMessages makes messages unseen again if their replies have been on the way for this long.
func (b *Board) repeatUnsentMessages(ctx context.Context, after time.Duration) error {
	var w sqldb.Where
	w.And(`sending AND seen_at <= ?`, b.Now().Add(-after).UnixMilli())
	return b.repeatMessages(ctx, markUnseen, &w)
}

// repeatMessages reads first, since there are hardly ever any, and a write could wait behind an import.
func (b *Board) repeatMessages(ctx context.Context, update string, w *sqldb.Where) error {
	var found bool
	err := b.transact(ctx, store.Read, func(tx *tx) (err error) {
		found, err = tx.Exists(`SELECT 1 FROM messages`+w.String(), w.Args...)
		return err
	})
	if err != nil || !found {
		return refusal.Wrap(err)
	}
	return refusal.Wrap(b.transact(ctx, store.Write, func(tx *tx) error { return tx.ExecLoose(update+w.String(), w.Args...) }))
}
