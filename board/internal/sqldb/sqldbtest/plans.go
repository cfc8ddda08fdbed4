// Package sqldbtest shows tests which statements a SQLite database has run, and how SQLite plans them.
//
// Each connection keeps its prepared statements by their text. This package reads those by reflection,
// so that sqldb needs no hook for tests. If one of the fields named here is renamed, it panics.
package sqldbtest

import (
	"context"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"docket/board/internal/sqldb"
)

const explain = "EXPLAIN QUERY PLAN "

// Plans returns the steps of SQLite's plan for each statement that has run, by its text. Call it while nothing else uses db.
func Plans(ctx context.Context, db *sqldb.DB) (map[string][]string, error) {
	plans := map[string][]string{}
	queries := append(prepared(db, "writer"), prepared(db, "readers")...)
	err := db.Write(ctx, func(tx *sqldb.Tx) error {
		for _, query := range queries {
			if strings.HasPrefix(query, explain) {
				continue
			}
			steps, err := sqldb.All(tx, scanStep, explain+query, nullsFor(query)...)
			if err != nil {
				return err
			}
			plans[query] = steps
		}
		return nil
	})
	return plans, err
}

func scanStep(r sqldb.Row) (step string, err error) {
	var id, parent, unused int
	err = r.Scan(&id, &parent, &unused, &step)
	return step, err
}

// nullsFor returns a NULL for each of a query's parameters.
func nullsFor(query string) (args []any) {
	for strings.Contains(query, "$"+strconv.Itoa(len(args)+1)) {
		args = append(args, nil)
	}
	return args
}

// prepared lists the statements of a pool's idle connections.
func prepared(db *sqldb.DB, pool string) (queries []string) {
	conns := field(field(reflect.ValueOf(db), pool), "conns")
	mu := (*sync.Mutex)(field(conns, "mu").Addr().UnsafePointer())
	mu.Lock()
	defer mu.Unlock()
	idle := field(conns, "idle")
	for i := range idle.Len() {
		for _, query := range field(idle.Index(i), "statements").MapKeys() {
			queries = append(queries, query.String())
		}
	}
	return queries
}

func field(pointer reflect.Value, name string) reflect.Value { return pointer.Elem().FieldByName(name) }
