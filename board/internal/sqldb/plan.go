package sqldb

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const explain = "EXPLAIN QUERY PLAN "

// Plans gives the steps of SQLite's plan for each statement that has run, by its text. It is for a test, when nothing else is running.
func (db *DB) Plans(ctx context.Context) (map[string][]string, error) {
	plans := map[string][]string{}
	queries := slices.Concat(db.writer.prepared(), db.readers.prepared())
	return plans, db.writer.use(ctx, func(t *Tx) (err error) {
		for _, query := range queries {
			if strings.HasPrefix(query, explain) {
				continue
			}
			var args []any
			for strings.Contains(query, "$"+strconv.Itoa(len(args)+1)) {
				args = append(args, nil)
			}
			plans[query], err = All(t, func(r Row) (step string, err error) {
				var id, parent, unused int
				err = r.Scan(&id, &parent, &unused, &step)
				return step, err
			}, explain+query, args...)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *pool) prepared() (queries []string) {
	p.conns.mu.Lock()
	defer p.conns.mu.Unlock()
	for _, c := range p.conns.idle {
		queries = slices.AppendSeq(queries, maps.Keys(c.statements))
	}
	return queries
}
