package standing

import (
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/policy"
)

// Use is one call that a permission allowed.
type Use struct {
	At time.Time
	// Task is empty for a call that belonged to none.
	Task string
	// What is the start of the [policy.Action.Summary].
	What string
}

// RecordUse records that permissions from [Covering] allowed an action, with one event for each.
func RecordUse(tx *store.Tx, by Asker, a policy.Action, used []Permission) error {
	for _, p := range used {
		if err := tx.Exec(`UPDATE standing_permissions SET use_count = use_count + 1, last_use_at = $2 WHERE id = $1`, p.id, tx.Now); err != nil {
			return err
		}
		err := tx.AppendEvent(by.Project, by.TaskID, store.Event{
			Kind: store.EventPermissionUsed, Field: store.Property(a.Tool), Subject: p.id,
			Before: p.ID, After: p.Maker.Name, Note: textutil.Excerpt(a.Summary(), refusal.MaxLine),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Uses returns a permission with a page of its uses, newest first. A use is deleted with its task.
func (svc *Service) Uses(ctx context.Context, a store.Actor, id string, paging store.Paging) (p Permission, uses store.Page[Use], err error) {
	err = svc.store.InTx(ctx, a, store.Read, func(tx *store.Tx) error {
		p, err = find(tx, id)
		if err != nil {
			return err
		}
		var w sqldb.Where
		w.And(`kind = '`+string(store.EventPermissionUsed)+`' AND subject_id = ?`, p.id) // spelt out, for the partial index
		list := store.Listing{From: "events", Order: []string{"id"}, NewestFirst: true}
		uses, err = store.PageOf(tx, list, &w, paging, func(eventID store.RowID) (u Use, err error) {
			var number int64
			err = tx.Row(`SELECT e.at, e.note, COALESCE(t.number, 0) FROM events e LEFT JOIN tasks t ON t.id = e.task_id WHERE e.id = $1`, eventID).
				Scan(store.ScanTime(&u.At), &u.What, &number)
			if number != 0 {
				u.Task = store.TaskKey(p.Project, number)
			}
			return u, err
		})
		return err
	})
	return p, uses, err
}
