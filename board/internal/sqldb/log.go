package sqldb

import (
	"context"
	"os"
)

// SQLite reuses its write-ahead log but never shrinks it, and cannot even reuse it while a read that began earlier goes on.
const (
	// usualLog is twice the size at which SQLite makes a checkpoint.
	usualLog = 32 << 20
	// maxLog is the size past which long reads are ended, so that they cannot fill the disk.
	maxLog = 1 << 30
	// fewPages is how much of the log may be copied to the file while writes wait.
	fewPages = 1000
)

// TrimLog empties SQLite's log if a large write or a long read has made it grow. Call it now and then.
func (db *DB) TrimLog(ctx context.Context) error {
	if db.logPath == "" {
		return nil
	}
	log, err := os.Stat(db.logPath)
	if err != nil || log.Size() <= usualLog {
		return nil //nolint:nilerr // there is no log to trim
	}
	if log.Size() > maxLog {
		db.running.end(ErrLogFull)
	}
	if db.running.any() {
		return nil
	}
	// A passive checkpoint does the copying beside the writes.
	var pages, copied int
	err = db.readers.use(ctx, func(t *Tx) error {
		return t.Row(`PRAGMA wal_checkpoint(PASSIVE)`).Scan(new(bool), &pages, &copied)
	})
	// It gives -1 if another checkpoint is running.
	if err == nil && pages >= 0 && pages-copied <= fewPages {
		_, err = db.EmptyLog(ctx)
	}
	return err
}
