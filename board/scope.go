package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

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

func (tx *tx) sees(t *task) (bool, error) {
	if ok, err := tx.SeesProject(t.project.ProjectRow); !ok {
		return false, err
	}
	return tx.inTaskScope(t.id)
}

// inTaskScope is the rest of sees, for a task of a project that the caller is known to see.
func (tx *tx) inTaskScope(id store.RowID) (bool, error) {
	return tx.isWithin(tx.Me.TaskID, id)
}

// isWithin is true of every task if root is zero.
func (tx *tx) isWithin(root, id store.RowID) (bool, error) {
	if root == 0 || root == id {
		return true, nil
	}
	return tx.Exists(`SELECT 1 FROM lineage WHERE ancestor_id = $1 AND task_id = $2`, root, id)
}

// seesBlocker lets a scope read its own task's blockers, which are part of its brief. Narrowing a token
// to a subtask must not widen it, so those are still held to what the token could read before.
func (tx *tx) seesBlocker(t *task, b Blocker) (bool, error) {
	switch {
	case t.id != tx.Me.TaskID || b.Inherited:
		return tx.inTaskScope(b.id)
	case t.id == tx.Me.RootID:
		return true, nil
	default:
		return tx.isWithin(tx.Me.RootID, b.id)
	}
}

// tasksOf starts a condition that keeps tasks t to the caller's scope, within projects that it is known to see.
func (tx *tx) tasksOf(projectIDs ...store.RowID) *sqldb.Where {
	return tx.someTasksOf(projectIDs, false)
}

// someTasksOf is tasksOf for a caller who knows whether something else that has an index will narrow them to a few.
// If so, SQLite must not walk the whole project for the sake of an order.
func (tx *tx) someTasksOf(projectIDs []store.RowID, narrowed bool) *sqldb.Where {
	w, project := new(sqldb.Where), "t.project_id"
	if narrowed || tx.Me.TaskID != 0 {
		project = tx.Unindexed(project)
	}
	sqldb.In(w, project, projectIDs)
	if tx.Me.TaskID != 0 {
		w.And(inSubtree, tx.Me.TaskID)
	}
	return w
}

// inSubtree keeps tasks t to one task and its descendants.
const inSubtree = `t.id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`
