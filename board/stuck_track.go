package board

import (
	"slices"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// lapseGrace delays the notice of a lapse, since a waiting worker often takes the task at once.
const lapseGrace = 10 * time.Second

// stuckRow is a row of the table stuck. The rows are kept up to date as tasks change, so that listing them reads nothing
// else. A reason that comes with time, such as a due date, has its row from the start, with a since in the future.
type stuckRow struct {
	id, taskID store.RowID
	reason     StuckReason
	// subject is what the reason is about, as the migration lists. With another subject the task is stuck anew, so it is notified
	// again and an earlier dismissal no longer counts.
	subject  store.RowID
	priority Priority
	since    store.Instant
	causedBy store.RowID
}

const selectStuck = `SELECT k.id, k.task_id, k.reason, k.subject, k.priority, k.since, k.caused_by FROM stuck k`

func scanStuck(r sqldb.Row) (row stuckRow, err error) {
	var reason int
	err = r.Scan(&row.id, &row.taskID, &reason, &row.subject, (*storedPriority)(&row.priority), &row.since, &row.causedBy)
	row.reason = stuckReasons[reason]
	return row, err
}

func (tx *tx) stuckRow(id store.RowID) (stuckRow, error) {
	return sqldb.One(tx.SQL, scanStuck, selectStuck+` WHERE k.id = $1`, id)
}

// trackStuck updates the stuck rows of a task that has just been stored, and those of the tasks that it blocks.
func (tx *tx) trackStuck(t *task) error {
	stored, err := tx.storedStuck(t)
	if err != nil {
		return err
	}
	return tx.trackStuckFrom(t, stored)
}

func (tx *tx) storedStuck(t *task) ([]stuckRow, error) {
	return sqldb.All(tx.SQL, scanStuck, selectStuck+` WHERE k.task_id = $1`, t.id)
}

// trackStuckFrom is trackStuck for a caller that has read the task's stored rows.
func (tx *tx) trackStuckFrom(t *task, stored []stuckRow) error {
	if err := tx.replaceStuckRows(t, stored); err != nil {
		return err
	}
	if t.status != Failed && t.status != Cancelled && t.attempt == 1 {
		return nil // it has never been a blocker that cannot complete
	}
	dependents, err := tx.tasksFrom(`SELECT t.id FROM blockers b JOIN tasks t ON t.id = b.task_id WHERE b.blocker_id = $1 AND t.status`+isOpen, t.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(dependents, tx.updateStuckRows)
}

// trackUnanswerable updates the tasks whose questions have lost, or got back, the last person who could answer.
func (tx *tx) trackUnanswerable() error {
	tasks, err := tx.tasksFrom(`SELECT DISTINCT q.task_id FROM questions q WHERE q.state = 'open' AND q.addressed
		AND EXISTS (SELECT 1 FROM projects p WHERE p.id = q.project_id AND `+store.ProjectExists+`)
		AND (`+isUnanswerable+`) <> EXISTS (SELECT 1 FROM stuck k WHERE k.task_id = q.task_id AND k.reason = $1 AND k.subject = q.id)`,
		StuckUnanswerable.stored())
	if err != nil {
		return err
	}
	return sliceutil.ForEach(tasks, tx.updateStuckRows)
}

// isUnanswerable is [tx.isStranded] as an SQL condition on an open question q.
const isUnanswerable = `(q.too_few_approvers OR q.approvals_needed = 0 AND q.addressed AND ` + nobodyCanAnswer + `
	AND NOT EXISTS (SELECT 1 FROM addressees d WHERE d.question_id = q.id AND ` + isStandIn + `))`

func (tx *tx) updateStuckRows(t *task) error {
	stored, err := tx.storedStuck(t)
	if err != nil {
		return err
	}
	return tx.replaceStuckRows(t, stored)
}

func (tx *tx) replaceStuckRows(t *task, stored []stuckRow) error {
	wanted, err := tx.stuckRowsFor(t)
	if err != nil {
		return err
	}
	for _, row := range stored {
		i := slices.IndexFunc(wanted, func(w stuckRow) bool { return w.reason == row.reason && w.subject == row.subject })
		if i < 0 {
			if err := tx.Exec(`DELETE FROM stuck WHERE id = $1`, row.id); err != nil {
				return err
			}
			continue
		}
		wanted = slices.Delete(wanted, i, i+1)
		if row.priority != t.priority {
			if err := tx.Exec(`UPDATE stuck SET priority = $2 WHERE id = $1`, row.id, storedPriority(t.priority)); err != nil {
				return err
			}
		}
	}
	return sliceutil.ForEach(wanted, func(row stuckRow) error { return tx.insertStuck(t, row) })
}

// stuckRowsFor works out the reasons for which a task is stuck, or will be if nothing changes.
func (tx *tx) stuckRowsFor(t *task) (rows []stuckRow, _ error) {
	add := func(reason StuckReason, subject store.RowID, since store.Instant) {
		if subject != 0 {
			rows = append(rows, stuckRow{reason: reason, subject: subject, since: since})
		}
	}
	if t.status == Failed {
		archived, err := tx.isWithinArchived(t)
		if err != nil {
			return nil, err
		}
		if !archived {
			add(StuckFailed, store.RowID(t.attempt), t.updatedAt)
		}
	}
	if t.status.Ended() {
		return rows, nil
	}
	if t.status == InputRequired {
		question, err := tx.QueryID(`SELECT min(q.id) FROM questions q WHERE q.task_id = $1 AND q.state = 'open' AND `+isUnanswerable, t.id)
		if err != nil {
			return nil, err
		}
		add(StuckUnanswerable, question, tx.Now)
	}
	if t.blocked {
		blocker, err := tx.QueryID(`SELECT o.task_id FROM blockers b JOIN tasks t ON t.id = b.blocker_id
			JOIN outcomes o ON o.task_id = t.id AND o.attempt = t.attempt
			WHERE b.task_id = $1 AND t.status IN ('failed', 'cancelled') ORDER BY o.at DESC, o.task_id DESC LIMIT 1`, t.id)
		if err != nil {
			return nil, err
		}
		add(StuckBlocked, blocker, tx.Now)
	}
	if t.ready {
		assignee, err := tx.Who(t.assigneeID)
		if err != nil {
			return nil, err
		}
		if assignee == nil || assignee.IsAssistant() { // a person never claims
			add(StuckLapsed, store.RowID(t.lapses), tx.Now)
		}
		if assignee != nil && assignee.IsAssistant() {
			add(StuckAssigneeAbsent, assignee.ID, tx.Now.Add(absentAfter))
		}
	}
	if day, err := time.Parse(time.DateOnly, t.due); err == nil {
		subject := store.RowID(day.Year()*10000 + int(day.Month())*100 + day.Day())
		add(StuckOverdue, subject, t.project.overdueFrom(subject))
	}
	return rows, nil
}

// overdueFrom returns when a due date, given as 20261231, ends in the project's zone.
func (p *project) overdueFrom(due store.RowID) store.Instant {
	dayAfter := time.Date(int(due/10000), time.Month(due/100%100), int(due%100)+1, 0, 0, 0, 0, time.UTC)
	return instantOrFirst(p.TimeZone.StartOf(dayAfter))
}

// retimeOverdue moves the moments at which a project's tasks become overdue, after its zone has changed. Dismissals stay, and
// nobody is told twice of one due date.
func (tx *tx) retimeOverdue(p *project) error {
	rows, err := sqldb.All(tx.SQL, scanStuck, selectStuck+` WHERE k.project_id = $1 AND k.reason = $2`, p.ID, StuckOverdue.stored())
	if err != nil {
		return err
	}
	return sliceutil.ForEach(rows, func(row stuckRow) error {
		return tx.Exec(`UPDATE stuck SET since = $2, notify_at = CASE WHEN notify_at IS NULL THEN notify_at ELSE $2 END WHERE id = $1`,
			row.id, p.overdueFrom(row.subject))
	})
}

func (tx *tx) insertStuck(t *task, row stuckRow) error {
	notifyAt := row.since
	switch row.reason {
	case StuckFailed:
		notifyAt = 0 // the failure's own event tells people
	case StuckLapsed:
		notifyAt = row.since.Add(lapseGrace)
	default:
	}
	if row.since <= tx.Now {
		row.causedBy = tx.Cause
	}
	return tx.Exec(`INSERT INTO stuck (task_id, reason, subject, project_id, priority, since, notify_at, caused_by)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		t.id, row.reason.stored(), row.subject, t.project.ID, storedPriority(t.priority), row.since, notifyAt, row.causedBy)
}

// stuckIsWrong is a rule of [Board.Check]. It leaves out whether an unanswerable question has its row, since after an upgrade
// only a server adds those.
const stuckIsWrong = `EXISTS (SELECT 1 FROM stuck k WHERE k.task_id = t.id
		AND (k.project_id <> t.project_id OR k.priority <> t.priority OR k.reason = 0 AND t.status <> 'input_required'))
	OR EXISTS (SELECT 1 FROM stuck WHERE task_id = t.id AND reason = 1) <> (t.ready AND t.lapses > 0
		AND (t.assignee_id IS NULL OR EXISTS (SELECT 1 FROM actors a WHERE a.id = t.assignee_id AND a.owner_id <> a.id)))
	OR EXISTS (SELECT 1 FROM stuck WHERE task_id = t.id AND reason = 2) <> (` + taskIsOpen + `
		AND EXISTS (SELECT 1 FROM blockers b JOIN tasks s ON s.id = b.blocker_id WHERE b.task_id = t.id AND s.status IN ('failed', 'cancelled')))
	OR EXISTS (SELECT 1 FROM stuck WHERE task_id = t.id AND reason = 3) <> (t.status = 'failed'
		AND NOT EXISTS (SELECT 1 FROM lineage l JOIN tasks a ON a.id = l.ancestor_id WHERE l.task_id = t.id AND a.archived))
	OR EXISTS (SELECT 1 FROM stuck WHERE task_id = t.id AND reason = 4)
		<> (t.ready AND EXISTS (SELECT 1 FROM actors a WHERE a.id = t.assignee_id AND a.owner_id <> a.id))
	OR EXISTS (SELECT 1 FROM stuck WHERE task_id = t.id AND reason = 5) <> (` + taskIsOpen + ` AND t.due <> '')`

func (ex *exporter) dismissed(id store.RowID) (reasons []StuckReason, _ error) {
	rows, err := sqldb.All(ex.SQL, scanStuck, selectStuck+` WHERE k.task_id = $1 AND k.dismissed ORDER BY k.reason`, id)
	for _, row := range rows {
		reasons = append(reasons, row.reason)
	}
	return reasons, err
}

// writeStuck adds the stuck rows of the imported tasks that were not refreshed, and restores their dismissals. Nobody is
// notified of what was stuck on arrival, nor of an assistant that has yet to connect.
func (im *importer) writeStuck() error {
	return sliceutil.ForEach(im.newTasks, func(n *importedTask) error {
		t := n.row
		mayBeStuck := t.status == Failed || !t.status.Ended() && (t.status == InputRequired || t.blocked || t.due != "" || t.lapses > 0 || t.ready && t.assigneeID != 0)
		if !mayBeStuck {
			return nil
		}
		if err := im.updateStuckRows(t); err != nil {
			return err
		}
		err := im.Exec(`UPDATE stuck SET notify_at = NULL WHERE task_id = $1 AND (since <= $2 OR reason = $3)`, t.id, im.Now, StuckAssigneeAbsent.stored())
		if err != nil {
			return err
		}
		return sliceutil.ForEach(n.Dismissed, func(reason StuckReason) error {
			if err := refusal.CheckOneOf("dismissed reason", reason, stuckReasons...); err != nil {
				return damaged(im.where(n), err)
			}
			return im.Exec(`UPDATE stuck SET dismissed = TRUE, notify_at = NULL WHERE task_id = $1 AND reason = $2`, t.id, reason.stored())
		})
	})
}
