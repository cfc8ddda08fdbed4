package board

import (
	"context"
	"errors"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// probeTimeout limits a health check. It is under 2 seconds, so that a monitor that gives up after 2 still gets the reason.
const probeTimeout = 1500 * time.Millisecond

var errNoAnswer = errors.New("the database did not answer in time")

// Stats counts what is outstanding in the whole workspace. It holds no names, and is the same on every node.
type Stats struct {
	OpenQuestions, Claims int
	// Deliveries are notices that are still to be sent, and FailingChannels those whose last try failed. A2A pushes are left out,
	// since an operator cannot mend another agent's receiver.
	Deliveries, FailingChannels int
	// OldestQuestion and OldestDelivery are ages, or zero if there is none.
	OldestQuestion, OldestDelivery time.Duration
}

// Ping reports within 2 seconds whether the database answers.
func (b *Board) Ping(ctx context.Context) error {
	return b.probe(ctx, "ping", func(tx *tx) error {
		_, err := sqldb.Value[bool](tx.SQL, `SELECT EXISTS (SELECT 1 FROM projects)`)
		return err
	})
}

// PingWrite reports within 2 seconds whether the database takes writes.
func (b *Board) PingWrite(ctx context.Context) error {
	return b.shareProbe(ctx, "write probe", b.store.DB.Writable)
}

// Stats returns the counts for the server's own metrics, so it takes no actor. Like [Board.Ping], it returns within 2 seconds.
func (b *Board) Stats(ctx context.Context) (Stats, error) {
	err := b.probe(ctx, "stats", func(tx *tx) error {
		c, err := tx.loadStats()
		if err != nil {
			return err
		}
		b.stats.Store(&c)
		return nil
	})
	if err != nil {
		return Stats{}, err
	}
	return *b.stats.Load(), nil
}

// loadStats counts only what is still open, so its cost does not grow with a board's history. The test of ended_at
// looks redundant, but without it SQLite would scan the whole index questions_by_end.
func (tx *tx) loadStats() (c Stats, err error) {
	var asked, queued store.Instant
	err = tx.Row(`SELECT count(*), min(asked_at),
			(SELECT count(*) FROM claims WHERE ending = ''),
			(SELECT count(*) FROM deliveries WHERE reason <> 'progress'),
			(SELECT at FROM deliveries WHERE reason <> 'progress' ORDER BY id LIMIT 1),
			(SELECT count(*) FROM channels WHERE kind <> 'a2a' AND failures > 0)
		FROM questions WHERE state = 'open' AND ended_at IS NULL`).
		Scan(&c.OpenQuestions, &asked, &c.Claims, &c.Deliveries, &queued, &c.FailingChannels)
	c.OldestQuestion, c.OldestDelivery = tx.ageOf(asked), tx.ageOf(queued)
	return c, err
}

func (tx *tx) ageOf(at store.Instant) time.Duration {
	if at == 0 {
		return 0
	}
	return max(0, tx.Now.Since(at))
}

// probe runs fn in a read transaction, through shareProbe.
func (b *Board) probe(ctx context.Context, name string, fn func(*tx) error) error {
	return b.shareProbe(ctx, name, func(ctx context.Context) error { return b.transact(ctx, store.Read, fn) })
}

// shareProbe runs a health check once for all concurrent callers, and stops waiting for it after probeTimeout. Separate
// checks of a database that hangs would use up its connections.
func (b *Board) shareProbe(ctx context.Context, name string, probe func(context.Context) error) error {
	ended, err := b.store.SingleFlight(ctx, name, probeTimeout, probe)
	if !ended && err == nil {
		err = errNoAnswer
	}
	return refusal.Wrap(err)
}
