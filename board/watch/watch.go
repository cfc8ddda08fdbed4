// Package watch keeps who watches which task, and the news that they get of it: its comments and its ending.
//
// Watching is a person's own business, so viewers may do it, and it leaves no event. News only refers to a comment or an outcome.
// The text is read when it is shown, so an edit or a deletion needs nothing from this package.
package watch

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// MaxWatchers is how many people can watch one task.
const MaxWatchers = 200

// lacksAccess is an SQL condition: the person of the watch in the table watches can no longer see its task.
const lacksAccess = `NOT EXISTS (SELECT 1 FROM tasks s JOIN projects p ON p.id = s.project_id, actors o
	WHERE s.id = watches.task_id AND o.id = watches.person_id AND o.disabled_at IS NULL AND ` + store.InProject + `)`

// Broken is an SQL condition for `docket check`: somebody who cannot see the task t watches it.
const Broken = `EXISTS (SELECT 1 FROM watches WHERE watches.task_id = t.id AND ` + lacksAccess + `)`

// Service starts, stops and lists watches. It is safe for concurrent use.
type Service struct{ store *store.Store }

// New returns the service of a board's store.
func New(s *store.Store) *Service { return &Service{s} }

// Task is a watched task, as a list shows it.
type Task struct {
	Key, Title, Project, Column string
	Ready, Blocked              bool
}

// Set starts or stops the person's watch of a task, and returns the task's key. Stopping also clears its news.
func (svc *Service) Set(ctx context.Context, a store.Actor, task string, watching bool) (string, error) {
	return store.InTxResult(ctx, svc.store, a, store.WriteOwn, func(tx *store.Tx) (string, error) {
		if !watching {
			tx.AllowArchived()
		}
		id, _, err := tx.Hooks.FindTask(task)
		if err != nil {
			return "", err
		}
		if err := mustBeWatcher(tx); err != nil {
			return "", err
		}
		t, err := loadTask(tx, id)
		if err != nil {
			return "", err
		}
		if !watching {
			return t.Key, tx.Exec(`DELETE FROM watches WHERE task_id = $1 AND person_id = $2`, id, tx.Me.ID)
		}
		others, err := sqldb.Value[int](tx.SQL, `SELECT count(*) FROM watches WHERE task_id = $1 AND person_id <> $2`, id, tx.Me.ID)
		if err != nil {
			return "", err
		}
		if others >= MaxWatchers {
			return "", refusal.Conflict.Errorf("%s has %d watchers, which is the most that a task can have.", t.Key, MaxWatchers)
		}
		return t.Key, tx.Exec(`INSERT INTO watches (task_id, person_id) VALUES ($1, $2) ON CONFLICT (task_id, person_id) DO NOTHING`, id, tx.Me.ID)
	})
}

// Watchers lists who watches a task, in the order in which they began.
func (svc *Service) Watchers(ctx context.Context, a store.Actor, task string) ([]store.Who, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) ([]store.Who, error) {
		id, _, err := tx.Hooks.FindTask(task)
		if err != nil {
			return nil, err
		}
		return sqldb.All(tx.SQL, store.ScanWho, store.WhoQuery+` JOIN watches w ON w.person_id = a.id WHERE w.task_id = $1 ORDER BY w.id`, id)
	})
}

// List lists the tasks that the person watches, the latest watch first.
func (svc *Service) List(ctx context.Context, a store.Actor, p store.Paging) (store.Page[Task], error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Page[Task], error) {
		if err := mustBeWatcher(tx); err != nil {
			return store.Page[Task]{}, err
		}
		var w sqldb.Where
		w.And(`person_id = ? AND NOT (`+lacksAccess+`)`, tx.Me.ID)
		return store.PageOf(tx, store.Listing{From: "watches", Order: []string{"id"}, NewestFirst: true}, &w, p, func(id store.RowID) (Task, error) {
			taskID, err := tx.QueryID(`SELECT task_id FROM watches WHERE id = $1`, id)
			if err != nil {
				return Task{}, err
			}
			return loadTask(tx, taskID)
		})
	})
}

// EndUnreachable ends the watches of people who can no longer see their tasks, with their news. Every change of access calls it.
func EndUnreachable(tx *store.Tx) error {
	return tx.Exec(`DELETE FROM watches WHERE ` + lacksAccess)
}

func mustBeWatcher(tx *store.Tx) error {
	if tx.Me.Kind != store.PersonActor {
		return refusal.Forbidden.Errorf("Only a person who is signed in can watch a task.")
	}
	return nil
}

func loadTask(tx *store.Tx, id store.RowID) (t Task, err error) {
	var number int64
	err = tx.Row(`SELECT p.key, t.number, t.title, c.name, t.ready, t.blocked
		FROM tasks t JOIN projects p ON p.id = t.project_id JOIN columns c ON c.id = t.column_id WHERE t.id = $1`, id).
		Scan(&t.Project, &number, &t.Title, &t.Column, &t.Ready, &t.Blocked)
	t.Key = store.TaskKey(t.Project, number)
	return t, err
}
