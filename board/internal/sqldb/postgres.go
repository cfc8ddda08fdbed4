package sqldb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresPool is the most connections that a process reads with, and the most that it writes with.
const postgresPool = 8

type postgres struct {
	config    *pgx.ConnConfig
	sawPooler atomic.Bool
}

var errBadAddress = errors.New("the PostgreSQL address cannot be read: write it like postgres://USER:PASSWORD@HOST:5432/DATABASE, with signs in the password percent-encoded")

// Describe names a database without its password.
func Describe(location string) string {
	if !IsPostgres(location) {
		return location
	}
	c, err := pgx.ParseConfig(location)
	if err != nil {
		return "postgres://"
	}
	return fmt.Sprintf("postgres://%s@%s/%s", c.User, net.JoinHostPort(c.Host, fmt.Sprint(c.Port)), c.Database)
}

func dialPostgres(address string, version int) (*DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errBadAddress // pgx's own words may quote the password
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "docket")
	dialer := &net.Dialer{Timeout: config.ConnectTimeout, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 5}}
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		c, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return newSocket(c), nil
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	server := &postgres{config: config}
	conns := newConnections(stdlib.OpenDB(*config, stdlib.OptionBeforeConnect(server.configure)), true,
		func(ctx context.Context, c *conn) error { return server.setUp(ctx, c, version) })
	db := &DB{writer: newPool(conns, postgresPool), readers: newReaders(conns, postgresPool), longReaders: newLongReaders(conns), postgres: server, version: version}
	db.writer.waitLimit, db.readers.waitLimit = busyTimeout, busyTimeout
	return db, nil
}

func openPostgres(ctx context.Context, address string, migrations fs.FS) (*DB, error) {
	files, err := fs.Glob(migrations, "postgres/*.sql")
	if err != nil {
		return nil, err
	}
	db, err := dialPostgres(address, len(files))
	if err != nil {
		return nil, err
	}
	if err := retryWhileInUse(ctx, func() error { return db.migratePostgres(ctx, migrations, files) }); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("cannot use the database %s: %s", Describe(address), strings.Join(strings.Fields(withPoolerAdvice(err).Error()), " "))
	}
	return db, nil
}

// Blank reports whether a PostgreSQL database answers and has no tables. Any trouble is left for [Open] to tell.
func Blank(ctx context.Context, address string) bool {
	db, err := dialPostgres(address, 0)
	if err != nil {
		return false
	}
	defer db.Close()
	var version int
	err = db.Read(ctx, func(tx *Tx) (err error) {
		version, err = postgresVersion(tx)
		return err
	})
	return err == nil && version == 0
}

func postgresVersion(tx *Tx) (int, error) {
	var encoding string
	var ours, inUse bool
	err := tx.Row(`SELECT current_setting('server_encoding'), count(*) FILTER (WHERE tablename IN ('schema_version', 'actors')) = 2, count(*) > 0
		FROM pg_tables WHERE schemaname = current_schema()`).Scan(&encoding, &ours, &inUse)
	switch {
	case err != nil:
		return 0, err
	case encoding != "UTF8":
		return 0, fmt.Errorf("its encoding is %s: make it with createdb --encoding UTF8 --template template0", encoding)
	case ours:
		return Value[int](tx, `SELECT version FROM schema_version`)
	case inUse:
		return 0, errors.New("it holds another program's tables: give Docket an empty database or schema")
	}
	return 0, nil
}

func postgresCode(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

func tooManyConnections(err error) bool {
	return postgresCode(err) == "53300" || strings.HasPrefix(poolerSays(err), "no more connections allowed")
}

// conflicted reports a unique violation or a deadlock. A concurrent write may be the cause, so it is worth trying again alone.
func conflicted(err error) bool { return postgresCode(err) == "23505" || postgresCode(err) == "40P01" }
