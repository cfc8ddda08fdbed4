package sqldb

import (
	"database/sql"
	"maps"
	"regexp"
	"strings"
)

// maxRecalled bounds how many answers to one query a connection keeps.
const maxRecalled = 1000

// memory holds a connection's answers, by query and then by argument. They are forgotten:
//
//   - all, when SQLite says that another connection, in any program, has committed;
//   - all, at a rollback in a transaction that wrote, since they may have seen what it undoes;
//   - those whose query names a table, when this connection plainly inserts into it or updates it;
//   - all, at any other statement but a SELECT, since a deletion cascades.
//
// That needs a schema without views, triggers or ON UPDATE actions.
type memory struct {
	version int64
	wrote   bool // in this transaction
	answers map[string]map[any]any
}

// Recall is [All] for the few rows that every operation reads. On SQLite it gives the same rows again until they may have
// changed, so they are never stale.
//
// The rows must depend on nothing but the database and arg, which is $1. A query always has the same scan,
// and callers must not change what it gave.
func Recall[T any, A comparable](t *Tx, scan func(Row) (T, error), query string, arg A) ([]T, error) {
	if !t.recalls || t.failed != nil {
		return All(t, scan, query, arg)
	}
	answers := t.conn.memory.answers
	if rows, ok := answers[query][arg]; ok {
		return rows.([]T), nil
	}
	rows, err := All(t, scan, query, arg)
	if err != nil {
		return nil, err
	}
	if answers[query] == nil || len(answers[query]) == maxRecalled {
		answers[query] = map[any]any{}
	}
	answers[query][arg] = rows
	return rows, nil
}

// RecallRow is [Recall] for one row. Without one, it gives an error that [Missing] recognises.
func RecallRow[T any, A comparable](t *Tx, scan func(Row) (T, error), query string, arg A) (row T, err error) {
	rows, err := Recall(t, scan, query, arg)
	if err != nil {
		return row, err
	} else if len(rows) == 0 {
		return row, sql.ErrNoRows
	}
	return rows[0], nil
}

// plainWrite starts a statement that changes one table alone.
var plainWrite = regexp.MustCompile(`^(?:INSERT INTO|UPDATE) ([a-z_]+) (?:\(|SET)`)

// before forgets what one of this connection's statements may change.
func (m *memory) before(statement string) {
	if strings.HasPrefix(statement, "SELECT") || statement == dataVersion {
		return
	}
	m.wrote = true
	if target := plainWrite.FindStringSubmatch(statement); target != nil {
		maps.DeleteFunc(m.answers, func(query string, _ map[any]any) bool { return strings.Contains(query, target[1]) })
	} else {
		clear(m.answers)
	}
}

func (m *memory) rollBack() {
	if m.wrote {
		clear(m.answers)
	}
}

// beginRecalling comes first in a transaction, so that the version is that of its snapshot.
func (t *Tx) beginRecalling() error {
	version, err := Value[int64](t, dataVersion)
	if err != nil {
		return err
	}
	if m := &t.conn.memory; m.answers == nil || version != m.version {
		*m = memory{version: version, answers: map[string]map[any]any{}}
	}
	t.recalls, t.conn.memory.wrote = true, false
	return nil
}

// dataVersion changes when any other connection commits. It can only be compared with this connection's earlier ones.
const dataVersion = `PRAGMA data_version`
