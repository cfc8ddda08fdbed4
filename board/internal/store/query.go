package store

import (
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
)

// Exists reports whether a query finds any row.
func (tx *Tx) Exists(query string, args ...any) (bool, error) {
	return sqldb.Value[bool](tx.SQL, `SELECT EXISTS (`+query+`)`, args...)
}

// HasMore reports whether more than n rows match, without counting them all. rows is a query from its FROM on.
func (tx *Tx) HasMore(rows string, args []any, n int) (bool, error) {
	return tx.Exists(`SELECT 1 `+rows+` LIMIT 1 OFFSET `+strconv.Itoa(n), args...)
}

// Count runs a query whose result is one integer.
func (tx *Tx) Count(query string, args ...any) (int, error) {
	return sqldb.Value[int](tx.SQL, query, args...)
}

// QueryIDs runs a query whose result is one column of row ids.
func (tx *Tx) QueryIDs(query string, args ...any) ([]RowID, error) {
	return sqldb.Values[RowID](tx.SQL, query, args...)
}

// QueryID runs a query whose result is one row id. It returns zero if there is no row.
func (tx *Tx) QueryID(query string, args ...any) (RowID, error) {
	id, err := sqldb.Value[RowID](tx.SQL, query, args...)
	if sqldb.Missing(err) {
		return 0, nil
	}
	return id, err
}

// LoadAll runs a query for row ids, and calls load for each.
func LoadAll[T any](tx *Tx, load func(RowID) (T, error), query string, args ...any) ([]T, error) {
	ids, err := tx.QueryIDs(query, args...)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(ids, load)
}
