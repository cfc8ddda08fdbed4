package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// inSubtree keeps tasks t to one task and its descendants.
const inSubtree = `t.id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`

// scope returns the project or task to which the caller's token is limited.
func (tx *tx) scope() (Scope, error) {
	switch {
	case tx.Me.TaskID != 0:
		t, err := tx.findTask("")
		if err != nil {
			return Scope{}, err
		}
		return Scope{Project: t.project.Key, Task: t.key()}, nil
	case tx.Me.ProjectID != 0:
		p, err := tx.findProject("")
		if err != nil {
			return Scope{}, err
		}
		return Scope{Project: p.Key}, nil
	}
	return Scope{}, nil
}

// sees reports whether the caller may see a task: it sees the project, and the task is in its scope.
func (tx *tx) sees(t *task) (bool, error) {
	ok, err := tx.SeesProject(t.project.ProjectRow)
	if err != nil {
		return false, err
	}
	if !ok {
		return false, nil
	}
	return tx.inTaskScope(t.id)
}

// inTaskScope reports whether a task is within the task to which the caller's token is limited, if any. A submit-only token
// has only the tasks that its assistant made, without the subtasks that others added. It does not check the project.
func (tx *tx) inTaskScope(id store.RowID) (bool, error) {
	if tx.Me.SubmitOnly {
		if own, err := tx.Exists(`SELECT 1 FROM tasks WHERE id = $1 AND created_by = $2`, id, tx.Me.ID); !own {
			return false, err
		}
	}
	return tx.isWithin(tx.Me.TaskID, id)
}

// isWithin reports whether the task id is root or a descendant of it. It is true of every task if root is zero.
func (tx *tx) isWithin(root, id store.RowID) (bool, error) {
	if root == 0 || root == id {
		return true, nil
	}
	return tx.Exists(`SELECT 1 FROM lineage WHERE ancestor_id = $1 AND task_id = $2`, root, id)
}

// seesBlocker reports whether the caller may read a blocker of t. A token that is limited to a task may read that task's own
// blockers, which are part of its brief. A token that was narrowed from another to a subtask must not gain by that, so it
// reads only the blockers within the original token's task.
func (tx *tx) seesBlocker(t *task, b Blocker) (bool, error) {
	switch {
	case t.id != tx.Me.TaskID || b.Inherited || tx.Me.SubmitOnly:
		return tx.inTaskScope(b.id)
	case t.id == tx.Me.RootID:
		return true, nil
	default:
		return tx.isWithin(tx.Me.RootID, b.id)
	}
}

// tasksOf starts a condition that keeps the tasks t that are in the caller's scope. The caller must be known to see the
// projects.
func (tx *tx) tasksOf(projectIDs ...store.RowID) *sqldb.Where {
	return tx.someTasksOf(projectIDs, false)
}

// someTasksOf is tasksOf with a hint for the query planner. narrowed says that another indexed condition matches few tasks,
// so that SQLite must not scan the whole project's index just to avoid a sort.
func (tx *tx) someTasksOf(projectIDs []store.RowID, narrowed bool) *sqldb.Where {
	w, project := new(sqldb.Where), "t.project_id"
	if narrowed || tx.Me.TaskID != 0 {
		project = tx.Unindexed(project)
	}
	sqldb.In(w, project, projectIDs)
	if tx.Me.TaskID != 0 {
		w.And(inSubtree, tx.Me.TaskID)
	}
	if tx.Me.SubmitOnly {
		w.And(`t.created_by = ?`, tx.Me.ID)
	}
	return w
}
