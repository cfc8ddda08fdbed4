package board

import "docket/board/internal/sqldb"

func (c caller) mayWrite() error {
	switch {
	case c.readOnly:
		return Forbidden.Errorf("This token is read-only. Ask its owner for one that can write.")
	case c.role == Viewer && c.isAssistant():
		return Forbidden.Errorf("Your owner is a viewer, so you can only read.")
	case c.role == Viewer:
		return Forbidden.Errorf("Viewers can only read. An admin can make you a member.")
	}
	return nil
}

func (c caller) mustBePerson(act string) error {
	if c.isAssistant() {
		return Forbidden.Errorf("Only a person can %s.", act)
	}
	return nil
}

// mustBeNamed keeps out the command line, which has no row of its own to stand for it.
func (c caller) mustBeNamed(act string) error {
	if c.kind == operatorActor {
		return Forbidden.Errorf("Only a person who is signed in, or an assistant, can %s.", act)
	}
	return nil
}

func (c caller) mustBeAdmin(act string) error {
	if c.isAssistant() || c.role != Admin {
		return Forbidden.Errorf("Only an admin can %s.", act)
	}
	return nil
}

// narrow confines the caller to a scope that it can see.
func (tx *tx) narrow(s Scope) error {
	if s.Project != "" {
		p, err := tx.findProject(s.Project)
		if err != nil {
			return err
		}
		tx.me.projectID = p.id
	}
	if s.Task != "" {
		t, err := tx.findTask(s.Task)
		if err != nil {
			return err
		}
		tx.me.projectID, tx.me.taskID = t.project.id, t.id
	}
	return nil
}

func (tx *tx) scope() (Scope, error) {
	switch {
	case tx.me.taskID != 0:
		t, err := tx.findTask("")
		if err != nil {
			return Scope{}, err
		}
		return Scope{Project: t.project.key, Task: t.key()}, nil
	case tx.me.projectID != 0:
		p, err := tx.findProject("")
		if err != nil {
			return Scope{}, err
		}
		return Scope{Project: p.key}, nil
	}
	return Scope{}, nil
}

// admits is the one rule for who is in a project p, for a person o.
const admits = `(NOT p.private OR o.role = 'admin'
	OR EXISTS (SELECT 1 FROM members m WHERE m.project_id = p.id AND m.person_id = o.id))`

func (tx *tx) isIn(p *project, personID rowID) (bool, error) {
	if !p.private {
		return true, nil
	}
	return tx.exists(`SELECT 1 FROM projects p, actors o WHERE p.id = $1 AND o.id = $2 AND `+admits, p.id, personID)
}

func (tx *tx) seesProject(p *project) (bool, error) {
	if tx.me.projectID != 0 && tx.me.projectID != p.id {
		return false, nil
	}
	if tx.me.kind == operatorActor {
		return true, nil
	}
	return tx.isIn(p, tx.me.personID)
}

func (tx *tx) sees(t *task) (bool, error) {
	if ok, err := tx.seesProject(t.project); !ok {
		return false, err
	}
	return tx.inTaskScope(t.id)
}

// inTaskScope is the rest of sees, for a task of a project that the caller is known to see.
func (tx *tx) inTaskScope(id rowID) (bool, error) {
	return tx.isWithin(tx.me.taskID, id)
}

// isWithin is true of every task if root is zero.
func (tx *tx) isWithin(root, id rowID) (bool, error) {
	if root == 0 || root == id {
		return true, nil
	}
	return tx.exists(`SELECT 1 FROM lineage WHERE ancestor_id = $1 AND task_id = $2`, root, id)
}

// seesBlocker lets a scope read its own task's blockers, which are part of its brief. Narrowing a token
// to a subtask must not widen it, so those are still held to what the token could read before.
func (tx *tx) seesBlocker(t *task, b Blocker) (bool, error) {
	switch {
	case t.id != tx.me.taskID || b.Inherited:
		return tx.inTaskScope(b.id)
	case t.id == tx.me.rootID:
		return true, nil
	default:
		return tx.isWithin(tx.me.rootID, b.id)
	}
}

// visibleProjectIDs are in the order in which the projects were made.
func (tx *tx) visibleProjectIDs() ([]rowID, error) {
	if tx.me.kind == operatorActor {
		return tx.ids(`SELECT id FROM projects ORDER BY id`)
	}
	var w sqldb.Where
	w.And(`o.id = ?`, tx.me.personID)
	w.And(admits)
	if tx.me.projectID != 0 {
		w.And(`p.id = ?`, tx.me.projectID)
	}
	return tx.ids(`SELECT p.id FROM projects p, actors o`+w.String()+`ORDER BY p.id`, w.Args...)
}

// tasksOf starts a condition that keeps tasks t to the caller's scope, within projects that it is known to see.
func (tx *tx) tasksOf(projectIDs ...rowID) *sqldb.Where {
	return tx.someTasksOf(projectIDs, false)
}

// someTasksOf is tasksOf for a caller who knows whether something else that has an index will narrow them to a few.
// If so, SQLite must not walk the whole project for the sake of an order.
func (tx *tx) someTasksOf(projectIDs []rowID, narrowed bool) *sqldb.Where {
	w, project := new(sqldb.Where), "t.project_id"
	if narrowed || tx.me.taskID != 0 {
		project = tx.Unindexed(project)
	}
	sqldb.In(w, project, projectIDs)
	if tx.me.taskID != 0 {
		w.And(beneath, tx.me.taskID)
	}
	return w
}

// beneath keeps tasks t to one task and its descendants.
const beneath = `t.id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`
