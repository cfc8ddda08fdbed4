package board

import (
	"cmp"
	"context"
	"time"

	"docket/board/internal/store"
	"docket/board/internal/wake"
	"docket/board/submission"
)

// runSweeps does a server's periodic work until the board drains. It settles the deadlines that no call has run into, so
// that waiters hear of them, and removes expired rows once a minute. It logs only the first of a run of failures.
func (b *Board) runSweeps(ctx context.Context, every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	var tidied time.Time
	var failing, repaired bool
	var outside int64
	for {
		select {
		case <-b.store.Waits.Draining():
			return
		case <-ticker.C:
		}
		err := b.creditDowntime(ctx)
		if err == nil {
			err = b.inTx(ctx, store.Anonymous(), store.Read, func(*tx) error { return nil })
		}
		if err == nil {
			err = b.pollOutsideWrites(ctx, &outside)
		}
		if err == nil && !repaired {
			// An earlier release may have left questions that nobody can answer.
			err = b.transact(ctx, store.Write, (*tx).applyAccessChange)
			repaired = err == nil
		}
		if err == nil {
			err = b.emptyLog(ctx)
		}
		if now := b.Now(); err == nil && now.Sub(tidied) >= time.Minute {
			tidied, err = now, b.tidy(ctx)
		}
		if err != nil && !failing {
			b.store.Log.Error("sweep failed", "error", cmp.Or(ErrorOf(err).Unwrap(), err))
		} else if err == nil && failing {
			b.store.Log.Info("sweeps work again")
		}
		failing = err != nil
	}
}

// tidy removes expired rows to save space. Queries already ignore them.
func (b *Board) tidy(ctx context.Context) error {
	return b.transact(ctx, store.Write, func(tx *tx) error {
		if err := tx.ExecLoose(`DELETE FROM requests WHERE at <= $1`, tx.Now.Add(-requestLife)); err != nil {
			return err
		}
		if err := tx.ExecLoose(`DELETE FROM handles WHERE expires_at <= $1`, tx.Now); err != nil {
			return err
		}
		if err := b.Accounts.Tidy(tx.Tx); err != nil {
			return err
		}
		return submission.Tidy(tx.Tx)
	})
}

// pollOutsideWrites makes every wait check again if another program has written to the SQLite file. seen holds the file's
// version at the last call. PostgreSQL does not need this, since its nodes notify each other.
func (b *Board) pollOutsideWrites(ctx context.Context, seen *int64) error {
	if b.store.DB.Postgres() {
		return nil
	}
	version, err := b.store.DB.Outside(ctx)
	if err == nil && version != *seen {
		*seen = version
		b.store.Waits.Wake(map[wake.Topic]bool{wake.AccessChanged: true})
	}
	return err
}
