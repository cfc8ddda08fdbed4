package board

import (
	"context"
	"time"

	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// runHeartbeat records regularly that the server is running, so that a missing beat shows as downtime. It is separate
// from the sweep, which can be held up by the database.
func (b *Board) runHeartbeat(ctx context.Context) {
	ticker := time.NewTicker(store.HeartbeatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			b.store.Uptime.Heartbeat()
		}
	}
}

// processedUntil is the time up to which the server has dealt with every operation that arrived. A claim that ran out later than
// that is not yet due, since its renewal may be in the queue.
func (tx *tx) processedUntil() store.Instant {
	_, oldest := tx.board.store.Uptime.Queued()
	return tx.Now.Add(-oldest)
}

// lapseUntil is the cutoff for leases: a claim or a permission prompt that ran out by then may lapse now. It is never
// later than the start of downtime that has not been credited yet. Outside a server it is zero, so nothing lapses.
func (tx *tx) lapseUntil() store.Instant {
	if !tx.board.store.Serving {
		return 0
	}
	owedFor, _ := tx.board.store.Uptime.Outstanding()
	return min(tx.processedUntil(), tx.Now.Add(-owedFor))
}

// creditDowntime extends claims and permission prompts after downtime, during which nobody could renew them. Concurrent
// callers share one run, so that no gap is credited twice.
func (b *Board) creditDowntime(ctx context.Context) error {
	if _, owed := b.store.Uptime.Outstanding(); !owed || !b.store.Serving {
		return nil
	}
	_, err := b.store.SingleFlight(ctx, "downtime", wake.MaxWait, func(ctx context.Context) error {
		var held bool
		b.store.Uptime.BeginCredit()
		err := b.transact(ctx, store.Read, func(tx *tx) (err error) {
			held, err = tx.Exists(`SELECT 1 FROM claims WHERE expires_at IS NOT NULL
				UNION ALL SELECT 1 FROM questions WHERE state = 'open' AND held_until IS NOT NULL`)
			return err
		})
		if err != nil {
			return err
		}
		if held {
			err = b.transact(ctx, store.Write, func(tx *tx) error { return tx.extendLeases(b.store.Uptime.BeginCredit()) })
			if err != nil {
				return err
			}
		}
		b.store.Uptime.EndCredit()
		return nil
	})
	return err
}

// extendLeases extends the running leases of claims and permission prompts after downtime. A lease starts again in full
// after a gap of 3 seconds or more, or of at least half the lease. Shorter gaps are only added to the time that is
// left, so that a server which often stalls for a moment still lapses the claims of dead holders.
//
// It takes no project's lock, since a project that is stuck would then hold up all the others.
func (tx *tx) extendLeases(d store.Downtime) error {
	longestRestarted := 2 * d.Longest
	if d.Longest >= store.LongOutage {
		longestRestarted = maxLease
	}
	err := tx.ExecLoose(`UPDATE claims SET expires_at = CASE WHEN lease_ms <= $2 OR expires_at + $3 > $1 + lease_ms THEN $1 + lease_ms ELSE expires_at + $3 END
		WHERE expires_at IS NOT NULL`, tx.Now, longestRestarted.Milliseconds(), d.Total.Milliseconds())
	if err != nil {
		return err
	}
	return tx.ExecLoose(`UPDATE questions SET held_until = CASE WHEN $2 OR held_until + $3 > $1 THEN $1 ELSE held_until + $3 END
		WHERE state = 'open' AND held_until IS NOT NULL`, tx.Now.Add(permissionLease), permissionLease <= longestRestarted, d.Total.Milliseconds())
}
