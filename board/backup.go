package board

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/schedule"
	"docket/board/standing"
)

// Backup says what to copy where. [Backup.Take] and [Backup.Restore] work while a server runs on the database.
// Their errors are sentences for whoever runs the program.
type Backup struct {
	// Database is the SQLite file of the board, and File its backup.
	Database, File string
	// Force allows overwriting the destination: File for a backup, Database for a restore.
	Force bool
	// Notes, if it is set, receives a report after a restore: what access stays revoked, and what works again.
	Notes io.Writer
}

// Take writes a consistent snapshot of the database to File. If it fails, it writes no file. It does not upgrade the database.
func (b Backup) Take(ctx context.Context) error {
	if err := b.check(b.Database, b.File); err != nil {
		return err
	}
	return sqldb.Snapshot(ctx, b.Database, b.File)
}

// Restore checks the backup, and then makes it the database in one step. It returns the path where it kept the old
// database. Access that was revoked since the backup stays revoked, as far as the old database records it.
func (b Backup) Restore(ctx context.Context) (kept string, err error) {
	if err := b.check(b.File, b.Database); err != nil {
		return "", err
	}
	var notes string
	vet := withBoardAt(ctx, func(staged *Board) error {
		problems, err := staged.Check(ctx)
		if len(problems) > 0 {
			return fmt.Errorf("%s fails its check, so nothing was restored (%s): docket check --db lists all that is wrong with it",
				b.File, problems[0])
		}
		return err
	})
	amend := withBoardAt(ctx, func(staged *Board) (err error) {
		// Restart every lease, so that a running server does not lapse claims for the time since the backup was taken.
		err = staged.transact(ctx, store.Write, func(tx *tx) error { return tx.extendLeases(store.Downtime{Longest: store.LongOutage}) })
		if err != nil {
			return err
		}
		if err := staged.store.Transact(ctx, store.Write, standing.EndAll); err != nil {
			return err
		}
		notes, err = staged.Accounts.KeepRevocations(ctx, b.Database)
		if err != nil {
			return err
		}
		var paused int
		err = staged.store.Transact(ctx, store.Write, func(tx *store.Tx) (err error) {
			paused, err = schedule.PauseRestored(tx)
			return err
		})
		if paused > 0 {
			notes += "Paused " + textutil.Plural(paused, "schedule") + ", so that nothing runs twice. Resume them on each project's Templates page.\n"
		}
		return err
	})
	kept, err = sqldb.Restore(ctx, b.File, b.Database, vet, amend)
	if err != nil {
		return kept, err
	}
	if b.Notes != nil {
		_, _ = io.WriteString(b.Notes, notes) // the restore has happened either way
	}
	return kept, nil
}

// check refuses a copy whose source is missing, or whose destination may not be overwritten.
func (b Backup) check(from, to string) error {
	if IsPostgres(b.Database) {
		return errors.New("a PostgreSQL database has its own tools: back it up with pg_dump, and restore it with pg_restore into an empty database")
	}
	source, err := os.Stat(from)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no file %s", from)
	}
	if err != nil {
		return err
	}
	switch target, err := os.Stat(to); {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case os.SameFile(source, target):
		return fmt.Errorf("%s is the database itself: name another file", b.File)
	case !target.Mode().IsRegular():
		return fmt.Errorf("%s is not a file: give a file's name", to)
	case !b.Force:
		return fmt.Errorf("%s is already there: add --force to replace it", to)
	}
	return nil
}

// withBoardAt returns a function that opens the board at a path, calls do with it, and closes it.
func withBoardAt(ctx context.Context, do func(*Board) error) func(path string) error {
	return func(path string) error {
		b, err := Open(ctx, Options{Path: path})
		if err != nil {
			return err
		}
		err = do(b)
		return errors.Join(err, b.Close())
	}
}
