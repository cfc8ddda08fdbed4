//go:build cgo

package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/mattn/go-sqlite3"
)

func init() { sql.Register(driverName, sqliteDriver{}) }

// sqliteDriver is go-sqlite3, with queries that a [readContext] interrupts.
type sqliteDriver struct{}

type (
	sqliteConn struct{ *sqlite3.SQLiteConn }
	sqliteStmt struct{ *sqlite3.SQLiteStmt }
)

func (sqliteDriver) Open(source string) (driver.Conn, error) {
	// On macOS a plain fsync leaves the data in the drive's cache. The driver has no setting for these pragmas, which do nothing elsewhere.
	plain := sqlite3.SQLiteDriver{ConnectHook: func(c *sqlite3.SQLiteConn) error {
		_, err := c.Exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON", nil)
		return err
	}}
	c, err := plain.Open(source)
	if err != nil {
		return nil, err
	}
	return sqliteConn{c.(*sqlite3.SQLiteConn)}, nil
}

func (c sqliteConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	s, err := c.SQLiteConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return sqliteStmt{s.(*sqlite3.SQLiteStmt)}, nil
}

func (s sqliteStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if read, ok := ctx.(*readContext); ok {
		ctx = read.caller
	}
	return s.SQLiteStmt.QueryContext(ctx, args)
}
