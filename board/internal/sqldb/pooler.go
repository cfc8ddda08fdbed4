package sqldb

import (
	"context"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A pooler such as PgBouncer may run each transaction in another session, and lend that session to other programs afterwards.
// So behind one, a connection leaves nothing in its session: it prepares no statement, and makes its settings and takes its lock
// in each transaction. Only [DB.Listen] keeps a session. A client cannot learn a pooler's mode, so all are treated alike.

// settingsFor limits the wait for a lock, and never lets a commit be acknowledged before it is on disk. scope is SESSION or LOCAL.
func settingsFor(scope string) string {
	return fmt.Sprintf(`SET %[1]s lock_timeout = '10s'; SET %[1]s jit = off;
		SELECT set_config('synchronous_commit', 'on', %[2]t) WHERE current_setting('synchronous_commit') = 'off';`, scope, scope == "LOCAL")
}

// sessionSettings also end the session of a node that has vanished, whether PostgreSQL is waiting for it or sending to it.
func sessionSettings() string {
	return settingsFor("SESSION") + `SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5; SET tcp_user_timeout = '15s';`
}

// localSettings follow each BEGIN behind a pooler. They include the schema, since PgBouncer does not pass that on.
func (p *postgres) localSettings() string {
	path, ok := p.config.RuntimeParams["search_path"]
	if !ok {
		return settingsFor("LOCAL")
	}
	// As hexadecimal it needs no quoting.
	return settingsFor("LOCAL") + `SELECT set_config('search_path', convert_from(decode('` + hex.EncodeToString([]byte(path)) + `', 'hex'), 'UTF8'), true);`
}

// behindPooler tells by the process id, of which a pooler makes up its own. It also renames a pooled connection:
// its session outlives the node and holds no lock, so [earlierNodes] would take it for one of the first release.
func behindPooler(ctx context.Context, c *pgconn.PgConn) (bool, error) {
	results, err := c.Exec(ctx, fmt.Sprintf(`SELECT set_config('application_name', CASE name WHEN 'docket' THEN 'docket (pooled)' ELSE name END, false)
		FROM current_setting('application_name') name WHERE pg_backend_pid() <> %d`, c.PID())).ReadAll()
	return err == nil && len(results[0].Rows) > 0, err
}

// errDialAgain says that a connection was opened with settings that do not suit a pooler.
var errDialAgain = errors.New("the connection must be opened again")

// configure keeps pgx from preparing statements, once a pooler has been seen. It still remembers their types.
func (p *postgres) configure(_ context.Context, config *pgx.ConnConfig) error {
	if p.sawPooler.Load() {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return nil
}

// setUp readies a new connection for a program that knows this version of the schema.
func (p *postgres) setUp(ctx context.Context, c *conn, version int) error {
	return c.withDriver(func(conn *pgx.Conn) error { return p.setUpDriver(ctx, c, conn, version) })
}

func (p *postgres) setUpDriver(ctx context.Context, c *conn, conn *pgx.Conn, version int) error {
	under := conn.PgConn().Conn()
	if secure, ok := under.(*tls.Conn); ok {
		under = secure.NetConn()
	}
	c.socket = under.(*socket)
	switch pooled, err := behindPooler(ctx, conn.PgConn()); {
	case err != nil:
		return err
	case !pooled:
		return conn.PgConn().Exec(ctx, lockSchemaVersion(version)+sessionSettings()).Close()
	case conn.Config().DefaultQueryExecMode != pgx.QueryExecModeCacheDescribe:
		p.sawPooler.Store(true)
		return errDialAgain
	}
	c.afterBegin = p.localSettings() + lockSchemaVersionBriefly(version)
	return nil
}

// beginPooled sends BEGIN and the settings at once, since pgx looks up a batch's types before it runs any of the batch,
// and needs the schema for that.
func (t *Tx) beginPooled(statements string) error {
	begin, rest, _ := strings.Cut(statements, ";")
	err := t.conn.control(t.ctx, begin+";"+t.conn.afterBegin+rest)
	t.lost = err != nil && !Busy(err)
	return err
}

// poolerSays returns the words of PgBouncer's own refusal, since it gives them all one code.
func poolerSays(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == "08P01" {
		return e.Message
	}
	return ""
}

// withPoolerAdvice adds what to change, if PgBouncer's settings are the cause of err.
func withPoolerAdvice(err error) error {
	says := poolerSays(err)
	switch name, unsupported := strings.CutPrefix(says, "unsupported startup parameter: "); {
	case name == "search_path":
		return fmt.Errorf("%w: add search_path to ignore_startup_parameters in pgbouncer.ini, and Docket will set it in each transaction", err)
	case unsupported:
		return fmt.Errorf("%w: PgBouncer does not pass %s on, so take it out of the address, and use ALTER ROLE … SET instead", err, name)
	case strings.Contains(says, "statement pooling mode"):
		return fmt.Errorf("%w: set pool_mode = transaction in pgbouncer.ini", err)
	}
	return err
}
