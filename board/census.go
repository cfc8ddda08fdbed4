package board

import (
	"context"
	"time"

	"docket/board/internal/store"
)

// Census counts what is outstanding in the whole workspace. It names nothing, and every node gives the same.
type Census struct {
	OpenQuestions, Claims int
	// Deliveries are notices that are still to be sent, and FailingChannels those whose last try failed.
	Deliveries, FailingChannels int
	// The ages are zero when there is none.
	OldestQuestion, OldestDelivery time.Duration
}

// Census is for the server's own metrics, so it takes no actor. Like [Board.Ping], it returns within 2 seconds.
func (b *Board) Census(ctx context.Context) (Census, error) {
	err := b.probe(ctx, "stats", func(tx *tx) error {
		c, err := tx.census()
		if err == nil {
			b.census.Store(&c)
		}
		return err
	})
	if err != nil {
		return Census{}, err
	}
	return *b.census.Load(), nil
}

// census reads nothing that has ended, so its cost does not grow with a board's history.
// Without the test of ended_at, SQLite would walk the whole of questions_by_end.
func (tx *tx) census() (c Census, err error) {
	var asked, queued store.Instant
	err = tx.Row(`SELECT count(*), min(asked_at),
			(SELECT count(*) FROM claims WHERE ending = ''),
			(SELECT count(*) FROM deliveries),
			(SELECT at FROM deliveries ORDER BY id LIMIT 1),
			(SELECT count(*) FROM channels WHERE failures > 0)
		FROM questions WHERE state = 'open' AND ended_at IS NULL`).Scan(&c.OpenQuestions, &asked, &c.Claims, &c.Deliveries, &queued, &c.FailingChannels)
	c.OldestQuestion, c.OldestDelivery = tx.ageOf(asked), tx.ageOf(queued)
	return c, err
}

func (tx *tx) ageOf(at store.Instant) time.Duration {
	if at == 0 {
		return 0
	}
	return max(0, tx.Now.Since(at))
}
