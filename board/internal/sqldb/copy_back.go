package sqldb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ReadAlone runs fn on one snapshot of a PostgreSQL database that no other Docket has open. None can start meanwhile.
func ReadAlone(ctx context.Context, address string, migrations fs.FS, fn func(*Tx) error) error {
	db, err := openPostgres(ctx, address, migrations)
	if err != nil {
		return err
	}
	defer db.Close()
	keepOthersOut := func(t *Tx) error {
		others, err := Value[bool](t, earlierNodes, db.version)
		if others {
			return errInUse
		}
		return err
	}
	err = retryWhileInUse(ctx, func() error {
		// A snapshot begins before its first statement can look for others, so it could miss a stopping server's last write.
		if err := db.Read(ctx, keepOthersOut); err != nil {
			return err
		}
		return db.ReadLong(ctx, func(t *Tx) error {
			if err := keepOthersOut(t); err != nil {
				return err
			}
			if err := t.script(`SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
				return err
			}
			return fn(t)
		})
	})
	if errors.Is(err, errInUse) {
		return fmt.Errorf("cannot have the database %s to itself (%w): stop the server on every node, and try again", Describe(address), err)
	}
	return err
}

// MakeFile has fill make a SQLite database in a temporary folder, and moves it to path only if that succeeds. It replaces nothing.
func MakeFile(path string, fill func(staged string) error) error {
	if err := mustBeNew(path); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	folder, err := stagingFolder(path)
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	staged := filepath.Join(folder, filepath.Base(path))
	if err := fill(staged); err != nil {
		return err
	}
	// Closing a database reports no error if its log could not be moved into it.
	if _, err := os.Stat(staged + "-wal"); err == nil {
		return errors.New("the file could not be completed: its disk may be full")
	}
	if err := mustBeNew(path); err != nil {
		return err
	}
	return install(staged, path)
}

// mustBeNew also refuses a leftover log, which would be applied to the new file.
func mustBeNew(path string) error {
	for _, name := range []string{path, path + "-wal"} {
		if _, err := os.Lstat(name); err == nil {
			return fmt.Errorf("%s is already there: name a new file", name)
		}
	}
	return nil
}

// CopyTableBack fills one of SQLite's tables from PostgreSQL's of the same name, a row at a time, until ctx ends.
func (t *Tx) CopyTableBack(ctx context.Context, from *Tx, table string) error {
	columns, err := from.copiedColumns(table)
	if err != nil {
		return err
	}
	// A row may refer to a later one.
	if err := t.script(`PRAGMA defer_foreign_keys = ON`); err != nil {
		return err
	}
	if err := t.copyRowsBack(ctx, from, table, columns); err != nil {
		return fmt.Errorf("%s: %w", table, err)
	} else if !columns[0].identity {
		return nil
	}
	return t.copySequenceBack(from, table)
}

func (t *Tx) copyRowsBack(ctx context.Context, from *Tx, table string, columns []copiedColumn) error {
	names := strings.Join(namesOf(columns), ", ")
	// In order, since a search index starts a new segment whenever an id is lower than the last.
	rows, err := from.conn.QueryContext(ctx, `SELECT `+names+` FROM `+table+` ORDER BY 1`)
	if err != nil {
		return err
	}
	defer rows.Close()
	insert := InsertOf(table+` (`+names+`)`, 1)
	for rows.Next() {
		values, err := scanFor(columns, rows)
		if err != nil {
			return err
		}
		if err := t.Exec(insert, values...); err != nil {
			return err
		}
	}
	return rows.Err()
}

// copySequenceBack keeps a table that never reuses an id, such as tasks, from giving out that of a deleted row.
func (t *Tx) copySequenceBack(from *Tx, table string) error {
	counted, err := Value[bool](t, `SELECT sql LIKE '%AUTOINCREMENT%' FROM sqlite_schema WHERE name = $1`, table)
	if err != nil || !counted {
		return err
	}
	sequence, err := Value[string](from, `SELECT pg_get_serial_sequence($1, 'id')`, table)
	if err != nil {
		return err
	}
	last, err := Value[int64](from, `SELECT CASE WHEN is_called THEN last_value ELSE last_value - 1 END FROM `+sequence)
	if err != nil {
		return err
	}
	if err := t.Exec(`DELETE FROM sqlite_sequence WHERE name = $1`, table); err != nil {
		return err
	}
	return t.Exec(`INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $2)`, table, last)
}
