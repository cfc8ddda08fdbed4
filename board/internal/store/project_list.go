package store

import "docket/board/internal/sqldb"

// SeenProjects gives the FROM clause and the condition of a query for the projects p that the caller can see.
func (tx *Tx) SeenProjects() (from string, w *sqldb.Where) {
	w = new(sqldb.Where)
	if tx.Me.Kind == OperatorActor {
		w.And(ProjectExists)
		return `projects p`, w
	}
	w.And(`o.id = ?`, tx.Me.PersonID)
	w.And(InProject)
	if tx.Me.ProjectID != 0 {
		w.And(`p.id = ?`, tx.Me.ProjectID)
	}
	return `projects p, actors o`, w
}

// LoadProjects reads projects in one query, so that [Tx.Project] needs none for them. It takes no locks, so it is only for a read.
func (tx *Tx) LoadProjects(ids []RowID) error {
	set := sqldb.SetOf(tx.SQL, ids)
	return tx.Rows(func(r sqldb.Row) error {
		p, err := scanProject(r)
		if err == nil && tx.projects[p.ID] == nil {
			tx.projects[p.ID] = &p
		}
		return err
	}, selectProjects+` WHERE id IN (SELECT s.value FROM `+set.From+`)`, set.Arg)
}
