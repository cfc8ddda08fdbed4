package standing

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Part is one of the two lists of permissions.
type Part int

// The lists.
const (
	InForce Part = iota
	Ended
)

// List lists a person's permissions, or for an admin everybody's, newest first.
func (svc *Service) List(ctx context.Context, a store.Actor, part Part, p store.Paging) (store.Page[Permission], error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Page[Permission], error) {
		w, err := visible(tx)
		if err != nil {
			return store.Page[Permission]{}, err
		}
		if part == InForce {
			w.And(`ended_at IS NULL AND expires_at > ?`, tx.Now)
		} else {
			w.And(`ended_at IS NOT NULL OR expires_at <= ?`, tx.Now)
		}
		list := store.Listing{From: "standing_permissions", Order: []string{"id"}, NewestFirst: true}
		return store.PageOf(tx, list, w, p, func(id store.RowID) (Permission, error) { return load(tx, id) })
	})
}

// visible selects the permissions that the caller may see and revoke.
func visible(tx *store.Tx) (*sqldb.Where, error) {
	if err := tx.Me.MustBePerson("manage standing permissions"); err != nil {
		return nil, err
	}
	w := new(sqldb.Where)
	if tx.Me.Role == store.Admin {
		w.And(`EXISTS (SELECT 1 FROM projects p WHERE p.id = project_id AND ` + store.ProjectExists + `)`)
		return w, nil
	}
	projects, err := tx.VisibleProjectIDs()
	w.And(`maker_id = ?`, tx.Me.ID)
	sqldb.In(w, "project_id", projects)
	return w, err
}

func find(tx *store.Tx, publicID string) (Permission, error) {
	w, err := visible(tx)
	if err != nil {
		return Permission{}, err
	}
	w.And(`public_id = ?`, textutil.NameKey(publicID))
	id, err := tx.QueryID(`SELECT id FROM standing_permissions`+w.String(), w.Args...)
	if err != nil {
		return Permission{}, err
	}
	if id == 0 {
		return Permission{}, refusal.NotFound.Errorf("You have no standing permission %s.", textutil.Quote(publicID))
	}
	return load(tx, id)
}
