package store

import (
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
)

func (tx *Tx) Exists(query string, args ...any) (bool, error) {
	return sqldb.Value[bool](tx.SQL, `SELECT EXISTS (`+query+`)`, args...)
}

// HasMore reports whether a FROM and WHERE give more than n rows, and reads no further.
func (tx *Tx) HasMore(rows string, args []any, n int) (bool, error) {
	return tx.Exists(`SELECT 1 `+rows+` LIMIT 1 OFFSET `+strconv.Itoa(n), args...)
}

func (tx *Tx) Count(query string, args ...any) (int, error) {
	return sqldb.Value[int](tx.SQL, query, args...)
}

func (tx *Tx) QueryIDs(query string, args ...any) ([]RowID, error) {
	return sqldb.Values[RowID](tx.SQL, query, args...)
}

// QueryID returns zero if the query finds no row.
func (tx *Tx) QueryID(query string, args ...any) (RowID, error) {
	id, err := sqldb.Value[RowID](tx.SQL, query, args...)
	if sqldb.Missing(err) {
		return 0, nil
	}
	return id, err
}

// LoadAll loads the rows whose ids a query gives.
func LoadAll[T any](tx *Tx, load func(RowID) (T, error), query string, args ...any) ([]T, error) {
	ids, err := tx.QueryIDs(query, args...)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(ids, load)
}
