package standing

import (
	"context"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// Ending says why a permission no longer holds. None starts again.
type Ending string

// The endings.
const (
	Expired     Ending = "expired"
	Revoked     Ending = "revoked"
	TaskEnded   Ending = "task_ended"
	LostAccess  Ending = "lost_access"
	NewPassword Ending = "new_password"
	Restored    Ending = "restored"
)

// hasAccess is an SQL condition: the assistant a, whose owner is o, may change the project p.
const hasAccess = store.IsActive + ` AND o.role <> 'viewer' AND ` + store.InProject

// Revoke ends a permission. Its maker or an admin can. Revoking one that has ended is no error.
func (svc *Service) Revoke(ctx context.Context, a store.Actor, id string) error {
	return svc.store.InTx(ctx, a, store.WriteOwn, func(tx *store.Tx) error {
		p, err := find(tx, id)
		if err != nil || p.Ending != "" {
			return err
		}
		// A use holds this lock too, so none is recorded after the revocation.
		if _, err := tx.Project(p.projectID); err != nil {
			return err
		}
		return tx.Exec(`UPDATE standing_permissions SET ending = $2, ended_at = $3, revoked_by = $4 WHERE id = $1`, p.id, Revoked, tx.Now, tx.Me.ID)
	})
}

// EndForTask ends the permissions for a task that has ended.
func EndForTask(tx *store.Tx, taskID store.RowID) error {
	return end(tx, TaskEnded, `SELECT id FROM standing_permissions WHERE task_id = $1 AND ended_at IS NULL`, taskID)
}

// EndMadeBy ends a person's permissions when their password changes, since somebody who had the old one could have made any.
func EndMadeBy(tx *store.Tx, personID store.RowID) error {
	return end(tx, NewPassword, `SELECT id FROM standing_permissions WHERE maker_id = $1 AND ended_at IS NULL`, personID)
}

// EndAll ends the permissions in a restored backup, since any may have been revoked after it was taken.
func EndAll(tx *store.Tx) error {
	return end(tx, Restored, `SELECT id FROM standing_permissions WHERE ended_at IS NULL`)
}

// EndUnusable ends the permissions of assistants that have lost access to their project, or their last token for it.
// Otherwise one would come back to life with the access.
func EndUnusable(tx *store.Tx) error {
	return end(tx, LostAccess, `SELECT s.id FROM standing_permissions s CROSS JOIN actors a CROSS JOIN actors o CROSS JOIN projects p
		WHERE s.ended_at IS NULL AND a.id = s.assistant_id AND o.id = a.owner_id AND p.id = s.project_id
		AND NOT (`+hasAccess+` AND EXISTS (SELECT 1 FROM tokens k WHERE k.assistant_id = a.id AND NOT k.read_only
			AND (k.expires_at IS NULL OR k.expires_at > $1) AND COALESCE(k.project_id, p.id) = p.id))`, tx.Now)
}

// end ends the permissions that a query finds. It writes only if there are some, since on PostgreSQL a write takes a lock.
func end(tx *store.Tx, why Ending, query string, args ...any) error {
	ids, err := tx.QueryIDs(query, args...)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(ids, func(id store.RowID) error {
		return tx.Exec(`UPDATE standing_permissions SET ending = CASE WHEN expires_at <= $2 THEN $3 ELSE $4 END,
			ended_at = CASE WHEN expires_at <= $2 THEN expires_at ELSE $2 END WHERE id = $1`, id, tx.Now, Expired, why)
	})
}

// Tidy marks expired permissions as ended, which takes them out of the indexes that prompts read. Queries already ignore them.
func Tidy(tx *store.Tx) error {
	return end(tx, Expired, `SELECT id FROM standing_permissions WHERE ended_at IS NULL AND expires_at <= $1`, tx.Now)
}
