package schedule

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// maxProblems is the most schedules that [Service.Problems] lists.
const maxProblems = 50

// List returns all of a project's schedules, oldest first. A task's token sees none.
func (svc *Service) List(ctx context.Context, a store.Actor, project string) ([]Schedule, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]Schedule, error) {
		p, err := tx.FindProject(project)
		if err != nil || tx.Me.TaskID != 0 {
			return nil, err
		}
		return showAll(tx, `SELECT id FROM schedules WHERE project_id = $1 ORDER BY id`, p.ID)
	})
}

// Problems returns the first 50 schedules that have a [Schedule.Problem], in the projects that a person sees.
func (svc *Service) Problems(ctx context.Context, a store.Actor) ([]Schedule, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]Schedule, error) {
		if err := tx.Me.MustBeSignedIn(); err != nil {
			return nil, err
		}
		return showAll(tx, `SELECT s.id FROM schedules s CROSS JOIN projects p CROSS JOIN actors o
			WHERE s.problem <> '' AND p.id = s.project_id AND o.id = $1 AND `+store.ProjectIsActive+` AND `+store.InProject+`
			ORDER BY s.project_id, s.id LIMIT $2`,
			tx.Me.ID, maxProblems)
	})
}

// Get returns one schedule.
func (svc *Service) Get(ctx context.Context, a store.Actor, id string) (Schedule, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (Schedule, error) {
		r, err := find(tx, id)
		if err != nil {
			return Schedule{}, err
		}
		return r.show(tx)
	})
}

// Preview checks a cron line, and returns its next three times in a project's zone.
func (svc *Service) Preview(ctx context.Context, a store.Actor, project, line string) ([]time.Time, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]time.Time, error) {
		p, err := tx.FindProject(project)
		if err != nil {
			return nil, err
		}
		c, err := ParseCron(line)
		if err != nil {
			return nil, err
		}
		now := tx.Now.Time()
		return c.nextThree(c.Next(now, p.TimeZone), now, p.TimeZone), nil
	})
}

func showAll(tx *store.Tx, query string, args ...any) (list []Schedule, _ error) {
	err := forEach(tx, func(r *row) error {
		s, err := r.show(tx)
		list = append(list, s)
		return err
	}, query, args...)
	return list, err
}

func (r *row) show(tx *store.Tx) (Schedule, error) {
	owner, err := tx.Who(r.ownerID)
	if err != nil {
		return Schedule{}, err
	}
	s := Schedule{
		ID: r.publicID, Project: r.project.Key, Template: r.template, Version: r.version, Cron: r.cron, Inputs: r.inputs, Owner: *owner,
		State: r.state, Problem: r.problem, TimeZone: r.project.TimeZone,
	}
	if r.state == Active && r.project.IsActive() {
		c, err := ParseCron(r.cron)
		if err != nil {
			return s, err
		}
		s.Next = c.nextThree(r.nextAt.Time(), tx.Now.Time(), s.TimeZone)
	}
	s.Firings, err = sqldb.All(tx.SQL, func(found sqldb.Row) (f Firing, err error) {
		var number int64
		err = found.Scan(store.ScanTime(&f.Due), store.ScanTime(&f.At), &f.Result, &f.Note, &number, &f.Status)
		f.Due, f.At = f.Due.In(s.TimeZone.Location()), f.At.In(s.TimeZone.Location())
		if number != 0 {
			f.Task = store.TaskKey(s.Project, number)
		}
		return f, err
	}, `SELECT f.due, f.at, f.result, f.note, COALESCE(t.number, 0), COALESCE(t.status, '')
		FROM firings f LEFT JOIN tasks t ON t.id = f.task_id WHERE f.schedule_id = $1 ORDER BY f.id DESC`, r.id)
	return s, err
}
