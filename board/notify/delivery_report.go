package notify

import (
	"context"
	"slices"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

const keptSendings = 10

// Report is how the sending of a delivery went. The zero Report says that it was delivered.
type Report struct {
	// Error is shown to the channel's owner.
	Error string
	// RetryAfter is how long the receiver asked to be left alone.
	RetryAfter time.Duration
	// Refused is set if the receiver works but rejected this message, as with HTTP 400. Later messages are then sent ahead of it.
	Refused bool
	// Gone is set if the receiver wants nothing more, which switches the channel off, or removes a push channel.
	Gone bool
}

// ReportDelivery records how a delivery went. It deletes the notices if they were delivered, and otherwise schedules a retry.
func (svc *Service) ReportDelivery(ctx context.Context, d Delivery, r Report) error {
	return refusal.Wrap(svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
		c, err := loadChannel(tx, d.channelID)
		if sqldb.Missing(err) {
			return nil // the channel was removed meanwhile
		}
		if err != nil {
			return err
		}
		if err := logSending(tx, c.id, d.Notices[0].Reason, len(d.Notices), r.Error); err != nil {
			return err
		}
		switch {
		case !r.Gone:
		case c.kind != PushChannel:
			return switchOff(tx, c)
		case c.address == d.Address: // otherwise the browser has renewed its subscription meanwhile, and the new one is tried
			tx.Wake(wake.DeliveryDue) // for whoever awaits a test
			return deleteChannel(tx, c)
		}
		var rows sqldb.Where
		sqldb.In(&rows, "id", d.ids)
		overtaken, err := isOvertaken(tx, d, r)
		if err != nil {
			return err
		}
		pause, failures := d.pause(), 0
		switch {
		case r.Error == "", overtaken:
			err = tx.Exec(`DELETE FROM deliveries`+rows.String(), rows.Args...)
		case r.Refused && c.kind != CallbackChannel:
			pause, err = firstRetry, isolateRefused(tx, c.id, d.ids)
		default:
			pause, failures = min(firstRetry<<min(c.failures, 20), longestRetry), c.failures+1
			if max(pause, r.RetryAfter) >= longestRetry {
				err = dropExpired(tx, c.id, sqldb.Where{})
			}
		}
		if err != nil {
			return err
		}
		tx.Wake(wake.DeliveryDue)
		// The condition on held_until makes a late report leave the channel alone if another sender has leased it since.
		err = tx.Exec(`UPDATE channels SET failures = $2, next_at = $3, held_until = $4 WHERE id = $1 AND held_until = $5`,
			c.id, failures, tx.Now.Add(max(pause, min(r.RetryAfter, 24*time.Hour))), tx.Now, d.heldUntil)
		if err != nil {
			return err
		}
		return restIfIdle(tx, c)
	}))
}

// isOvertaken reports whether a callback refused a notice that has a later one behind it. It is then dropped: it must not hold up
// the task's end, and sending it afterwards would be out of order.
func isOvertaken(tx *store.Tx, d Delivery, r Report) (bool, error) {
	if d.Kind != CallbackChannel || !r.Refused {
		return false, nil
	}
	return tx.Exists(`SELECT 1 FROM deliveries WHERE channel_id = $1 AND id > $2`, d.channelID, d.ids[0])
}

// isolateRefused splits a refused message into two halves that are sent apart, so that repeated refusals narrow down to the
// notice at fault. A single refused notice is postponed for an hour.
func isolateRefused(tx *store.Tx, channelID store.RowID, refused []store.RowID) error {
	var rows sqldb.Where
	if len(refused) == 1 {
		rows.And(`id = ?`, refused[0])
		if err := tx.Exec(`UPDATE deliveries SET lane = id, not_before = $2 WHERE id = $1`, refused[0], tx.Now.Add(longestRetry)); err != nil {
			return err
		}
		return dropExpired(tx, channelID, rows)
	}
	for half := range slices.Chunk(refused, (len(refused)+1)/2) {
		rows = sqldb.Where{Args: []any{half[0]}}
		sqldb.In(&rows, "id", half)
		if err := tx.Exec(`UPDATE deliveries SET lane = $1`+rows.String(), rows.Args...); err != nil {
			return err
		}
	}
	return nil
}

// pause is how long the channel waits after this delivery has succeeded.
func (d Delivery) pause() time.Duration {
	switch {
	case len(d.Notices) > 1:
		return pauseAfterSeveral
	case d.Kind == WebhookChannel, d.Kind == CallbackChannel, d.Notices[0].Reason == ReasonTest:
		return 0
	}
	return pauseAfterOne
}

// dropExpired deletes the channel's notices that match among and are older than deliveryLife. It is called only after a failed
// attempt, so the server's own downtime drops nothing.
func dropExpired(tx *store.Tx, channelID store.RowID, among sqldb.Where) error {
	among.And(`channel_id = ?`, channelID)
	among.And(`at <= ?`, tx.Now.Add(-deliveryLife))
	reasons, err := sqldb.Values[Reason](tx.SQL, `DELETE FROM deliveries`+among.String()+` RETURNING reason`, among.Args...)
	if len(reasons) == 0 {
		return err
	}
	return logSending(tx, channelID, reasons[0], len(reasons), "Given up after 3 days.")
}

// logSending adds an attempt to the channel's log, and keeps only the latest keptSendings.
func logSending(tx *store.Tx, channelID store.RowID, reason Reason, notices int, failure string) error {
	err := tx.Exec(`INSERT INTO sendings (channel_id, at, reason, notices, error) VALUES ($1, $2, $3, $4, $5)`,
		channelID, tx.Now, reason, notices, textutil.OneLine(textutil.Excerpt(strings.ToValidUTF8(failure, "\uFFFD"), refusal.MaxLine)))
	if err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM sendings WHERE channel_id = $1
		AND id NOT IN (SELECT id FROM sendings WHERE channel_id = $1 ORDER BY id DESC LIMIT $2)`, channelID, keptSendings)
}
