package schedule

// This file keeps schedules in line with changes to their templates, their owners and their projects.

import (
	"docket/board/internal/store"
	"docket/board/notify"
)

// PauseOthers pauses the active schedules of a template that the caller has just edited, except the caller's own. Otherwise one
// member could have their words started in another's name.
func PauseOthers(tx *store.Tx, templateID store.RowID) error {
	name, err := callerName(tx)
	if err != nil {
		return err
	}
	return forEach(tx, func(r *row) error {
		r.version++
		if r.state != Active || r.ownerID == tx.Me.ID {
			return r.save(tx)
		}
		problem := name + " edited the template. Check it, and then resume the schedule."
		if err := r.halt(tx, Paused, problem); err != nil {
			return err
		}
		return r.tellOwner(tx, "paused", problem)
	}, `SELECT id FROM schedules WHERE template_id = $1 ORDER BY id`, templateID)
}

// RemoveAll removes the schedules of a template that is about to be removed, and tells their owners.
func RemoveAll(tx *store.Tx, templateID store.RowID) error {
	return forEach(tx, func(r *row) error { return r.remove(tx, " removed its template.") },
		`SELECT id FROM schedules WHERE template_id = $1 ORDER BY id`, templateID)
}

// StopAbandoned stops the schedules whose owners have lost access. They stay stopped if the access comes back.
func StopAbandoned(tx *store.Tx) error {
	return forEach(tx, func(r *row) error {
		_, err := r.stopIfAbandoned(tx)
		return err
	}, `SELECT s.id FROM schedules s CROSS JOIN actors o CROSS JOIN projects p
		WHERE s.next_at IS NOT NULL AND o.id = s.owner_id AND p.id = s.project_id AND NOT `+ownerHasAccess+` ORDER BY s.next_at, s.id`)
}

// stopIfAbandoned stops the schedule if its owner has lost access, and tells the admins and the project's Slack.
func (r *row) stopIfAbandoned(tx *store.Tx) (stopped bool, _ error) {
	lost, err := lostAccess(tx, r.project, r.ownerID)
	if err != nil || lost == "" {
		return false, err
	}
	problem := lost + ". Whoever resumes the schedule becomes its owner."
	if err := tx.AsBoard(func() error { return r.halt(tx, Stopped, problem) }); err != nil {
		return false, err
	}
	// The admin who took the access away is told too, since they may not have known of the schedule.
	admins, err := tx.QueryIDs(`SELECT id FROM actors WHERE role = 'admin' AND disabled_at IS NULL`)
	if err != nil {
		return false, err
	}
	return true, r.tell(tx, notify.Audience{People: admins, Slack: true}, "stopped", problem)
}

// lostAccess says why a person may not change a project, such as "Ann is a viewer". It is empty if they may.
func lostAccess(tx *store.Tx, p *store.ProjectRow, personID store.RowID) (string, error) {
	var name string
	var disabled, viewer, inProject bool
	err := tx.Row(`SELECT o.name, o.disabled_at IS NOT NULL, o.role = 'viewer', `+store.InProject+` FROM actors o, projects p
		WHERE o.id = $1 AND p.id = $2`, personID, p.ID).Scan(&name, &disabled, &viewer, &inProject)
	switch {
	case err != nil:
		return "", err
	case disabled:
		return name + "’s account is disabled", nil
	case viewer:
		return name + " is a viewer", nil
	case !inProject:
		return name + " is not a member of " + p.Key, nil
	}
	return "", nil
}

// Retime works out the next times of a project's schedules in its new zone. One that is already due still fires.
func Retime(tx *store.Tx, p *store.ProjectRow) error {
	return forEach(tx, func(r *row) error {
		if err := r.advance(tx); err != nil {
			return err
		}
		return r.save(tx)
	}, `SELECT id FROM schedules WHERE project_id = $1 AND next_at > $2 ORDER BY id`, p.ID, tx.Now)
}

// SkipMissed moves on the schedules of a project that is brought back from the archive, so that the times it missed start nothing.
func SkipMissed(tx *store.Tx, p *store.ProjectRow) error {
	return forEach(tx, func(r *row) error {
		if err := r.advance(tx); err != nil {
			return err
		}
		return r.save(tx)
	}, `SELECT id FROM schedules WHERE project_id = $1 AND next_at <= $2 ORDER BY id`, p.ID, tx.Now)
}
