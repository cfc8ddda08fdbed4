package board

import (
	"cmp"
	"context"
	"errors"
	"time"

	"docket/board/internal/store"
	"docket/board/internal/wake"
	"docket/board/notify"
	"docket/board/runs"
	"docket/board/standing"
	"docket/board/submission"
	"docket/board/undo"
	"docket/board/watch"
)

// sweepState is what one sweep leaves for the next.
type sweepState struct {
	tidiedAt    time.Time
	repaired    bool  // the repair at startup has been done
	reindexed   bool  // the search backlog is empty
	logsTidied  bool  // no expired log was left at the last look
	fileVersion int64 // for pollOutsideWrites
}

// runSweeps does a server's periodic work until the board drains. It settles the deadlines that no call has run into, so
// that waiters hear of them, fires schedules, and removes expired rows once a minute. It logs only the first of a run of failures.
func (b *Board) runSweeps(ctx context.Context, every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	var state sweepState
	var failing bool
	for {
		select {
		case <-b.store.Waits.Draining():
			return
		case <-ticker.C:
		}
		err := b.sweep(ctx, &state)
		if err != nil && !failing {
			b.store.Log.Error("sweep failed", "error", cmp.Or(ErrorOf(err).Unwrap(), err))
		} else if err == nil && failing {
			b.store.Log.Info("sweeps work again")
		}
		failing = err != nil
	}
}

// sweep is one round of [Board.runSweeps].
func (b *Board) sweep(ctx context.Context, s *sweepState) error {
	// No part may keep another from running.
	return errors.Join(b.maintain(ctx, s), b.fireSchedules(ctx), b.sweepChanges(ctx), b.store.DB.TrimLog(ctx))
}

// maintain settles deadlines, and does what keeps the database in order.
func (b *Board) maintain(ctx context.Context, s *sweepState) error {
	if err := b.creditDowntime(ctx); err != nil {
		return err
	}
	// Every operation first settles the deadlines that are due, so an empty one does just that.
	if err := b.inTx(ctx, store.Anonymous(), store.Read, func(*tx) error { return nil }); err != nil {
		return err
	}
	if err := b.pollOutsideWrites(ctx, &s.fileVersion); err != nil {
		return err
	}
	if !s.repaired {
		// An earlier release may have left questions that nobody can answer.
		if err := b.transact(ctx, store.Write, (*tx).applyAccessChange); err != nil {
			return err
		}
		s.repaired = true
	}
	if err := b.repeatUnsentMessages(ctx, sendTimeout); err != nil {
		return err
	}
	if err := b.overwriteDeleted(ctx); err != nil {
		return err
	}
	if now := b.Now(); now.Sub(s.tidiedAt) >= time.Minute {
		s.tidiedAt = now
		more, err := b.tidy(ctx)
		if err != nil {
			return err
		}
		if more {
			s.tidiedAt = time.Time{} // the next sweep goes on
		}
		s.logsTidied = false
	}
	if !s.logsTidied {
		more, err := b.Runs.Tidy(ctx)
		if err != nil {
			return err
		}
		s.logsTidied = !more
	}
	return b.continueReindexing(ctx, s)
}

// reindexTime is how long one sweep works on the search backlog, so that deadlines are still settled on time.
const reindexTime = 500 * time.Millisecond

// continueReindexing takes steps through the search backlog that an upgrade has left. Other writes go between the steps.
func (b *Board) continueReindexing(ctx context.Context, s *sweepState) (err error) {
	for start := time.Now(); !s.reindexed && time.Since(start) < reindexTime; {
		s.reindexed, err = b.reindex(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// A busy day's requests and handles can all expire while a server is stopped. One statement for them all would hold up other
// writes, and could pass PostgreSQL's time limit at every try. So one tidying removes about this many.
const (
	requestsAtOnce = 10_000
	handlesAtOnce  = 1_000
)

// tidy removes expired rows to save space, and reports whether it has left some. Queries already ignore them.
func (b *Board) tidy(ctx context.Context) (more bool, err error) {
	err = b.transact(ctx, store.Write, func(tx *tx) error {
		moreRequests, err := tx.removeOldest("requests", "at", tx.Now.Add(-requestLife), requestsAtOnce)
		if err != nil {
			return err
		}
		moreHandles, err := tx.removeOldest("handles", "expires_at", tx.Now, handlesAtOnce)
		if err != nil {
			return err
		}
		more = moreRequests || moreHandles
		if err := b.Accounts.Tidy(tx.Tx); err != nil {
			return err
		}
		if err := runs.TidyAbandoned(tx.Tx); err != nil {
			return err
		}
		if err := standing.Tidy(tx.Tx); err != nil {
			return err
		}
		if err := notify.RemoveSpentCallbacks(tx.Tx); err != nil {
			return err
		}
		if err := watch.Tidy(tx.Tx); err != nil {
			return err
		}
		if err := undo.Tidy(tx.Tx); err != nil {
			return err
		}
		return submission.Tidy(tx.Tx)
	})
	return more, err
}

// removeOldest deletes about n of the rows whose time, in an indexed column, is not after until. It reports whether any are left.
func (tx *tx) removeOldest(table, column string, until store.Instant, n int) (more bool, _ error) {
	expired := `SELECT ` + column + ` FROM ` + table + ` WHERE ` + column + ` <= $1`
	err := tx.ExecLoose(`DELETE FROM `+table+` WHERE `+column+` <= COALESCE((`+expired+` ORDER BY 1 LIMIT 1 OFFSET $2), $1)`, until, n-1)
	if err != nil {
		return false, err
	}
	return tx.Exists(expired, until)
}

// pollOutsideWrites makes every wait check again if another program has written to the SQLite file. seen holds the file's
// version at the last call. PostgreSQL does not need this, since its nodes notify each other.
func (b *Board) pollOutsideWrites(ctx context.Context, seen *int64) error {
	if b.store.DB.Postgres() {
		return nil
	}
	version, err := b.store.DB.Outside(ctx)
	if err != nil {
		return err
	}
	if version != *seen {
		*seen = version
		b.store.Waits.Wake(map[wake.Topic]bool{wake.AccessChanged: true})
	}
	return nil
}
