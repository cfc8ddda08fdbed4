package sqldb

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// Busy reports whether err says that another write kept a lock for too long.
func Busy(err error) bool {
	return sqliteBusy(err) || postgresCode(err) == "55P03" || errors.Is(err, errPoolTimeout)
}

// NotText reports whether PostgreSQL refused a parameter for a NUL or for bytes that are not UTF-8.
func NotText(err error) bool { return postgresCode(err) == "22021" }

// Down reports whether err is the database's trouble, and not one query's: it is busy, full, failing, restarting,
// out of reach or upgraded by another program.
func Down(err error) bool {
	if code := postgresCode(err); len(code) == 5 {
		// The classes are connection errors, lack of resources, shutdowns and system errors.
		// 25006 is a write to a read-only standby, 25P03 a write that was idle for too long, and 55P03 a lock timeout.
		return slices.Contains([]string{"08", "53", "57", "58"}, code[:2]) || code == "25006" || code == "25P03" || code == "55P03"
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, cut := errors.AsType[*net.OpError](err)
	return unreachable || cut || Busy(err) || sqliteFailing(err) || errors.Is(err, ErrSchemaChanged) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone)
}
