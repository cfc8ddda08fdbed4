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

// Report is how the sending of a delivery went. The zero Report says that it was delivered.
type Report struct {
	// Error is shown to the channel's owner.
	Error string
	// RetryAfter is how long the receiver asked to be left alone.
	RetryAfter time.Duration
	// Refused is set if the receiver works, but would not have this message. Later ones then go past it.
	Refused bool
	// Gone is set if the receiver wants nothing more, which switches the channel off.
	Gone bool
}

// ReportDelivery ends a delivery, or schedules its next try.
func (svc *Service) ReportDelivery(ctx context.Context, d Delivery, r Report) error {
	return refusal.Wrap(svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
		c, err := loadChannel(tx, d.channelID)
		if sqldb.Missing(err) {
			return nil
		} else if err != nil {
			return err
		}
		if err := logSending(tx, c.id, d.Notices[0].Reason, len(d.Notices), r.Error); err != nil {
			return err
		}
		if r.Gone {
			return switchOff(tx, c)
		}
		var rows sqldb.Where
		sqldb.In(&rows, "id", d.ids)
		pause, failures := d.pause(), 0
		switch {
		case r.Error == "":
			err = tx.Exec(`DELETE FROM deliveries`+rows.String(), rows.Args...)
		case r.Refused:
			pause, err = firstRetry, isolateRefused(tx, c.id, d.ids)
		default:
			pause, failures = min(firstRetry<<min(c.failures, 20), longestRetry), c.failures+1
			if max(pause, r.RetryAfter) >= longestRetry {
				err = giveUp(tx, c.id, sqldb.Where{})
			}
		}
		if err != nil {
			return err
		}
		// A report that comes too late leaves the channel to whoever has taken it since.
		tx.Wake(wake.DeliveryDue)
		return tx.Exec(`UPDATE channels SET failures = $2, next_at = $3, held_until = $4 WHERE id = $1 AND held_until = $5`,
			c.id, failures, tx.Now.Add(max(pause, min(r.RetryAfter, 24*time.Hour))), tx.Now, d.heldUntil)
	}))
}

// isolateRefused halves a refused message, to find the notice that the receiver minds, and puts off one that stands alone.
func isolateRefused(tx *store.Tx, channelID store.RowID, refused []store.RowID) error {
	var rows sqldb.Where
	if len(refused) == 1 {
		rows.And(`id = ?`, refused[0])
		if err := tx.Exec(`UPDATE deliveries SET lane = id, not_before = $2 WHERE id = $1`, refused[0], tx.Now.Add(longestRetry)); err != nil {
			return err
		}
		return giveUp(tx, channelID, rows)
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

func (d Delivery) pause() time.Duration {
	switch {
	case len(d.Notices) > 1:
		return pauseAfterSeveral
	case d.Kind == WebhookChannel, d.Notices[0].Reason == ReasonTest:
		return 0
	}
	return pauseAfterOne
}

// giveUp drops those of a channel's deliveries that are too old. It follows a failure, so downtime alone drops nothing.
func giveUp(tx *store.Tx, channelID store.RowID, among sqldb.Where) error {
	among.And(`channel_id = ?`, channelID)
	among.And(`at <= ?`, tx.Now.Add(-deliveryLife))
	reasons, err := sqldb.Values[Reason](tx.SQL, `DELETE FROM deliveries`+among.String()+` RETURNING reason`, among.Args...)
	if len(reasons) == 0 {
		return err
	}
	return logSending(tx, channelID, reasons[0], len(reasons), "Given up after 3 days.")
}

const keptSendings = 10

func logSending(tx *store.Tx, channelID store.RowID, reason Reason, notices int, failure string) error {
	err := tx.Exec(`INSERT INTO sendings (channel_id, at, reason, notices, error) VALUES ($1, $2, $3, $4, $5)`,
		channelID, tx.Now, reason, notices, textutil.OneLine(textutil.Excerpt(strings.ToValidUTF8(failure, "\uFFFD"), refusal.MaxLine)))
	if err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM sendings WHERE channel_id = $1
		AND id NOT IN (SELECT id FROM sendings WHERE channel_id = $1 ORDER BY id DESC LIMIT $2)`, channelID, keptSendings)
}
