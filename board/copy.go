package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/migrations"
)

// Copied says how many rows of one table were copied.
type Copied struct {
	Table string
	Rows  int
}

// CopyTo copies a snapshot of a SQLite board, with its tokens and handles, to an empty PostgreSQL board. The copy is
// kept only if every table has the same number of rows and it passes [Board.Check]. Its errors are sentences for
// whoever runs the program. Open the SQLite board with [Options.Exclusive], or a server's later writes are left behind.
func (b *Board) CopyTo(ctx context.Context, target *Board) (copied []Copied, err error) {
	if b.store.DB.Postgres() || !target.store.DB.Postgres() {
		return nil, errors.New("a copy goes from a SQLite file to a postgres:// address")
	}
	err = b.store.DB.Read(ctx, func(from *sqldb.Tx) error {
		copied, err = target.fillFrom(ctx, from)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("nothing was copied: %w", err)
	}
	return copied, nil
}

// CopyToFile is [Board.CopyTo] the other way, from a PostgreSQL board that no other program has open to a new SQLite
// file. The file appears only once it is whole.
func CopyToFile(ctx context.Context, address, path string) (copied []Copied, err error) {
	err = sqldb.MakeFile(path, func(staged string) error {
		return sqldb.ReadAlone(ctx, address, migrations.Files, func(from *sqldb.Tx) error {
			target, err := Open(ctx, Options{Path: staged})
			if err != nil {
				return err
			}
			copied, err = target.fillFrom(ctx, from)
			return cmp.Or(err, target.Close(), ctx.Err())
		})
	})
	if err != nil {
		return nil, fmt.Errorf("nothing was copied: %w", err)
	}
	return copied, nil
}

// fillFrom copies and checks in one transaction.
func (b *Board) fillFrom(ctx context.Context, from *sqldb.Tx) (copied []Copied, err error) {
	err = b.transact(ctx, store.Write, func(to *tx) error {
		done, err := to.Bulk()
		if err != nil {
			return err
		}
		defer done()
		copied, err = to.copyTables(ctx, from)
		if err != nil {
			return err
		}
		problems, err := to.check(ctx)
		if len(problems) > 0 {
			return fmt.Errorf("it fails its check (%s)", problems[0])
		}
		return err
	})
	return copied, err
}

func (tx *tx) copyTables(ctx context.Context, from *sqldb.Tx) ([]Copied, error) {
	used, err := tx.Exists(`SELECT 1 FROM actors UNION ALL SELECT 1 FROM projects`)
	if err != nil {
		return nil, err
	}
	if used {
		return nil, errors.New("the PostgreSQL database already has a board: give an empty one")
	}
	listTables, copyTable := tx.Tables, tx.CopyTable
	if from.Postgres() {
		listTables = from.Tables
		copyTable = func(from *sqldb.Tx, table string) error { return tx.CopyTableBack(ctx, from, table) }
	}
	tables, err := listTables()
	if err != nil {
		return nil, err
	}
	copied, err := sliceutil.Map(tables, func(table string) (Copied, error) {
		if err := ctx.Err(); err != nil {
			return Copied{}, err
		}
		// An empty board can still have rows: a server that was started on it leaves a setup link.
		if err := tx.Exec(`DELETE FROM ` + table); err != nil {
			return Copied{}, err
		}
		if err := copyTable(from, table); err != nil {
			return Copied{}, err
		}
		want, err := sqldb.Value[int](from, `SELECT count(*) FROM `+table)
		if err != nil {
			return Copied{}, err
		}
		got, err := tx.Count(`SELECT count(*) FROM ` + table)
		if err != nil {
			return Copied{}, err
		}
		if got != want {
			return Copied{}, fmt.Errorf("%s has %d rows, and its copy %d", table, want, got)
		}
		return Copied{table, got}, nil
	})
	if err != nil || from.Postgres() {
		return copied, err
	}
	return copied, tx.Analyze(tables)
}
