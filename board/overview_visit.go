package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const (
	// visitGap is how long a person must stay away from the overview for their next look to be a new visit.
	visitGap = 30 * time.Minute
	// firstVisitSpan is how far back a person's first visit looks.
	firstVisitSpan = 24 * time.Hour
)

// visit is a row of overview_visits.
type visit struct{ openedAt, since store.Instant }

// VisitOverview notes that a person has opened the overview, and returns the time from which to show what has ended: when they
// last opened it on their previous visit. That time stays the same until they have been away for 30 minutes, so a reload
// empties nothing.
func (b *Board) VisitOverview(ctx context.Context, a Actor) (time.Time, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (time.Time, error) {
		v, err := tx.lastVisit()
		if err != nil {
			return time.Time{}, err
		}
		away := tx.Now.Since(v.openedAt)
		if away < time.Minute { // so that the page seldom has to write
			return v.since.Time(), nil
		}
		if away >= visitGap {
			v.since = v.openedAt
		}
		return v.since.Time(), tx.saveVisit(v.since)
	})
}

// LastVisit returns the same time as the latest [Board.VisitOverview], and notes nothing. It is for a live update, which does
// not show that anybody is looking.
func (b *Board) LastVisit(ctx context.Context, a Actor) (time.Time, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (time.Time, error) {
		v, err := tx.lastVisit()
		return v.since.Time(), err
	})
}

// MarkOverviewSeen starts a new visit now, which empties the person's list of what has ended.
func (b *Board) MarkOverviewSeen(ctx context.Context, a Actor) error {
	return b.inTx(ctx, a, store.WriteOwn, func(tx *tx) error {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return err
		}
		return tx.saveVisit(tx.Now)
	})
}

func (tx *tx) lastVisit() (v visit, _ error) {
	if err := tx.Me.MustBeSignedIn(); err != nil {
		return v, err
	}
	err := tx.Row(`SELECT opened_at, since FROM overview_visits WHERE person_id = $1`, tx.Me.ID).Scan(&v.openedAt, &v.since)
	if sqldb.Missing(err) {
		start := tx.Now.Add(-firstVisitSpan)
		return visit{start, start}, nil
	}
	return v, err
}

func (tx *tx) saveVisit(since store.Instant) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	return tx.ExecLoose(`INSERT INTO overview_visits (person_id, opened_at, since) VALUES ($1, $2, $3)
		ON CONFLICT (person_id) DO UPDATE SET opened_at = excluded.opened_at, since = excluded.since`, tx.Me.ID, tx.Now, since)
}
