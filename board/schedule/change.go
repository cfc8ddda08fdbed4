package schedule

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// NewSchedule describes a schedule to add.
type NewSchedule struct {
	// Project is a key, and Template a name.
	Project, Template string
	// TemplateVersion is the version that the person saw. If it is set, a template that has been edited since is a conflict.
	TemplateVersion int
	Cron            string
	Inputs          map[string]string
	// Owner is an email address, which only the command line gives. A person's schedule is their own.
	Owner string
}

// Add makes an active schedule. It refuses one that could not start its template now.
func (svc *Service) Add(ctx context.Context, a store.Actor, n NewSchedule) (Schedule, error) {
	return store.InTxResult(ctx, svc.store, a, store.Write, func(tx *store.Tx) (Schedule, error) {
		p, err := tx.FindProject(n.Project)
		if err != nil {
			return Schedule{}, err
		}
		if err := tx.Me.MustBePerson("set a schedule"); err != nil {
			return Schedule{}, err
		}
		r := &row{project: p, template: n.Template}
		if r.ownerID, err = newOwner(tx, p, n.Owner); err != nil {
			return Schedule{}, err
		}
		if err := svc.set(tx, r, n.Cron, n.Inputs, n.TemplateVersion); err != nil {
			return Schedule{}, err
		}
		if err := r.advance(tx); err != nil {
			return Schedule{}, err
		}
		if err := r.insert(tx); err != nil {
			return Schedule{}, err
		}
		if r, err = load(tx, r.id); err != nil { // for the template's name as it is spelled
			return Schedule{}, err
		}
		if err := r.record(tx, added, ""); err != nil {
			return Schedule{}, err
		}
		return r.show(tx)
	})
}

// newOwner returns the caller, or the person whom the command line names.
func newOwner(tx *store.Tx, p *store.ProjectRow, email string) (store.RowID, error) {
	if tx.Me.Kind != store.OperatorActor {
		if email != "" {
			return 0, refusal.Forbidden.Errorf("A schedule acts as its owner, so you can only set your own.")
		}
		return tx.Me.ID, nil
	}
	id, err := tx.QueryID(`SELECT id FROM actors WHERE email = $1`, textutil.EmailKey(email))
	if err != nil {
		return 0, err
	}
	if id == 0 {
		return 0, refusal.NotFound.Errorf("No account has the address %s.", textutil.Quote(email))
	}
	lost, err := lostAccess(tx, p, id)
	if lost != "" {
		return 0, refusal.Invalid.Errorf("%s, and so cannot own a schedule.", lost)
	}
	return id, err
}

// set checks a cron line and inputs, and puts them in r. templateVersion is the one that the person saw, or zero.
func (svc *Service) set(tx *store.Tx, r *row, line string, inputs map[string]string, templateVersion int) error {
	if err := r.fill(line, inputs); err != nil {
		return err
	}
	err := r.asOwner(tx, func() (err error) {
		r.templateID, err = svc.checkStart(tx, r.project, r.template, templateVersion, r.inputs)
		return err
	})
	if err != nil {
		return err
	}
	// A command that is run twice must not start everything twice.
	return forEach(tx, func(twin *row) error {
		if !(Portable{Cron: r.cron, Inputs: r.inputs}).Equal(Portable{Cron: twin.cron, Inputs: twin.inputs}) {
			return nil
		}
		return refusal.Conflict.Errorf("%s already has a schedule with these times and inputs: %s, which is %s.", textutil.Quote(twin.template), twin.publicID, twin.state)
	}, `SELECT id FROM schedules WHERE template_id = $1 AND id <> $2 ORDER BY id`, r.templateID, int64(r.id))
}

// asOwner runs step with the owner as the caller, and with their present role.
func (r *row) asOwner(tx *store.Tx, step func() error) error {
	defer func(me store.Caller) { tx.Me = me }(tx.Me)
	tx.Me = store.Caller{Kind: store.PersonActor, ID: r.ownerID, PersonID: r.ownerID}
	if err := tx.Row(`SELECT role FROM actors WHERE id = $1`, r.ownerID).Scan(&tx.Me.Role); err != nil {
		return err
	}
	return step()
}

// Change replaces a schedule's times and inputs.
type Change struct {
	// Version is the one that the person saw. Zero takes any.
	Version int
	Cron    string
	Inputs  map[string]string
}

// Change changes a schedule, and makes the caller its owner. One that was not active is then paused.
func (svc *Service) Change(ctx context.Context, a store.Actor, id string, c Change) (Schedule, error) {
	return svc.edit(ctx, a, id, func(tx *store.Tx, r *row) error {
		if err := r.takeOver(tx, c.Version); err != nil {
			return err
		}
		old := r.cron
		if err := svc.set(tx, r, c.Cron, c.Inputs, 0); err != nil {
			return err
		}
		if r.state != Active {
			r.state = Paused
		} else if r.cron != old {
			if err := r.advance(tx); err != nil {
				return err
			}
		}
		if err := r.save(tx); err != nil {
			return err
		}
		return r.record(tx, changed, "")
	})
}

// Resume makes a schedule active from now on, with the caller as its owner. It refuses one that could not start its template now.
// version is the one that the person saw, or zero for any. Resuming an active schedule changes nothing.
func (svc *Service) Resume(ctx context.Context, a store.Actor, id string, version int) (Schedule, error) {
	return svc.edit(ctx, a, id, func(tx *store.Tx, r *row) error {
		if r.state == Active {
			return nil
		}
		if err := r.takeOver(tx, version); err != nil {
			return err
		}
		if err := svc.set(tx, r, r.cron, r.inputs, 0); err != nil {
			return err
		}
		if err := r.advance(tx); err != nil {
			return err
		}
		if err := r.save(tx); err != nil {
			return err
		}
		return r.record(tx, resumed, "")
	})
}

// takeOver makes the caller the owner, if the schedule is still as they saw it.
func (r *row) takeOver(tx *store.Tx, seenVersion int) error {
	if err := tx.Me.MustHaveAccount("take over a schedule"); err != nil {
		return err
	}
	if seenVersion != 0 && seenVersion != r.version {
		stale := refusal.Conflict.Errorf("This schedule or its template changed after you opened it. It will act as you, so look at it again.")
		stale.Version = r.version
		return stale
	}
	if err := r.tellOwnerOfAct(tx, "taken over", " changed or resumed it, so it now acts as them."); err != nil {
		return err
	}
	r.ownerID, r.problem = tx.Me.ID, ""
	r.version++
	return nil
}

// Pause keeps a schedule from firing until somebody resumes it. It also clears the schedule's [Schedule.Problem].
func (svc *Service) Pause(ctx context.Context, a store.Actor, id string) (Schedule, error) {
	return svc.edit(ctx, a, id, func(tx *store.Tx, r *row) error {
		if r.state == Paused && r.problem == "" {
			return nil
		}
		if r.state == Active {
			if err := r.tellOwnerOfAct(tx, "paused", " paused it."); err != nil {
				return err
			}
		}
		return r.halt(tx, Paused, "")
	})
}

// Remove deletes a schedule and its firings. The tasks that it started stay.
func (svc *Service) Remove(ctx context.Context, a store.Actor, id string) error {
	_, err := svc.edit(ctx, a, id, func(tx *store.Tx, r *row) error { return r.remove(tx, " removed it.") })
	return err
}

func (r *row) remove(tx *store.Tx, did string) error {
	if err := r.tellOwnerOfAct(tx, "removed", did); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM schedules WHERE id = $1`, r.id); err != nil {
		return err
	}
	return r.record(tx, removed, "")
}

// tellOwnerOfAct tells the owner what the caller did. did follows the caller's name.
func (r *row) tellOwnerOfAct(tx *store.Tx, what, did string) error {
	name, err := callerName(tx)
	if err != nil {
		return err
	}
	return r.tellOwner(tx, what, name+did)
}

// edit runs a person's change to a schedule, and returns the schedule as it then is.
func (svc *Service) edit(ctx context.Context, a store.Actor, id string, change func(*store.Tx, *row) error) (Schedule, error) {
	return store.InTxResult(ctx, svc.store, a, store.Write, func(tx *store.Tx) (Schedule, error) {
		r, err := find(tx, id)
		if err != nil {
			return Schedule{}, err
		}
		if err := tx.Me.MustBePerson("change a schedule"); err != nil {
			return Schedule{}, err
		}
		if err := change(tx, r); err != nil {
			return Schedule{}, err
		}
		return r.show(tx)
	})
}
