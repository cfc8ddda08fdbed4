package board

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// AccountChange is one change to who can get in.
type AccountChange struct {
	// By is nil for a change made from the command line.
	By *Who
	// What completes a sentence that begins with who did it: "added ana@example.com as member".
	What string
	At   time.Time
}

// AccountChanges lists changes to accounts and tokens, newest first. Only admins can.
func (b *Board) AccountChanges(ctx context.Context, a Actor, p Paging) (Page[AccountChange], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[AccountChange], error) {
		if err := tx.Me.MustBeAdmin("see account changes"); err != nil {
			return Page[AccountChange]{}, err
		}
		list := store.Listing{From: `account_changes`, Order: []string{"id"}, NewestFirst: true}
		return store.PageOf(tx.Tx, list, new(sqldb.Where), p, tx.accountChange)
	})
}

func (tx *tx) accountChange(id store.RowID) (AccountChange, error) {
	var c AccountChange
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
