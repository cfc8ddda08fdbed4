package sqldb

import (
	"context"
	"errors"
	"strings"
)

// SQLite has one writer. On PostgreSQL writes to different projects run side by side, and each still acts as if it were alone:
//
//   - A write holds a lock on the whole database, shared, and the lock of one project's row.
//   - What it read before it got that may be stale, so it starts again, keeping the lock.
//   - If it writes without a project, wants a second one or collides with another on a unique index, it starts again with
//     the whole database to itself.
//
// No write waits for a lock while it holds a project's, so there is no deadlock, and no operation has to order its reads.

const (
	// wholeLock is an advisory lock's number; it spells "DCKT".
	wholeLock = "1145260884"
	// beginWrite has a timeout that frees the locks of a node that has frozen or been cut off.
	beginWrite  = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; "
	beginShared = beginWrite + "SELECT pg_advisory_xact_lock_shared(" + wholeLock + ")"
	beginAlone  = beginWrite + "SELECT pg_advisory_xact_lock(" + wholeLock + ")"
)

var (
	errStale    = errors.New("the write must read again under its lock")
	errNeedsAll = errors.New("the write must have the database to itself")
)

func (db *DB) writeLocking(ctx context.Context, fn func(*Tx) error) error {
	err := db.writer.transact(ctx, beginShared, func(t *Tx) error {
		if err := t.checkSchema(db.version); err != nil {
			return err
		}
		t.partial = true
		err := t.write(fn)
		if errors.Is(err, errStale) {
			t.failed = nil
			err = t.write(fn)
		}
		return err
	})
	if errors.Is(err, errNeedsAll) || collided(err) {
		return db.writer.transact(ctx, beginAlone, func(t *Tx) error {
			if err := t.checkSchema(db.version); err != nil {
				return err
			}
			return t.write(fn)
		})
	}
	return err
}

// Lock comes before a write reads or changes anything of a project. Its error may only mean that [DB.Write] starts again.
func (t *Tx) Lock(projectID int64) error {
	switch {
	case !t.partial || t.locked == projectID:
		return nil
	case t.locked != 0:
		return t.LockAll()
	}
	if err := t.Exec(`SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE`, projectID); err != nil {
		return err
	}
	t.locked = projectID
	return t.note(errStale)
}

// LockAll is [Tx.Lock] for everything. A write that cannot be run twice calls it first.
func (t *Tx) LockAll() error {
	if !t.partial {
		return nil
	}
	return t.note(errNeedsAll)
}

// ExecLoose runs a statement that no other write depends on, and so needs no lock.
func (t *Tx) ExecLoose(query string, args ...any) error {
	defer func(partial bool) { t.partial = partial }(t.partial)
	t.partial = false
	return t.Exec(query, args...)
}

func (t *Tx) mayRun(query string) error {
	if t.partial && t.locked == 0 && !strings.HasPrefix(query, "SELECT") {
		return t.LockAll()
	}
	return nil
}
