package sqldb

import (
	"context"
	"errors"
	"time"
)

// SQLite's secure_delete overwrites the rows that are deleted. Copies are left in two places: the log, and the search
// indexes, which purge_search.go deals with.

// checkpointTimeout is how long [DB.EmptyLog] may block writes while it waits for readers to finish.
const checkpointTimeout = 100 * time.Millisecond

// EmptyLog moves SQLite's log into the file and cuts it to nothing, so that neither has an earlier version of any page.
// It reports false if a reader still needs the log.
func (db *DB) EmptyLog(ctx context.Context) (emptied bool, err error) {
	if db.Postgres() {
		return true, nil
	}
	err = db.writer.use(ctx, func(t *Tx) error {
		if err := t.script(busyTimeoutOf(checkpointTimeout)); err != nil {
			return err
		}
		var blocked bool
		err := t.conn.QueryRowContext(t.ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, new(int), new(int))
		emptied = err == nil && !blocked
		return errors.Join(err, t.script(busyTimeoutOf(busyTimeout)))
	})
	return emptied, err
}
