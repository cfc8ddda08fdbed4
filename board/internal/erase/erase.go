// Package erase deletes the rows of a deleted project, a few at a time, so that no transaction holds up the others for long.
//
// A table whose rows go by ON DELETE CASCADE needs nothing here, unless one task or project can have very many of them or large
// ones. A test reads the schema, and fails if any other table that refers to a project or a task is missing.
package erase

import (
	"fmt"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// How many rows one statement deletes, by how large a row can be.
const (
	smallRows = 500
	textRows  = 50
	largeRows = 8
)

// batch deletes some rows of a table.
type batch struct {
	table string
	key   string // the columns that identify a row
	// from selects the rows, as x. It follows the set s, whose values are the ids of some tasks or of the project.
	from  string
	limit int
}

// by selects the rows whose column holds one of the ids.
func by(table, key, column string, limit int) batch {
	return batch{table, key, fmt.Sprintf(`%s x WHERE x.%s = s.value`, table, column), limit}
}

// through selects the rows whose link refers to a row of parent, whose column holds one of the ids.
func through(table, key, link, parent, column string, limit int) batch {
	return batch{table, key, fmt.Sprintf(`%s o CROSS JOIN %s x WHERE o.%s = s.value AND x.%s = o.id`, parent, table, column, link), limit}
}

// ofTasks go before their tasks, in this order.
var ofTasks = []batch{
	{"handles", "x.id", `handle_tasks o CROSS JOIN handles x WHERE o.task_id = s.value AND x.id = o.handle_id`, largeRows},
	through("attachment_chunks", "x.attachment_id, x.start", "attachment_id", "attachments", "task_id", largeRows),
	through("log_chunks", "x.run_id, x.start", "run_id", "runs", "task_id", largeRows),
	by("runs", "x.id", "task_id", largeRows),
	by("claims", "x.id", "task_id", textRows),
	by("events", "x.id", "task_id", smallRows),
	by("delegation_messages", "x.id", "task_id", textRows),
	by("questions", "x.id", "task_id", textRows),
	by("outcomes", "x.task_id, x.attempt", "task_id", textRows),
	by("blockers", "x.task_id, x.blocker_id", "blocker_id", smallRows),
	by("blockers", "x.task_id, x.blocker_id", "task_id", smallRows),
	by("checklist_items", "x.id", "task_id", smallRows),
	by("lineage", "x.ancestor_id, x.task_id", "ancestor_id", smallRows),
}

// ofProject go after the last task, and before the project's own row.
var ofProject = []batch{
	by("events", "x.id", "project_id", smallRows),
	by("templates", "x.id", "project_id", 1),
	by("labels", "x.id", "project_id", smallRows),
	by("columns", "x.id", "project_id", 1), // no index finds the tasks that refer to one
	by("approvers", "x.project_id, x.person_id", "project_id", smallRows),
	by("members", "x.project_id, x.person_id", "project_id", smallRows),
	by("deleted_origins", "x.project_id, x.hash", "project_id", smallRows),
	by("pull_requests", "x.project_id, x.url", "project_id", smallRows),
	by("commit_checks", "x.project_id, x.commit_id, x.name_hash", "project_id", smallRows),
	by("project_usage", "x.project_id, x.day", "project_id", smallRows),
	by("assistant_usage", "x.project_id, x.assistant_id, x.month", "project_id", smallRows),
}

// acting are the tables whose rows would go on doing something, so they go in the first step.
var acting = []string{"schedules", "channels", "github_hooks", "unfinished_changes"}

// Tables lists the tables from which this package deletes by name.
func Tables() []string {
	tables := slices.Concat(acting, []string{"tasks", "comments"})
	for _, b := range slices.Concat(ofTasks, ofProject) {
		tables = append(tables, b.table)
	}
	return tables
}

// Stop deletes a project's schedules, channels, GitHub webhook and unfinished changes.
func Stop(tx *store.Tx, projectID store.RowID) error {
	for _, table := range acting {
		if err := tx.Exec(`DELETE FROM `+table+` WHERE project_id = $1`, projectID); err != nil {
			return err
		}
	}
	return nil
}

// Step is one transaction's share of the work. Each of its methods reports whether it got to the end, and can be called again
// in a later step if it did not.
type Step struct {
	Tx *store.Tx
	// TimeIsUp is asked after each piece of work, so that a step always does some.
	TimeIsUp func() bool
}

// Repeat calls piece until that reports that it found nothing to do, or the time is up.
func (s Step) Repeat(piece func() (found bool, _ error)) (done bool, _ error) {
	for {
		found, err := piece()
		if err != nil || !found {
			return err == nil, err
		}
		if s.TimeIsUp() {
			return false, nil
		}
	}
}

// Comments deletes the comments of some tasks, with their entries in the search index.
func (s Step) Comments(taskIDs []store.RowID) (done bool, _ error) {
	tasks := sqldb.SetOf(s.Tx.SQL, taskIDs)
	return s.Repeat(func() (bool, error) {
		ids, err := s.Tx.QueryIDs(`SELECT x.id FROM `+tasks.From+` CROSS JOIN comments x WHERE x.task_id = s.value LIMIT $2`, tasks.Arg, largeRows)
		if err != nil {
			return false, err
		}
		for _, id := range ids {
			if err := s.Tx.Exec(`DELETE FROM comment_terms WHERE docid = $1`, id); err != nil {
				return false, err
			}
			if err := s.Tx.Exec(`DELETE FROM comments WHERE id = $1`, id); err != nil {
				return false, err
			}
		}
		return len(ids) > 0, nil
	})
}

// Tasks deletes some tasks, whose decisions have been kept and whose entries in the search index are gone.
func (s Step) Tasks(ids []store.RowID) (done bool, _ error) {
	if done, err := s.run(ofTasks, ids); !done {
		return false, err
	}
	tasks := sqldb.SetOf(s.Tx.SQL, ids)
	done, err := s.Repeat(func() (bool, error) {
		return s.Tx.Change(`UPDATE tasks SET parent_id = NULL
			WHERE id IN (SELECT x.id FROM `+tasks.From+` CROSS JOIN tasks x WHERE x.parent_id = s.value LIMIT $2)`, tasks.Arg, textRows)
	})
	if !done {
		return false, err
	}
	return s.run([]batch{by("tasks", "x.id", "id", largeRows)}, ids)
}

// Project deletes a project that has no tasks and no decisions left.
func (s Step) Project(id store.RowID) (done bool, _ error) {
	if done, err := s.run(ofProject, []store.RowID{id}); !done {
		return false, err
	}
	return true, s.Tx.Exec(`DELETE FROM projects WHERE id = $1`, id)
}

func (s Step) run(batches []batch, ids []store.RowID) (done bool, _ error) {
	set := sqldb.SetOf(s.Tx.SQL, ids)
	for _, b := range batches {
		statement := fmt.Sprintf(`DELETE FROM %s AS x WHERE (%s) IN (SELECT %[2]s FROM %s CROSS JOIN %s LIMIT %d)`, b.table, b.key, set.From, b.from, b.limit)
		if done, err := s.Repeat(func() (bool, error) { return s.Tx.Change(statement, set.Arg) }); !done {
			return false, err
		}
	}
	return true, nil
}
