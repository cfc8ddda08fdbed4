package boardtest

import (
	"context"
	"database/sql"

	"docket/board"
)

// Changes reports whether anything in the database changed during act.
func (b *Board) Changes(act func()) bool {
	b.t.Helper()
	read := b.contentHash
	if !board.IsPostgres(b.Path) {
		db := b.Raw() // the number means something only within one connection
		defer db.Close()
		read = func() string { return b.text(db, `PRAGMA data_version`) }
	}
	before := read()
	act()
	return read() != before
}

// hashQuery writes a query that hashes every row of every table.
const hashQuery = `SELECT 'SELECT ' || string_agg(format('(SELECT COALESCE(sum(hashtextextended(r::text, 0)), 0) FROM %I r)', tablename), ' || '' '' || ')
	FROM pg_tables WHERE schemaname = current_schema()`

// contentHash is for PostgreSQL, which counts no changes by database. It keeps its connection, since planning the query is slow.
func (b *Board) contentHash() string {
	b.t.Helper()
	b.hashing.Do(func() {
		b.hasher = b.Raw()
		b.t.Cleanup(func() { b.check(b.hasher.Close()) })
		b.hashAll = b.text(b.hasher, hashQuery)
	})
	return b.text(b.hasher, b.hashAll)
}

func (b *Board) text(db *sql.DB, query string) (text string) {
	b.t.Helper()
	b.check(db.QueryRowContext(context.WithoutCancel(b.t.Context()), query).Scan(&text))
	return text
}
