package sqldb

import (
	"context"
	"errors"
	"slices"
)

// On PostgreSQL, writes to different projects run side by side, and each still behaves as if it were alone:
//
//   - A write starts with a shared lock on the whole database, and then locks one project's row.
//   - What it read before it had the project's lock may be stale, so its function runs again, with the lock held.
//     Its earlier queries are sent again along with the lock, so that costs no more round trips.
//     A write that knows its project can lock it before it reads anything, and so run only once.
//   - If it writes without a project, needs a second project, or conflicts with another write on a unique index, it is
//     rolled back and runs again with an exclusive lock on the whole database.
//
// No write waits for a lock while it holds a project's, so there is no deadlock, and no operation has to order its reads.
// SQLite has one writer, and needs none of this.

const (
	// databaseLock is an advisory lock's number; it spells "DCKT".
	databaseLock = "1145260884"
	// beginWrite has a timeout that frees the locks of a node that has frozen or been cut off. See keep_alive.go.
	beginWrite     = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'; "
	beginShared    = beginWrite + "SELECT pg_advisory_xact_lock_shared(" + databaseLock + ")"
	beginExclusive = beginWrite + "SELECT pg_advisory_xact_lock(" + databaseLock + ")"
)

var (
	errStale          = errors.New("the write must read again under its lock")
	errNeedsExclusive = errors.New("the write must have the database to itself")
)

func (db *DB) writeWithLocks(ctx context.Context, fn func(*Tx) error) error {
	err := db.writer.transact(ctx, beginShared, func(t *Tx) error {
		t.checkSchemaSoon(db.version)
		t.sharedLock = true
		err := t.write(fn)
		if errors.Is(err, errStale) {
			t.failed = nil
			err = t.write(fn)
		}
		return err
	})
	if errors.Is(err, errNeedsExclusive) || conflicted(err) {
		return db.writer.transact(ctx, beginExclusive, func(t *Tx) error {
			if err := t.checkSchema(db.version); err != nil {
				return err
			}
			return t.write(fn)
		})
	}
	return err
}

// Lock locks a project. Call it before a write reads or changes anything in that project.
// Return its error as it is: it may only be asking [DB.Write] to start the write again.
func (t *Tx) Lock(projectID int64) error {
	if t.lockQueued && !t.begun && t.Flush() != nil { // to learn which project that locks
		return t.failed
	}
	switch {
	case !t.sharedLock || t.lockedProject == projectID:
		return nil
	case t.lockedProject != 0:
		return t.LockAll()
	}
	again := slices.Concat(t.unlockedReads, t.ahead)
	if err := t.Exec(`SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE`, projectID); err != nil {
		return err
	}
	t.lockedProject = projectID
	for _, s := range again {
		t.readAhead(s.query, s.args)
	}
	return t.fail(errStale)
}

// LockSoon locks the project whose id a query gives, if there is one, in a write's first round trip. Call it before the write reads
// anything, for the project that it will probably lock. [Tx.Lock] then has no need to start the write again.
func (t *Tx) LockSoon(projectID string, args ...any) {
	if !t.sharedLock || t.begun || t.lockedProject != 0 || t.lockQueued {
		return
	}
	t.forgetAhead() // it would be read before the lock
	lock := `SELECT id FROM projects WHERE id = (` + projectID + `) FOR NO KEY UPDATE`
	t.lockQueued = true
	t.queue = append(t.queue, &statement{query: lock, args: args, scan: func(row values) error { return t.fail(row.Scan(&t.lockedProject)) }})
}

// LockedProject is the project that a PostgreSQL write has locked, or zero.
func (t *Tx) LockedProject() int64 { return t.lockedProject }

// noteUnlockedRead keeps a query that the write will make again if it locks a project.
func (t *Tx) noteUnlockedRead(query string, args []any) {
	if t.sharedLock && t.lockedProject == 0 && len(t.unlockedReads) < maxQueued {
		t.unlockedReads = append(t.unlockedReads, &statement{query: query, args: args})
	}
}

// checkSchemaSoon is [Tx.checkSchema] as part of the first round trip, which never commits a write.
func (t *Tx) checkSchemaSoon(want int) {
	t.queue = append(t.queue, &statement{query: `SELECT version FROM schema_version`, scan: func(row values) error {
		version, err := ScanValue[int](row)
		if err == nil && version != want {
			err = ErrSchemaChanged
		}
		return t.fail(err)
	}})
}

// LockAll is [Tx.Lock] for everything. A write that cannot be run twice calls it first.
func (t *Tx) LockAll() error {
	if !t.sharedLock {
		return nil
	}
	return t.fail(errNeedsExclusive)
}

// ExecLoose runs a statement that no other write depends on, and so needs no lock.
func (t *Tx) ExecLoose(query string, args ...any) error {
	defer func(sharedLock bool) { t.sharedLock = sharedLock }(t.sharedLock)
	t.sharedLock = false
	return t.Exec(query, args...)
}

// requireLock restarts a write under the exclusive lock if it is about to change something with no project locked.
func (t *Tx) requireLock(query string) error {
	if t.sharedLock && t.lockedProject == 0 && mayWrite(query) {
		return t.LockAll()
	}
	return nil
}
