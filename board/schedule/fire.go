package schedule

import (
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
	"docket/board/notify"
)

// Due is a time of a schedule that has come.
type Due struct {
	ProjectID store.RowID

	id store.RowID
	at store.Instant
}

// AllDue lists the times that have come, oldest first, outside archived projects. It only reads.
func AllDue(tx *store.Tx) ([]Due, error) {
	return sqldb.All(tx.SQL, func(r sqldb.Row) (d Due, err error) {
		err = r.Scan(&d.ProjectID, &d.id, &d.at)
		return d, err
	}, `SELECT s.project_id, s.id, s.next_at FROM schedules s CROSS JOIN projects p
		WHERE s.next_at IS NOT NULL AND s.next_at <= $1 AND p.id = s.project_id AND `+store.ProjectIsActive+` ORDER BY s.next_at, s.id`, tx.Now)
}

// take locks the project and loads the schedule. It returns nil if this time is no longer the schedule's next, as when another node
// has fired it. Each firing moves the next time in its own transaction, so this is what makes it happen once.
func (d Due) take(tx *store.Tx) (*row, error) {
	if p, err := tx.Project(d.ProjectID); err != nil || !p.IsActive() {
		return nil, err
	}
	still, err := tx.Exists(`SELECT 1 FROM schedules WHERE id = $1 AND next_at = $2`, d.id, d.at)
	if err != nil || !still {
		return nil, err
	}
	return load(tx, d.id)
}

// Start starts a project's template as the caller, and puts the event in the history of the top task, which it returns.
type Start func(p *store.ProjectRow, templateID store.RowID, inputs map[string]string, e store.Event) (taskID store.RowID, err error)

// Fire starts the template as the schedule's owner, unless the last task is still open. It records what it did, and moves the next
// time past now, so that all the times missed in a downtime make one firing.
func (d Due) Fire(tx *store.Tx, start Start) error {
	r, err := d.take(tx)
	if err != nil || r == nil {
		return err
	}
	if stopped, err := r.stopIfAbandoned(tx); err != nil || stopped {
		return err
	}
	open, err := tx.Exists(`SELECT 1 FROM tasks WHERE id = $1 AND status NOT IN ('completed', 'failed', 'cancelled')`, r.lastTaskID)
	if err != nil {
		return err
	}
	if open {
		return r.skip(tx)
	}
	err = r.asOwner(tx, func() (err error) {
		r.lastTaskID, err = start(r.project, r.templateID, r.inputs, r.event(store.Property(Started), ""))
		return err
	})
	if err != nil {
		return err
	}
	r.problem = ""
	return r.fired(tx, Started, r.lastTaskID, "")
}

// skip passes over a time. Only the first of several in a row is an event, so that a frequent schedule does not fill the history.
func (r *row) skip(tx *store.Tx) error {
	const note = "The last task that it started was still open."
	again, err := tx.Exists(`SELECT 1 FROM firings WHERE id = (SELECT max(id) FROM firings WHERE schedule_id = $1) AND result = $2`, r.id, Skipped)
	if err != nil {
		return err
	}
	if !again {
		if err := r.record(tx, store.Property(Skipped), note); err != nil {
			return err
		}
	}
	return r.fired(tx, Skipped, r.lastTaskID, note)
}

// Refuse records that [Due.Fire] failed, whose transaction has been rolled back. The schedule stays active, since the cause may be
// mended by its next time. The owner and the project's Slack are told, but not of the same cause twice in a row.
func (d Due) Refuse(tx *store.Tx, cause string) error {
	r, err := d.take(tx)
	if err != nil || r == nil {
		return err
	}
	if _, err := ParseCron(r.cron); err != nil { // the row is damaged, and has no next time
		return r.halt(tx, Paused, err.Error())
	}
	if cause = textutil.Excerpt(cause, refusal.MaxLine); cause != r.problem {
		r.problem = cause
		if err := r.record(tx, store.Property(Refused), cause); err != nil {
			return err
		}
		if err := r.tell(tx, notify.Audience{People: []store.RowID{r.ownerID}, Slack: true}, "started nothing", cause); err != nil {
			return err
		}
	}
	return r.fired(tx, Refused, 0, cause)
}

// fired stores a firing, drops the oldest beyond those that are kept, and moves the next time on.
func (r *row) fired(tx *store.Tx, result Result, taskID store.RowID, note string) error {
	err := tx.Exec(`INSERT INTO firings (schedule_id, due, at, result, task_id, note) VALUES ($1, $2, $3, $4, $5, $6)`,
		r.id, r.nextAt, tx.Now, result, taskID, note)
	if err != nil {
		return err
	}
	err = tx.Exec(`DELETE FROM firings WHERE schedule_id = $1
		AND id <= (SELECT id FROM firings WHERE schedule_id = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)`, r.id, keptFirings)
	if err != nil {
		return err
	}
	if err := r.advance(tx); err != nil {
		return err
	}
	tx.Wake(wake.Project(r.project.ID))
	return r.save(tx)
}
