package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// dueProjects selects the projects that have a question which expired by $1, or a claim or a permission prompt whose
// lease ran out by $2.
const dueProjects = `SELECT t.project_id FROM questions q JOIN tasks t ON t.id = q.task_id
		WHERE q.state = 'open' AND q.expires_at IS NOT NULL AND q.expires_at <= $1
	UNION ALL SELECT t.project_id FROM questions q JOIN tasks t ON t.id = q.task_id
		WHERE q.state = 'open' AND q.held_until IS NOT NULL AND q.held_until <= $2
	UNION ALL SELECT t.project_id FROM claims c JOIN tasks t ON t.id = c.task_id WHERE c.expires_at <= $2`

// deadlines holds the earliest deadline of any question, permission prompt and claim. Each is zero if there is none.
type deadlines struct{ question, prompt, claim store.Instant }

// checkDeadlines returns [store.ErrDeadlineDue] if a question has expired or a lease has run out. It comes first in
// every operation, so that no result depends on whether the background sweep has run yet.
func (tx *tx) checkDeadlines() error {
	next, err := sqldb.One(tx.SQL, scanDeadlines, `SELECT
		(SELECT min(expires_at) FROM questions WHERE state = 'open' AND expires_at IS NOT NULL),
		(SELECT min(held_until) FROM questions WHERE $1 AND state = 'open' AND held_until IS NOT NULL),
		(SELECT min(expires_at) FROM claims WHERE $1 AND expires_at IS NOT NULL)`, tx.board.store.Serving)
	if err != nil {
		return err
	}
	processed := tx.processedUntil()
	if next.question.ReachedBy(tx.Now) || next.prompt.ReachedBy(processed) || next.claim.ReachedBy(processed) {
		return store.ErrDeadlineDue
	}
	return nil
}

func scanDeadlines(r sqldb.Row) (d deadlines, err error) {
	err = r.Scan(&d.question, &d.prompt, &d.claim)
	return d, err
}

// settleDeadlines picks one project that has deadlines due, and expires its questions and lapses its claims.
func (b *Board) settleDeadlines(ctx context.Context) error {
	if err := b.creditDowntime(ctx); err != nil {
		return err
	}
	return b.transact(ctx, store.Write, func(tx *tx) error {
		id, err := tx.QueryID(dueProjects+` LIMIT 1`, tx.Now, tx.lapseUntil())
		if err != nil {
			return err
		}
		if id == 0 {
			return nil
		}
		p, err := tx.project(id)
		if err != nil {
			return err
		}
		// One at a time and earliest first, since settling one deadline can remove another.
		for {
			settled, err := tx.settleEarliest(p)
			if err != nil {
				return err
			}
			if !settled {
				return nil
			}
		}
	})
}

// settleEarliest handles a project's earliest deadline that is due, and reports whether there was one. The "+ 0" keeps
// the query off the index by project, so that it reads the few due rows and not all of the project's tasks.
func (tx *tx) settleEarliest(p *project) (bool, error) {
	var questionID, taskID store.RowID
	var at store.Instant
	err := tx.Row(`SELECT q.id, t.id, q.expires_at AS due FROM questions q JOIN tasks t ON t.id = q.task_id
			WHERE q.state = 'open' AND q.expires_at IS NOT NULL AND q.expires_at <= $1 AND t.project_id + 0 = $3
		UNION ALL SELECT q.id, t.id, q.held_until FROM questions q JOIN tasks t ON t.id = q.task_id
			WHERE q.state = 'open' AND q.held_until IS NOT NULL AND q.held_until <= $2 AND t.project_id + 0 = $3
		UNION ALL SELECT NULL, t.id, c.expires_at FROM claims c JOIN tasks t ON t.id = c.task_id
			WHERE c.expires_at <= $2 AND t.project_id + 0 = $3
		ORDER BY due LIMIT 1`, tx.Now, tx.lapseUntil(), p.ID).Scan(&questionID, &taskID, &at)
	if sqldb.Missing(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	t, err := tx.task(taskID)
	if err != nil {
		return false, err
	}
	if questionID == 0 {
		return true, tx.release(t, Lapsed, "")
	}
	q, err := tx.question(questionID)
	if err != nil {
		return false, err
	}
	if at != q.expiresAt {
		return true, tx.withdrawPermission(q, t)
	}
	q.state = Expired
	return true, tx.settle(q, t)
}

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
