// Package sqldb connects to SQLite or PostgreSQL, and knows nothing of boards.
//
// [Open] migrates the database and returns a [DB]. All work is done in the function given to [DB.Read] or [DB.Write],
// through a [Tx]. Queries are written once, with PostgreSQL's $1 parameters, and each connection keeps them prepared.
//
// SQLite has one writing connection and a pool of readers, and writes that have queued share a commit (group_commit.go).
// On PostgreSQL, writes to different projects run side by side, each under its project's lock (lock.go).
// On both, a write's function may run more than once, so it must change nothing but the database.
//
// The package also backs up and restores a SQLite file (backup.go), and copies one to PostgreSQL (copy.go) and back (copy_back.go).
package sqldb

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync/atomic"
)

// DB is an open, migrated database.
type DB struct {
	writer, readers *pool
	longReaders     *pool
	postgres        *postgres // nil for SQLite
	running         longReadSet
	logPath         string // of SQLite's write-ahead log
	groups          groups
	writes          atomic.Int64
	version         int // of the schema that this program knows
	lastWrite       atomic.Pointer[writeOutcome]
}

// IsPostgres tells a PostgreSQL address from the path of a SQLite file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open opens a database, making a SQLite file if need be, and brings it up to the last of migrations.
// Its errors are sentences for whoever runs the program, and hold no password.
func Open(ctx context.Context, location string, migrations fs.FS) (*DB, error) {
	if IsPostgres(location) {
		return openPostgres(ctx, location, migrations)
	}
	return openSQLite(ctx, location, migrations)
}

// Postgres reports which database it is.
func (db *DB) Postgres() bool { return db.postgres != nil }

// Close closes the database, once the transactions that are running have ended.
func (db *DB) Close() error {
	// The writer goes last: SQLite's last connection checkpoints the write-ahead log.
	return errors.Join(db.longReaders.close(), db.readers.close(), db.writer.close())
}

// Read runs fn on one snapshot. Its statements fail once ctx has ended.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return db.readers.transact(ctx, db.beginRead(), fn)
}

func (db *DB) beginRead() string {
	if db.Postgres() {
		return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	}
	return "BEGIN"
}

// Write runs fn in a transaction, and returns once that is on disk. An error from fn or from any statement rolls it back.
// fn may run again from its start (see [Tx.Lock] and [Tx.Bulk]), and on another goroutine.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	err := db.write(ctx, fn)
	if err == nil {
		db.writes.Add(1)
	}
	return err
}

func (db *DB) write(ctx context.Context, fn func(*Tx) error) error {
	write := db.writeInGroup
	if db.Postgres() {
		write = db.writeWithLocks
	}
	err := write(ctx, fn)
	if ctx.Err() == nil {
		db.recordOutcome(err)
	}
	return err
}

// Written counts the writes that have succeeded, and the commits that they took.
func (db *DB) Written() (writes, commits int64) { return db.writes.Load(), db.writer.commits.Load() }
