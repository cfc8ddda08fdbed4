package board

import (
	"cmp"
	"context"
	"fmt"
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

// recordAccountChange fills format's first verb with the subject's email or, for an assistant, its name.
func (tx *tx) recordAccountChange(format string, subject store.RowID, args ...any) error {
	who, err := tx.Who(subject)
	if err != nil {
		return err
	}
	return tx.noteAccountChange(fmt.Sprintf(format, append([]any{cmp.Or(who.Email, who.Name)}, args...)...))
}

// noteAccountChange is for a change whose subject has no account.
func (tx *tx) noteAccountChange(what string) error {
	return tx.Exec(`INSERT INTO account_changes (actor_id, what, at) VALUES ($1, $2, $3)`, tx.Me.ID, what, tx.Now)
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
