package board

import (
	"context"
	"fmt"
	"slices"
)

// restoring takes from a backup the access that the present database no longer gives. It never adds any.
type restoring struct {
	backup, present *access
	knownUntil      instant
	notes           restoreNotes
}

// keepRevocations is called on the copy of a backup that is about to replace a database. present is nil if that cannot be read.
func (b *Board) keepRevocations(ctx context.Context, present *access) (restoreNotes, error) {
	r := restoring{present: present}
	err := b.transact(ctx, true, func(tx *tx) (err error) {
		if r.backup, err = loadAccess(tx.Tx); err != nil {
			return err
		}
		// A server that is running lapses nothing for the time since the backup.
		return tx.extendHolds(downtime{longest: longOutage})
	})
	if err != nil {
		return r.notes, err
	}
	if r.knownUntil = present.knowsUntil(r.backup); r.knownUntil > 0 {
		if err := r.takeAway(ctx, b); err != nil {
			return r.notes, err
		}
	}
	err = b.transact(ctx, false, func(tx *tx) error {
		restored, err := loadAccess(tx.Tx)
		if err == nil {
			r.notes.describe(restored, r.knownUntil, tx.now)
		}
		return err
	})
	return r.notes, err
}

func (r *restoring) takeAway(ctx context.Context, b *Board) error {
	// Channels go first, so that one which was removed hears of none of this.
	err := change(ctx, b, Operator(), func(tx *tx) error {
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
	return r.restrictProjects(ctx, b)
}

func (r *restoring) revokeCredentials(tx *tx) error {
	const withTokens = `SELECT DISTINCT assistant_id FROM tokens ORDER BY 1`
	before, err := tx.ids(withTokens)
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
			if !c.expiresAt.reachedBy(tx.now) {
				r.notes.keep(c.name + " has ended")
			}
		}
	}
	after, err := tx.ids(withTokens)
	if err != nil {
		return err
	}
	return forEach(before, func(assistant rowID) error {
		if _, has := slices.BinarySearch(after, assistant); has {
			return nil
		}
		if err := tx.retire(assistant); err != nil {
			return err
		}
		return tx.recordAccountChange("revoked %s", assistant)
	})
}

// updateGrants gives each OAuth grant its latest secrets, so that those which were replaced stay dead and its client stays connected.
func (r *restoring) updateGrants(tx *tx) error {
	for id, then := range r.backup.grants {
		now, stands := r.present.grants[id]
		if !stands || r.knownUntil != allOfIt && now.expiresAt < then.expiresAt {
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
	return r.knownUntil == allOfIt || r.present.changedSinceParting(r.backup, name)
}

var rolesByPower = []Role{Viewer, Member, Admin}

func (r *restoring) restrictPeople(tx *tx) error {
	for who, then := range r.backup.people {
		if now, known := r.present.people[who]; known && now != then && r.presentIsLater(who.name) {
			if err := r.restrictPerson(tx, who.name, then, now); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *restoring) restrictPerson(tx *tx, email string, then, now personRow) error {
	p, err := tx.person(email)
	if err != nil {
		return err
	}
	if slices.Index(rolesByPower, now.role) < slices.Index(rolesByPower, then.role) {
		r.notes.keep(fmt.Sprintf("%s is a %s", email, now.role))
		if err := tx.setRole(p, now.role); err != nil {
			return err
		}
	}
	if now.disabled && !then.disabled {
		r.notes.keep(email + " is disabled")
		if err := tx.setDisabled(p, true); err != nil {
			return err
		}
	}
	// Where the histories part, either password may be the later one.
	if now.passwordHash == then.passwordHash || r.knownUntil != allOfIt {
		return nil
	}
	r.notes.keep(email + " has their latest password")
	return tx.Exec(`UPDATE actors SET password_hash = $2 WHERE id = $1`, p.id, now.passwordHash)
}

func (r *restoring) restrictProjects(ctx context.Context, b *Board) error {
	for project, private := range r.backup.private {
		if !private && r.present.private[project] && r.presentIsLater(project.name) {
			r.notes.keep(project.name + " is private")
			if err := b.SetPrivate(ctx, Operator(), project.name, true); err != nil {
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
		if err := b.SetMembership(ctx, Operator(), k.project.name, k.person.name, now); err != nil {
			return err
		}
	}
	return nil
}
