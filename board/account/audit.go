package account

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Change is one line of the admins' log of changes to accounts and access.
type Change struct {
	// By is nil for a change made from the command line.
	By *store.Who
	// What completes a sentence that begins with who did it: "added ana@example.com as member".
	What string
	At   time.Time
}

// Changes lists changes to accounts and tokens, newest first. Only admins can.
func (svc *Service) Changes(ctx context.Context, a store.Actor, p store.Paging) (store.Page[Change], error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Page[Change], error) {
		if err := tx.Me.MustBeAdmin("see account changes"); err != nil {
			return store.Page[Change]{}, err
		}
		list := store.Listing{From: `account_changes`, Order: []string{"id"}, NewestFirst: true}
		return store.PageOf(tx, list, new(sqldb.Where), p, func(id store.RowID) (Change, error) { return loadChange(tx, id) })
	})
}

func loadChange(tx *store.Tx, id store.RowID) (Change, error) {
	var c Change
	var by store.RowID
	var at store.Instant
	err := tx.Row(`SELECT actor_id, what, at FROM account_changes WHERE id = $1`, id).Scan(&by, &c.What, &at)
	if err != nil {
		return c, err
	}
	c.At = at.Time()
	c.By, err = tx.Who(by)
	return c, err
}
