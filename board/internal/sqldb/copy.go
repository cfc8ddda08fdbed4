package sqldb

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Tables lists PostgreSQL's tables of data, each after those that it refers to.
func (t *Tx) Tables() ([]string, error) {
	return Values[string](t, `WITH RECURSIVE reached (id, name, depth) AS (
			SELECT oid, relname, 0 FROM pg_class WHERE relkind = 'r' AND relname <> 'schema_version'
				AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
			UNION SELECT c.oid, c.relname, depth + 1 FROM reached JOIN pg_constraint k ON k.confrelid = id AND k.conrelid <> id JOIN pg_class c ON c.oid = k.conrelid)
		SELECT name FROM reached GROUP BY name ORDER BY max(depth), name`)
}

type copiedColumn struct {
	name              string
	boolean, identity bool
}

// copiedColumns lists those of a PostgreSQL table that it does not work out itself.
func (t *Tx) copiedColumns(table string) ([]copiedColumn, error) {
	return All(t, func(r Row) (c copiedColumn, err error) {
		err = r.Scan(&c.name, &c.boolean, &c.identity)
		return c, err
	}, `SELECT attname, atttypid = 'boolean'::regtype, attidentity <> '' FROM pg_attribute
		WHERE attrelid = CAST($1 AS TEXT)::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`, table)
}

func namesOf(columns []copiedColumn) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// CopyTable fills one of PostgreSQL's tables from SQLite's of the same name. New rows then get ids that neither has used.
func (t *Tx) CopyTable(from *Tx, table string) error {
	columns, err := t.copiedColumns(table)
	if err != nil {
		return err
	}
	names := namesOf(columns)
	rows, err := from.conn.QueryContext(from.ctx, `SELECT `+strings.Join(names, ", ")+` FROM `+table) //nolint:rowserrcheck // checked in the function given to CopyFrom
	if err != nil {
		return err
	}
	defer rows.Close()
	// One statement, so that a row may refer to a later one.
	err = t.fail(t.conn.withDriver(func(conn *pgx.Conn) error {
		_, err := conn.CopyFrom(t.ctx, pgx.Identifier{table}, names, pgx.CopyFromFunc(func() ([]any, error) {
			if !rows.Next() {
				return nil, rows.Err()
			}
			return scanFor(columns, rows)
		}))
		return err
	}))
	if err != nil {
		return fmt.Errorf("%s: %w", table, err)
	} else if !columns[0].identity {
		return nil
	}
	next, err := from.Reserve(table, 0)
	if err != nil {
		return err
	}
	return t.Exec(`SELECT setval(pg_get_serial_sequence($1, 'id'), $2, false)`, table, next)
}

func scanFor(columns []copiedColumn, rows *sql.Rows) ([]any, error) {
	values, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	err := rows.Scan(into...)
	for i, c := range columns {
		if n, ok := values[i].(int64); ok && c.boolean {
			values[i] = n != 0
		}
	}
	return values, err
}

// Analyze gives PostgreSQL's planner the sizes of tables that were just filled.
func (t *Tx) Analyze(tables []string) error {
	return t.script(`ANALYZE ` + strings.Join(tables, ", "))
}
