package store

import "context"

type expectingKey struct{}

// Expecting returns a context whose operations call hint before their first statement, if they are on PostgreSQL.
// It may call [sqldb.Tx.LockSoon] and [sqldb.Tx.Ahead]. The caller and the time are not known yet.
func Expecting(ctx context.Context, hint func(*Tx)) context.Context {
	return context.WithValue(ctx, expectingKey{}, hint)
}

// ProjectOf returns the project that an actor was confined to when it was made, or zero.
func ProjectOf(a Actor) RowID { return a.projectID }

// readOpeningAhead puts all that an operation begins with in one round trip.
func (s *Store) readOpeningAhead(ctx context.Context, tx *Tx, a Actor) {
	if hint, ok := ctx.Value(expectingKey{}).(func(*Tx)); ok {
		hint(tx)
	}
	tx.Ahead(func() {
		_, _ = s.Clock.nowIn(tx.SQL)
		tx.Hooks.ReadAhead(ctx)
		_, _ = tx.identify(a)
	})
}
