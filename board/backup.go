package board

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Backup says what to copy where. [Backup.Take] and [Backup.Restore] work while a server runs on the database.
// Their errors are sentences for whoever runs the program.
type Backup struct {
	// Database is the SQLite file of the board, and File its backup.
	Database, File string
	// Force replaces the one of them that is written, if it is there.
	Force bool
	// Notes, if it is set, is told after a restore what stays revoked, and what works again.
	Notes io.Writer
}

// Take writes a whole copy of one moment, or no file. It does not upgrade the database.
func (b Backup) Take(ctx context.Context) error {
	if err := b.check(b.Database, b.File); err != nil {
		return err
	}
	return sqldb.Snapshot(ctx, b.Database, b.File)
}

// Restore checks the backup, and then makes it the database in one step. It returns where it kept the database that was there.
// Access that was taken away since the backup stays so, as far as that database can tell.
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
		// A server that is running lapses nothing for the time since the backup.
		err = staged.transact(ctx, store.Write, func(tx *tx) error { return tx.extendLeases(store.Downtime{Longest: store.LongOutage}) })
		if err != nil {
			return err
		}
		notes, err = staged.Accounts.KeepRevocations(ctx, b.Database)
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
