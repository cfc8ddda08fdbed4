//go:build cgo

package sqldb

import (
	"cmp"
	"context"
	"errors"

	"github.com/mattn/go-sqlite3"
)

const hasCgo = true

func codeOf(err error) sqlite3.ErrNo {
	e, _ := errors.AsType[sqlite3.Error](err)
	return e.Code
}

func sqliteBusy(err error) bool { return codeOf(err) == sqlite3.ErrBusy }

func sqliteFailing(err error) bool {
	return codeOf(err) == sqlite3.ErrFull || codeOf(err) == sqlite3.ErrIoErr
}

// mayBeOpen reports whether a transaction may still be open. A ROLLBACK also fails when SQLite has already rolled back.
func (c *conn) mayBeOpen() bool {
	open := true
	_ = c.Raw(func(raw any) error {
		open = !raw.(sqliteConn).AutoCommit()
		return nil
	})
	return open
}

func damaged(err error) bool {
	return codeOf(err) == sqlite3.ErrCorrupt || codeOf(err) == sqlite3.ErrNotADB
}

// overwrite replaces all of one database with another, in one transaction. It runs keep first, while nobody else can write.
func overwrite(ctx context.Context, from, to string, keep func() error) error {
	return withConn(ctx, from, func(source *sqlite3.SQLiteConn) error {
		return withConn(ctx, to, func(target *sqlite3.SQLiteConn) error {
			// Outside WAL mode, the write lock would also stop keep from reading.
			if _, err := target.Exec("PRAGMA journal_mode = WAL", nil); err != nil {
				return err
			}
			copying, err := target.Backup("main", source, "main")
			if err != nil {
				return err
			}
			return cmp.Or(copyPages(copying, keep), copying.Finish())
		})
	})
}

// copyPages takes the write lock with a step of zero pages, calls locked, and then copies everything.
// The driver returns no error for a step that found the database busy, so a page count of zero is the sign of that.
func copyPages(copying *sqlite3.SQLiteBackup, locked func() error) error {
	busy := errors.New("it is busy with a long write, and is unchanged: try again")
	_, err := copying.Step(0)
	if err != nil || copying.PageCount() == 0 {
		return cmp.Or(err, busy)
	}
	if err := locked(); err != nil {
		return err
	}
	done, err := copying.Step(-1)
	if !done {
		return cmp.Or(err, busy)
	}
	return nil
}

func withConn(ctx context.Context, path string, fn func(*sqlite3.SQLiteConn) error) error {
	db, err := dial(path, "&mode=rw")
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(raw any) error { return fn(raw.(sqliteConn).SQLiteConn) })
}
