package notify

import (
	"context"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

const (
	// DeliveryLease is how long a sender has for a [Delivery]. After that it is given out again.
	DeliveryLease = 30 * time.Second

	// maxInMessage is the most notices that one message covers.
	maxInMessage = 1000
	// deliveryLife is how long a notice is retried before it is dropped.
	deliveryLife = 3 * 24 * time.Hour

	// A channel pauses after each message. Notices that arrive meanwhile go together in the next one, so a burst of events makes
	// only a few messages.
	pauseAfterOne     = 10 * time.Second
	pauseAfterSeveral = time.Minute

	// A message holds notices of one lane only, and the lowest lane goes first. Notices are queued in lane 0, tests in
	// testLane, and isolateRefused gives each part of a refused message a lane of its own.
	testLane = -1

	// The backoff after a failure starts at firstRetry, and doubles up to longestRetry.
	firstRetry   = 2 * time.Second
	longestRetry = time.Hour
)

// Delivery is one message to send. No other is given out for its channel until it is reported or [DeliveryLease] has passed.
type Delivery struct {
	// Channel is the [Channel.ID].
	Channel string
	Kind    ChannelKind
	// Address is the full address, secret parts included. Secret signs a webhook's requests, or confirms an email address.
	Address, Secret string
	// Notices are oldest first. A webhook's or a callback's delivery has one.
	Notices []Notice

	channelID store.RowID
	heldUntil store.Instant
	ids       []store.RowID
	// These are set for a push channel.
	subscription Subscription
	pushKey      pushKey
	// These are set for a callback.
	callback        Callback
	tokenHash, task string
	firstTry        bool
}

// TakeDeliveries waits until something is due, and gives one delivery for each channel that has any. It is for the server's
// own sender, so it takes no actor. It gives none if the time is up or the board is draining.
func (svc *Service) TakeDeliveries(ctx context.Context, timeout time.Duration) (taken []Delivery, err error) {
	err = svc.store.Waits.Hold(ctx, nil, timeout, func(watch func(...wake.Topic)) (bool, time.Duration, error) {
		watch(wake.DeliveryDue)
		if err := svc.store.InTx(ctx, store.Anonymous(), store.Read, func(tx *store.Tx) error { return tx.Hooks.QueueReminders() }); err != nil {
			return false, 0, err
		}
		taken, err = store.InTxResult(ctx, svc.store, store.Anonymous(), store.Read, takeDeliveries)
		// Nothing wakes this wait when a reminder or a retry falls due, so it asks to run again after PollEvery. Ordinary polls slow
		// down when there are many waits.
		return len(taken) > 0, svc.store.Waits.PollEvery, err
	})
	return taken, err
}

func takeDeliveries(tx *store.Tx) (taken []Delivery, err error) {
	due, err := tx.QueryIDs(`SELECT id FROM channels c WHERE kind <> 'a2a' AND next_at <= $1 AND held_until <= $1
		AND EXISTS (SELECT 1 FROM deliveries d WHERE d.channel_id = c.id AND d.not_before <= $1) ORDER BY id`, tx.Now)
	if err != nil {
		return nil, err
	}
	callbacks, err := dueCallbacks(tx)
	if err != nil {
		return nil, err
	}
	due = append(due, callbacks...)
	if len(due) == 0 {
		return nil, nil
	}
	if err := tx.MustWrite(); err != nil {
		return nil, err
	}
	err = sliceutil.ForEach(due, func(id store.RowID) error {
		c, err := loadChannel(tx, id)
		if err != nil {
			return err
		}
		d, err := takeDelivery(tx, c)
		if len(d.Notices) > 0 {
			taken = append(taken, d)
		}
		return err
	})
	return taken, err
}

// takeDelivery leases a channel and returns its next message. The delivery has no notices if none is left to send, or another
// node has taken the channel.
func takeDelivery(tx *store.Tx, c channel) (Delivery, error) {
	d := Delivery{Channel: c.publicID, Kind: c.kind, Address: c.address, Secret: c.secret, channelID: c.id, heldUntil: tx.Now.Add(DeliveryLease)}
	limit := 1
	if c.kind != WebhookChannel && c.kind != CallbackChannel {
		limit = maxInMessage
		if err := dropObsolete(tx, c); err != nil {
			return d, err
		}
	}
	queued, err := sqldb.All(tx.SQL, scanNotice, `SELECT id, notice FROM deliveries WHERE channel_id = $1 AND not_before <= $2
		AND lane = (SELECT lane FROM deliveries WHERE channel_id = $1 AND not_before <= $2 ORDER BY lane LIMIT 1) ORDER BY id LIMIT $3`,
		c.id, tx.Now, limit)
	if err != nil {
		return d, err
	}
	queued, err = withComments(tx, queued)
	if err != nil {
		return d, err
	}
	if len(queued) == 0 {
		return d, restIfIdle(tx, c)
	}
	leased, err := tx.Change(`UPDATE channels SET held_until = $2 WHERE id = $1 AND held_until <= $3`, c.id, d.heldUntil, tx.Now)
	if err != nil {
		return d, err
	}
	if !leased {
		return d, nil
	}
	for _, n := range queued {
		d.ids, d.Notices = append(d.ids, n.id), append(d.Notices, n.Notice)
	}
	if c.kind == CallbackChannel {
		d.callback = Callback{URL: c.address, Token: c.secret, Scheme: c.scheme, Credentials: c.credentials}
		d.tokenHash, d.firstTry = c.tokenHash, c.failures == 0
		d.task, err = sqldb.Value[string](tx.SQL, `SELECT public_id FROM tasks WHERE id = $1`, c.taskID)
	}
	if c.kind == PushChannel {
		d.subscription = c.subscription()
		d.pushKey, err = loadPushKey(tx)
	}
	return d, err
}

// dropObsolete deletes the queued notices that should no longer be sent: those about a question that is closed or a task that is
// no longer stuck, and those that a later notice about the same question or assignment replaces. For a person's channel it also
// deletes those about a task that the person can no longer see or no longer watches, and assignments that they no longer have.
func dropObsolete(tx *store.Tx, c channel) error {
	err := tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND question_id IS NOT NULL AND (
		(SELECT state FROM questions q WHERE q.id = question_id) <> 'open'
		OR EXISTS (SELECT 1 FROM deliveries later WHERE later.question_id = deliveries.question_id AND later.channel_id + 0 = $1 AND later.id > deliveries.id))`, c.id)
	if err != nil {
		return err
	}
	err = tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND reason = $2
		AND NOT EXISTS (SELECT 1 FROM stuck k WHERE k.task_id = deliveries.task_id AND NOT k.dismissed AND k.since <= deliveries.at)`, c.id, ReasonStuck)
	if err != nil || c.personID == 0 {
		return err
	}
	if err := dropUnwatched(tx, c); err != nil {
		return err
	}
	err = tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND reason = $2
		AND id NOT IN (SELECT max(id) FROM deliveries WHERE channel_id = $1 AND reason = $2 GROUP BY task_id)`, c.id, ReasonAssigned)
	if err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM deliveries WHERE channel_id = $1 AND task_id IS NOT NULL AND NOT EXISTS (
		SELECT 1 FROM tasks t JOIN projects p ON p.id = t.project_id, actors o
		WHERE t.id = deliveries.task_id AND o.id = $2 AND o.disabled_at IS NULL AND `+store.InProject+` AND (deliveries.reason <> $3 OR t.assignee_id = o.id))`,
		c.id, c.personID, ReasonAssigned)
}
