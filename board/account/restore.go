package account

import (
	"context"
	"fmt"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

var rolesByPower = []store.Role{store.Viewer, store.Member, store.Admin}

// restorer removes from a restored backup the access that has been revoked since. It compares the backup with the present
// database, which the restore replaces, and never adds access.
type restorer struct {
	backup, present *snapshot
	knownUntil      store.Instant // see [snapshot.knowsUntil]
	notes           restoreNotes
}

// KeepRevocations keeps a restore from bringing back access that was revoked after the backup. It runs on the restored copy,
// and removes whatever access the SQLite database at replacedPath no longer gives. It returns notes on what it did, for the
// operator.
func (svc *Service) KeepRevocations(ctx context.Context, replacedPath string) (string, error) {
	present := readSnapshot(ctx, replacedPath)
	r := restorer{present: present}
	err := svc.store.Transact(ctx, store.Write, func(tx *store.Tx) (err error) {
		// A challenge may have been used since the backup, and must not work a second time.
		if err := tx.Exec(`DELETE FROM passkey_challenges`); err != nil {
			return err
		}
		r.backup, err = loadSnapshot(tx.SQL)
		return err
	})
	if err != nil {
		return "", err
	}
	r.knownUntil = present.knowsUntil(r.backup)
	if r.knownUntil > 0 {
		if err := r.revokeAll(ctx, svc); err != nil {
			return "", err
		}
	}
	err = svc.store.Transact(ctx, store.Read, func(tx *store.Tx) error {
		restored, err := loadSnapshot(tx.SQL)
		if err != nil {
			return err
		}
		r.notes.describe(restored, r.knownUntil, tx.Now)
		return r.noteUnmeetable(tx)
	})
	return r.notes.String(), err
}

func (r *restorer) revokeAll(ctx context.Context, svc *Service) error {
	// Credentials go first. They include channels, and a channel that was removed must not be notified of the other changes.
	err := svc.store.InTx(ctx, store.Operator(), store.Write, func(tx *store.Tx) error {
		if err := r.revokeCredentials(tx); err != nil {
			return err
		}
		if err := r.updateGrants(tx); err != nil {
			return err
		}
		return r.restrictPeople(tx)
	})
	if err != nil {
		return err
	}
	if err := r.tightenPolicies(ctx, svc); err != nil {
		return err
	}
	if err := r.restrictProjects(ctx, svc); err != nil {
		return err
	}
	return r.keepReviewsNarrow(ctx, svc)
}

// revokeCredentials deletes the backup's credentials that the present database lacks, except those made too late for it to
// know of. It then revokes the assistants that have no token left.
func (r *restorer) revokeCredentials(tx *store.Tx) error {
	const withTokens = `SELECT DISTINCT assistant_id FROM tokens ORDER BY 1`
	before, err := tx.QueryIDs(withTokens)
	if err != nil {
		return err
	}
	for _, kind := range credentialKinds {
		for id, c := range r.backup.credentials[kind.table] {
			if _, kept := r.present.credentials[kind.table][id]; kept || c.madeAt >= r.knownUntil {
				continue
			}
			if err := tx.Exec(fmt.Sprintf(`DELETE FROM %s WHERE %s = $1`, kind.table, kind.id), id); err != nil {
				return err
			}
			if !c.expiresAt.ReachedBy(tx.Now) {
				r.notes.keep(c.name + " has ended")
			}
		}
	}
	after, err := tx.QueryIDs(withTokens)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(before, func(assistant store.RowID) error {
		if _, has := slices.BinarySearch(after, assistant); has {
			return nil
		}
		if err := disableAssistant(tx, assistant); err != nil {
			return err
		}
		return tx.RecordAccountChange("revoked %s", assistant)
	})
}

// updateGrants copies each OAuth grant's secrets from the present database, so that replaced ones stay invalid and the client
// stays connected.
func (r *restorer) updateGrants(tx *store.Tx) error {
	for id, then := range r.backup.grants {
		now, kept := r.present.grants[id]
		if !kept || r.knownUntil != wholeHistory && now.expiresAt < then.expiresAt {
			continue
		}
		if err := tx.Exec(`DELETE FROM grant_secrets WHERE grant_id = $1`, id); err != nil {
			return err
		}
		if err := tx.Insert(grantSecrets, now.secrets); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE grants SET disconnected = $2, signed = $3 WHERE id = $1`, id, now.disconnected, now.signed); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE tokens SET expires_at = $2 WHERE hash = $1`, id, now.expiresAt); err != nil {
			return err
		}
	}
	return nil
}

// presentIsNewer reports whether the present database is more up to date than the backup about a person or a project. It may
// not be if it was itself restored from an earlier backup: then it can lack access that was given later and never revoked.
func (r *restorer) presentIsNewer(name string) bool {
	return r.knownUntil == wholeHistory || r.present.changedSinceFork(r.backup, name)
}

func (r *restorer) restrictPeople(tx *store.Tx) error {
	for who, then := range r.backup.people {
		if now, known := r.present.people[who]; known && now != then && r.presentIsNewer(who.name) {
			if err := r.restrictPerson(tx, who.name, then, now); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *restorer) restrictPerson(tx *store.Tx, email string, then, now personRow) error {
	p, err := FindPerson(tx, email)
	if err != nil {
		return err
	}
	if slices.Index(rolesByPower, now.role) < slices.Index(rolesByPower, then.role) {
		r.notes.keep(fmt.Sprintf("%s is a %s", email, now.role))
		if err := setRole(tx, p, now.role); err != nil {
			return err
		}
	}
	if now.disabled && !then.disabled {
		r.notes.keep(email + " is disabled")
		if err := setDisabled(tx, p, true); err != nil {
			return err
		}
	}
	// If the two histories have forked, either password may be the newer one, so the backup's stays.
	if now.passwordHash == then.passwordHash || r.knownUntil != wholeHistory {
		return nil
	}
	r.notes.keep(email + " has their latest password")
	return tx.Exec(`UPDATE actors SET password_hash = $2 WHERE id = $1`, p.ID, now.passwordHash)
}

func (r *restorer) restrictProjects(ctx context.Context, svc *Service) error {
	for project, private := range r.backup.private {
		if !private && r.present.private[project] && r.presentIsNewer(project.name) {
			r.notes.keep(project.name + " is private")
			if err := svc.SetPrivate(ctx, store.Operator(), project.name, true); err != nil {
				return err
			}
		}
	}
	for k, then := range r.backup.members {
		_, projectKnown := r.present.private[k.project]
		_, personKnown := r.present.people[k.person]
		now, member := r.present.members[k]
		if !projectKnown || !personKnown || now == then || now == ReviewerMembership {
			continue
		}
		if !r.presentIsNewer(k.person.name) || !r.presentIsNewer(k.project.name) {
			continue
		}
		lost := ReviewerMembership
		if !member {
			now, lost = NoMembership, PlainMembership
		}
		r.notes.keep(fmt.Sprintf("%s is not a %s of %s", k.person.name, lost, k.project.name))
		if err := svc.SetMembership(ctx, store.Operator(), k.project.name, k.person.name, now); err != nil {
			return err
		}
	}
	return nil
}
