package sqldb

import "strconv"

// Set is a list of ids as one parameter, so that a statement is the same for any number of them.
type Set struct {
	// From is a table, named s, with one column, named value. Its parameter is $1.
	From string
	Arg  any
}

// SetOf makes a [Set]. A query names it first in a CROSS JOIN, which keeps SQLite's search starting from it.
func SetOf[T ~int64](t *Tx, ids []T) Set {
	if len(ids) == 1 {
		return Set{`(SELECT CAST($1 AS BIGINT) AS value) s`, int64(ids[0])}
	}
	from, list, end := `json_each($1) s`, []byte{'['}, "]"
	if t.Postgres() {
		from, list, end = `unnest(CAST(CAST($1 AS TEXT) AS BIGINT[])) s (value)`, []byte{'{'}, "}"
	}
	for i, id := range ids {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, int64(id), 10)
	}
	return Set{from, string(list) + end}
}
