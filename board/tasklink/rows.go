package tasklink

import (
	"fmt"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Columns names the table and its columns, for an INSERT of the values from [Link.Row].
const Columns = `task_links (task_id, url, title, state, checks, outsider)`

// Row returns a link's values for [Columns].
func (l Link) Row(taskID store.RowID) []any {
	return []any{taskID, l.URL, l.Title, l.State, l.Checks, l.Outsider}
}

// Broken is SQL that is true of a task t whose links are stored wrongly.
var Broken = fmt.Sprintf(`(SELECT count(*) FROM task_links WHERE task_id = t.id AND NOT removed AND NOT outsider) > %d
	OR (SELECT count(*) FROM task_links WHERE task_id = t.id AND NOT removed AND outsider) > %d
	OR EXISTS (SELECT 1 FROM task_links WHERE task_id = t.id
		AND (outsider AND title <> '' OR lower(url) NOT LIKE 'http://%%' AND lower(url) NOT LIKE 'https://%%'))`, Max, MaxOutsiders)

// OfTasks returns the links of some tasks, oldest first, with outsiders' last.
func OfTasks(tx *store.Tx, taskIDs []store.RowID) (map[store.RowID][]Link, error) {
	links, tasks := map[store.RowID][]Link{}, sqldb.SetOf(tx.SQL, taskIDs)
	err := tx.Rows(func(r sqldb.Row) error {
		var taskID store.RowID
		var l Link
		err := r.Scan(&taskID, &l.URL, &l.Title, &l.State, &l.Checks, &l.Outsider)
		links[taskID] = append(links[taskID], l)
		return err
	}, `SELECT s.value, l.url, l.title, l.state, l.checks, l.outsider FROM `+tasks.From+` CROSS JOIN task_links l
		WHERE l.task_id = s.value AND NOT l.removed ORDER BY l.outsider, l.id`, tasks.Arg)
	return links, err
}

// Of is [OfTasks] for one task.
func Of(tx *store.Tx, taskID store.RowID) ([]Link, error) {
	links, err := OfTasks(tx, []store.RowID{taskID})
	return links[taskID], err
}

// Add links a task to an address that a person or an assistant gave, and reports whether that changed anything. Adding an
// outsider's pull request makes it one of the task's own links, still without its text.
func Add(tx *store.Tx, projectID, taskID store.RowID, address string) (added bool, _ error) {
	l := Link{URL: address}
	if err := CheckAddress(&l.URL); err != nil {
		return false, err
	}
	err := tx.Row(`SELECT title, state, checks FROM pull_requests WHERE project_id = $1 AND url = $2`, projectID, l.URL).
		Scan(&l.Title, &l.State, &l.Checks)
	if err != nil && !sqldb.Missing(err) {
		return false, err
	}
	added, err = tx.Change(sqldb.InsertOf(Columns, 1)+` ON CONFLICT (task_id, url) DO UPDATE
		SET title = excluded.title, state = excluded.state, checks = excluded.checks, outsider = FALSE, removed = FALSE
		WHERE task_links.removed OR task_links.outsider`, l.Row(taskID)...)
	if err != nil {
		return false, err
	}
	n, err := count(tx, taskID, false)
	if err != nil {
		return false, err
	}
	return added, refusal.CheckCount("links on one task", n, Max)
}

// Remove takes a link off a task, and reports whether it was there. The row stays, so that the webhook does not add it again.
func Remove(tx *store.Tx, taskID store.RowID, address string) (bool, error) {
	return tx.Change(`UPDATE task_links SET removed = TRUE, title = '' WHERE task_id = $1 AND url = $2 AND NOT removed`, taskID, address)
}

// Outcome says what came of an [Offer].
type Outcome int

// The outcomes of an offer.
const (
	Added        Outcome = iota + 1
	AlreadyThere         // the task has that link
	WasRemoved           // somebody took that link off the task
	NoRoom
)

// Offer links a task to a pull request that names it, unless the task is full or somebody has removed that link.
func Offer(tx *store.Tx, taskID store.RowID, l Link) (Outcome, error) {
	removed, err := sqldb.Value[bool](tx.SQL, `SELECT removed FROM task_links WHERE task_id = $1 AND url = $2`, taskID, l.URL)
	switch {
	case err == nil && removed:
		return WasRemoved, nil
	case !sqldb.Missing(err):
		return AlreadyThere, err
	}
	limit := Max
	if l.Outsider {
		limit = MaxOutsiders
	}
	if n, err := count(tx, taskID, l.Outsider); n >= limit || err != nil {
		return NoRoom, err
	}
	return Added, tx.Exec(sqldb.InsertOf(Columns, 1), l.Row(taskID)...)
}

func count(tx *store.Tx, taskID store.RowID, outsider bool) (int, error) {
	return tx.Count(`SELECT count(*) FROM task_links WHERE task_id = $1 AND outsider = $2 AND NOT removed`, taskID, outsider)
}

// OthersLinked counts the project's other tasks that have, or once had, a link to an address.
func OthersLinked(tx *store.Tx, projectID, taskID store.RowID, address string) (int, error) {
	return tx.Count(`SELECT count(*) FROM task_links l WHERE l.url = $3 AND l.task_id <> $2
		AND (SELECT project_id FROM tasks WHERE id = l.task_id) = $1`, projectID, taskID, address)
}

// Changed is a link that [Describe] changed, with its earlier details.
type Changed struct {
	TaskID store.RowID
	Before Details
}

// Describe gives new details to every link to an address in one project.
func Describe(tx *store.Tx, projectID store.RowID, address string, d Details) ([]Changed, error) {
	const stale = ` WHERE url = $2 AND NOT removed AND (title <> $3 AND NOT outsider OR state <> $4 OR checks <> $5)
		AND (SELECT project_id FROM tasks WHERE id = task_links.task_id) = $1`
	changed, err := sqldb.All(tx.SQL, func(r sqldb.Row) (c Changed, err error) {
		err = r.Scan(&c.TaskID, &c.Before.Title, &c.Before.State, &c.Before.Checks)
		return c, err
	}, `SELECT task_id, title, state, checks FROM task_links`+stale+` ORDER BY task_id`, projectID, address, d.Title, d.State, d.Checks)
	if err != nil {
		return nil, err
	}
	return changed, tx.Exec(`UPDATE task_links SET title = CASE WHEN outsider THEN '' ELSE $3 END, state = $4, checks = $5`+stale,
		projectID, address, d.Title, d.State, d.Checks)
}
