package sqldb

import (
	"slices"
	"strconv"
	"strings"
)

// rowsAtOnce is small enough for a statement to be worth keeping prepared.
const rowsAtOnce = 100

// Insert adds rows, many to a statement. into is a table with its columns, and values holds the rows one after another.
func (t *Tx) Insert(into string, values []any) error {
	return t.InsertBy(rowsAtOnce, into, values)
}

// InsertBy is [Tx.Insert] with a given number of rows in each statement.
func (t *Tx) InsertBy(rows int, into string, values []any) error {
	width := strings.Count(into, ",") + 1
	var statement string
	var size int
	for some := range slices.Chunk(values, rows*width) {
		if len(some) != size {
			statement, size = InsertOf(into, len(some)/width), len(some)
		}
		if err := t.Exec(statement, some...); err != nil {
			return err
		}
	}
	return nil
}

// InsertOf builds an INSERT of several rows, such as "INSERT INTO t (a, b) VALUES ($1, $2), ($3, $4)".
func InsertOf(into string, rows int) string {
	width := strings.Count(into, ",") + 1
	statement := []byte("INSERT INTO " + into + " VALUES ")
	for i := range rows * width {
		switch {
		case i == 0:
			statement = append(statement, "($"...)
		case i%width == 0:
			statement = append(statement, "), ($"...)
		default:
			statement = append(statement, ", $"...)
		}
		statement = strconv.AppendInt(statement, int64(i+1), 10)
	}
	return string(append(statement, ')'))
}

// Reserve returns the first of n consecutive ids that the table has never used. Call [Tx.Bulk] first.
func (t *Tx) Reserve(table string, n int) (int64, error) {
	if t.Postgres() {
		return Value[int64](t, `SELECT setval(s, nextval(s) + $2) - $2 FROM pg_get_serial_sequence($1, 'id') s`, table, n)
	}
	return Value[int64](t, `SELECT 1 + max(COALESCE((SELECT max(id) FROM `+table+`), 0), COALESCE((SELECT seq FROM sqlite_sequence WHERE name = $1), 0))`, table)
}
