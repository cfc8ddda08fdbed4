package account

import (
	"context"
	"fmt"
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
)

// restoring takes from a backup the access that the present database no longer gives. It never adds any.
type restoring struct {
	backup, present *snapshot
	knownUntil      store.Instant
	notes           restoreNotes
}

// KeepRevocations takes from this board, the copy of a backup, the access that the SQLite database at replacedPath no longer gives.
// It returns notes on what it did, for whoever runs the program.
func (svc *Service) KeepRevocations(ctx context.Context, replacedPath string) (string, error) {
	present := readSnapshot(ctx, replacedPath)
	r := restoring{present: present}
	err := svc.store.Transact(ctx, store.Read, func(tx *store.Tx) (err error) {
		r.backup, err = loadSnapshot(tx.SQL)
		return err
	})
	if err != nil {
		return "", err
	}
	r.knownUntil = present.knowsUntil(r.backup)
	if r.knownUntil > 0 {
		if err := r.takeAway(ctx, svc); err != nil {
			return "", err
		}
	}
	err = svc.store.Transact(ctx, store.Read, func(tx *store.Tx) error {
		restored, err := loadSnapshot(tx.SQL)
		if err == nil {
			r.notes.describe(restored, r.knownUntil, tx.Now)
		}
		return err
	})
	return r.notes.String(), err
}

func (r *restoring) takeAway(ctx context.Context, svc *Service) error {
	// Channels go first, so that one which was removed hears of none of this.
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
	return r.restrictProjects(ctx, svc)
}

func (r *restoring) revokeCredentials(tx *store.Tx) error {
	const withTokens = `SELECT DISTINCT assistant_id FROM tokens ORDER BY 1`
	before, err := tx.QueryIDs(withTokens)
	if err != nil {
		return err
	}
	for _, kind := range credentialKinds {
		for id, c := range r.backup.credentials[kind.table] {
			if _, stands := r.present.credentials[kind.table][id]; stands || c.madeAt >= r.knownUntil {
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

// updateGrants gives each OAuth grant its latest secrets, so that those which were replaced stay dead and its client stays connected.
func (r *restoring) updateGrants(tx *store.Tx) error {
	for id, then := range r.backup.grants {
		now, stands := r.present.grants[id]
		if !stands || r.knownUntil != wholeHistory && now.expiresAt < then.expiresAt {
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

// presentIsLater reports whether the present database has the later word on a person or a project. It may not if it was
// itself restored from an earlier backup: then it can lack access only because it never heard that it was given.
func (r *restoring) presentIsLater(name string) bool {
	return r.knownUntil == wholeHistory || r.present.changedSinceParting(r.backup, name)
}

var rolesByPower = []store.Role{store.Viewer, store.Member, store.Admin}

func (r *restoring) restrictPeople(tx *store.Tx) error {
	for who, then := range r.backup.people {
		if now, known := r.present.people[who]; known && now != then && r.presentIsLater(who.name) {
			if err := r.restrictPerson(tx, who.name, then, now); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *restoring) restrictPerson(tx *store.Tx, email string, then, now personRow) error {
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
	// Where the histories part, either password may be the later one.
	if now.passwordHash == then.passwordHash || r.knownUntil != wholeHistory {
		return nil
	}
	r.notes.keep(email + " has their latest password")
	return tx.Exec(`UPDATE actors SET password_hash = $2 WHERE id = $1`, p.ID, now.passwordHash)
}

func (r *restoring) restrictProjects(ctx context.Context, svc *Service) error {
	for project, private := range r.backup.private {
		if !private && r.present.private[project] && r.presentIsLater(project.name) {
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
		if !r.presentIsLater(k.person.name) || !r.presentIsLater(k.project.name) {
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
