package runs

// A run's checkpoint can stand for work that goes on elsewhere, such as a remote agent's task. A worker learns from the task when
// to stop that work. But it does not find a task that is deleted or archived, so those leave their sessions in a list.

import (
	"context"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// abandonedLife is how long an abandoned session is listed.
const abandonedLife = 30 * 24 * time.Hour

// AbandonedSession is work that nobody wants any more. It tells nothing of its task.
type AbandonedSession struct {
	Session, Checkpoint string
	At                  time.Time
}

// AbandonTree abandons the unfinished runs of a task and its subtasks, which are being deleted or archived.
func AbandonTree(tx *store.Tx, rootID store.RowID) error {
	return abandon(tx, `SELECT task_id FROM lineage WHERE ancestor_id = $1`, rootID)
}

// AbandonProject abandons the unfinished runs of a project that is being archived. Call it before its claims are ended.
func AbandonProject(tx *store.Tx, projectID store.RowID) error {
	return abandon(tx, `SELECT id FROM tasks WHERE project_id = $1`, projectID)
}

// abandon marks the runs of the tasks that a query finds, unless they or a later run gave the task an outcome. A run that goes on
// is marked even without a checkpoint, since it may be about to save one.
func abandon(tx *store.Tx, tasks string, arg store.RowID) error {
	unfinished := ` WHERE r.task_id IN (` + tasks + `) AND NOT r.abandoned AND (r.checkpoint <> '' OR r.ended_at IS NULL)
		AND NOT EXISTS (SELECT 1 FROM runs later WHERE later.task_id = r.task_id AND later.id >= r.id AND later.ending IN ('completed', 'failed'))`
	err := tx.Exec(`INSERT INTO abandoned_sessions (project_id, assistant_id, session, checkpoint, at)
		SELECT DISTINCT (SELECT project_id FROM tasks WHERE id = r.task_id), r.assistant_id, r.session, r.checkpoint, CAST($2 AS BIGINT)
		FROM runs r`+unfinished+` AND r.checkpoint <> ''`, arg, tx.Now)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE runs AS r SET abandoned = TRUE`+unfinished, arg)
}

// Abandoned lists the sessions that were abandoned in the last 30 days, oldest first. They are those of the projects that the caller
// sees, and its own in deleted ones. A token for one task gets only its assistant's.
func (svc *Service) Abandoned(ctx context.Context, a store.Actor, p store.Paging) (store.Page[AbandonedSession], error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Page[AbandonedSession], error) {
		projects, err := tx.VisibleProjectIDs()
		if err != nil {
			return store.Page[AbandonedSession]{}, err
		}
		w := new(sqldb.Where)
		w.And(`at > ?`, tx.Now.Add(-abandonedLife))
		switch seen := sqldb.Among(w, "project_id", projects); {
		case tx.Me.TaskID != 0:
			w.And(seen+` AND assistant_id = ?`, tx.Me.ID)
		case tx.Me.ProjectID != 0:
			w.And(seen)
		default: // a deleted project is seen by nobody
			w.And(seen+` OR assistant_id = ? AND NOT EXISTS (SELECT 1 FROM projects p WHERE p.id = project_id AND `+store.ProjectExists+`)`, tx.Me.ID)
		}
		listing := store.Listing{From: "abandoned_sessions", Order: []string{"at", "id"}}
		return store.PageOf(tx, listing, w, p, func(id store.RowID) (s AbandonedSession, err error) {
			err = tx.Row(`SELECT session, checkpoint, at FROM abandoned_sessions WHERE id = $1`, id).Scan(&s.Session, &s.Checkpoint, store.ScanTime(&s.At))
			return s, err
		})
	})
}

// TidyAbandoned removes the sessions that are no longer listed.
func TidyAbandoned(tx *store.Tx) error {
	return tx.ExecLoose(`DELETE FROM abandoned_sessions WHERE at <= $1`, tx.Now.Add(-abandonedLife))
}
