// Package reference keeps which tasks' descriptions and comments name which keys, so that a task can show where it is mentioned.
//
// A row holds the key as it was written, whether or not there is such a task. So a write never looks into another project, and
// the order in which tasks are made or imported does not matter. Only reading asks what the caller may see.
package reference

import (
	"context"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/markup"
)

// MaxListed is how many tasks [Service.MentionedIn] lists.
const MaxListed = 50

// Columns names the table and its columns, for an INSERT of the values from [Source.Rows].
const Columns = `task_references (task_id, comment_id, target)`

// Stray is an SQL condition for the board's check: the task t has a reference from a comment that it lacks.
const Stray = `EXISTS (SELECT 1 FROM task_references r WHERE r.task_id = t.id AND r.comment_id <> 0
	AND NOT EXISTS (SELECT 1 FROM comments c WHERE c.id = r.comment_id AND c.task_id = t.id))`

// Source is a text that can name keys: one of a task's comments, or its description if Comment is zero.
type Source struct{ Task, Comment store.RowID }

// Rows returns the values for [Columns] that record the keys in the source's text.
func (s Source) Rows(text string) (values []any) {
	for _, key := range markup.Keys(text) {
		values = append(values, s.Task, int64(s.Comment), key)
	}
	return values
}

// Add records the keys in a new text.
func (s Source) Add(tx *store.Tx, text string) error {
	return tx.InsertBy(markup.MaxKeys, Columns, s.Rows(text))
}

// Replace records the keys in a text that has changed. Give an empty one for a comment that is deleted.
func (s Source) Replace(tx *store.Tx, text string) error {
	if err := tx.Exec(`DELETE FROM task_references WHERE task_id = $1 AND comment_id = $2`, s.Task, int64(s.Comment)); err != nil {
		return err
	}
	return s.Add(tx, text)
}

// Service reads references. It is safe for concurrent use.
type Service struct{ store *store.Store }

// New returns the service of a board's store.
func New(s *store.Store) *Service { return &Service{s} }

// Task is a task at one end of a reference.
type Task struct {
	Key, Title string
	// Status is a board.Status.
	Status string
}

// Mentions lists the tasks that name a task, newest first.
type Mentions struct {
	Tasks []Task
	// More is set if older ones were left out.
	More bool
}

const selectTask = `SELECT p.key, t.number, t.title, t.status FROM `

func scanTask(r sqldb.Row) (t Task, err error) {
	var number int64
	err = r.Scan(&t.Key, &number, &t.Title, &t.Status)
	t.Key = store.TaskKey(t.Key, number)
	return t, err
}

// keepVisible keeps the tasks t that the caller sees, given the projects that it does.
func keepVisible(tx *store.Tx, w *sqldb.Where, projectIDs []store.RowID) {
	sqldb.In(w, tx.Unindexed("t.project_id"), projectIDs)
	if tx.Me.TaskID != 0 {
		w.And(`EXISTS (SELECT 1 FROM lineage WHERE ancestor_id = ? AND task_id = t.id)`, tx.Me.TaskID)
	}
}

// MentionedIn lists the other tasks, among those that the actor sees, whose description or comments name a task.
func (svc *Service) MentionedIn(ctx context.Context, a store.Actor, task string) (Mentions, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (none Mentions, _ error) {
		id, _, err := tx.Hooks.FindTask(task)
		if err != nil {
			return none, err
		}
		target, err := sqldb.One(tx.SQL, scanTask, selectTask+`tasks t JOIN projects p ON p.id = t.project_id WHERE t.id = $1`, id)
		if err != nil {
			return none, err
		}
		projectIDs, err := tx.VisibleProjectIDs()
		if err != nil {
			return none, err
		}
		var w sqldb.Where
		w.And(`t.id IN (SELECT task_id FROM task_references WHERE target = ?) AND t.id <> ? AND p.id = t.project_id`, target.Key, id)
		keepVisible(tx, &w, projectIDs)
		tasks, err := sqldb.All(tx.SQL, scanTask,
			selectTask+`tasks t CROSS JOIN projects p`+w.String()+`ORDER BY t.id DESC LIMIT `+strconv.Itoa(MaxListed+1), w.Args...)
		return Mentions{Tasks: tasks[:min(len(tasks), MaxListed)], More: len(tasks) > MaxListed}, err
	})
}

// Find returns the tasks that have these keys, among those that the actor sees. A hidden task is left out just as one that does
// not exist.
func (svc *Service) Find(ctx context.Context, a store.Actor, keys []string) ([]Task, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (found []Task, _ error) {
		if err := refusal.CheckCount("keys in one call", len(keys), markup.MaxKeys); err != nil {
			return nil, err
		}
		projectIDs, err := tx.VisibleProjectIDs()
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			project, digits, _ := strings.Cut(key, "-")
			number, _ := strconv.ParseInt(digits, 10, 64) // no task has the number zero
			var w sqldb.Where
			w.And(`p.key = ? AND t.project_id = p.id AND t.number = ?`, project, number)
			keepVisible(tx, &w, projectIDs)
			tasks, err := sqldb.All(tx.SQL, scanTask, selectTask+`projects p CROSS JOIN tasks t`+w.String(), w.Args...)
			if err != nil {
				return nil, err
			}
			found = append(found, tasks...)
		}
		return found, nil
	})
}
