package sqldb

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrSchemaChanged is the answer to every write once another program has changed the database's schema.
var ErrSchemaChanged = errors.New("another version of Docket has changed the database's schema, so this one has stopped writing: restart it with that version")

// outcomeTTL is how long [DB.Writable] trusts the outcome of the last write.
const outcomeTTL = time.Second

type writeOutcome struct {
	at  time.Time
	err error
}

// Writable reports whether a write would be committed now. If there was none in the last second, it makes one that changes no data.
func (db *DB) Writable(ctx context.Context) error {
	if last := db.lastWrite.Load(); last != nil && time.Since(last.at) < outcomeTTL {
		return last.err
	}
	return db.write(ctx, func(t *Tx) error {
		if t.Postgres() {
			return t.ExecLoose(`UPDATE schema_version SET version = version WHERE ctid IN (SELECT ctid FROM schema_version FOR UPDATE SKIP LOCKED)`)
		}
		return t.script(fmt.Sprint("PRAGMA user_version = ", db.version))
	})
}

// recordOutcome keeps a success or an outage for [DB.Writable]. A refused operation or a busy lock says nothing of the database's health.
func (db *DB) recordOutcome(err error) {
	if err == nil || Down(err) && !Busy(err) {
		db.lastWrite.Store(&writeOutcome{time.Now(), err})
	}
}

// checkSchema fails if another program has migrated the database. It runs first in each write transaction,
// under a lock that a migration would have to wait for.
func (t *Tx) checkSchema(want int) error {
	query := `PRAGMA user_version`
	if t.Postgres() {
		query = `SELECT version FROM schema_version`
	}
	version, err := Value[int](t, query)
	if err != nil {
		return err
	}
	if version != want {
		return ErrSchemaChanged
	}
	return nil
}
