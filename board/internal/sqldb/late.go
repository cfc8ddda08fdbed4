package sqldb

import (
	"maps"
	"strings"
)

// lateRows holds what [Tx.InsertLate] has put off, by its table and columns.
type lateRows map[string][]any

// InsertLate is [Tx.Insert] for a full-text table. SQLite writes a piece of such an index for each statement, and later merges
// the pieces, so the writes that share a commit share one statement too. It runs sooner if another names the table.
func (t *Tx) InsertLate(into string, values ...any) error {
	if t.Postgres() {
		return t.Insert(into, values)
	}
	t.conn.memory.before("INSERT INTO " + into)
	if t.conn.late == nil {
		t.conn.late = lateRows{}
	}
	t.conn.late[into] = append(t.conn.late[into], values...)
	return t.failed
}

// catchUp inserts the late rows of the tables that are needed. Its error is t.failed.
func (t *Tx) catchUp(needed func(table string) bool) {
	for into, values := range t.conn.late {
		if table, _, _ := strings.Cut(into, " "); needed(table) {
			delete(t.conn.late, into)
			_ = t.Insert(into, values)
		}
	}
}

// markLate gives what puts the late rows back as they are now, for a rollback to a savepoint. That also undoes any catching up.
func (c *conn) markLate() (restore func()) {
	before := maps.Clone(c.late)
	return func() { c.late = before }
}
