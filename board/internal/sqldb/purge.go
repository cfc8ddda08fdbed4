package sqldb

import (
	"context"
	"errors"
	"time"
)

// SQLite's secure_delete overwrites the rows that are deleted. Copies are left in two places: the search indexes and the log.

// checkpointTimeout is how long [DB.EmptyLog] may block writes while it waits for readers to finish.
const checkpointTimeout = 100 * time.Millisecond

// PurgeSearch rewrites SQLite's full-text indexes, which otherwise keep the words of deleted rows until they happen to be merged.
func (t *Tx) PurgeSearch() error {
	if t.Postgres() {
		return nil
	}
	script, err := Value[string](t, `SELECT COALESCE(group_concat(format('INSERT INTO %s (%s) VALUES (''optimize'')', name, name), ';'), '')
		FROM sqlite_schema s WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts4%'`)
	if script == "" {
		return err
	}
	return t.script(script)
}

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
