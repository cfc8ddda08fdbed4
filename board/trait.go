package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// trait is a label, an assignee or a creator that a filter asks for. Each has an index, but may be on a handful of tasks or on
// nearly all: a worker's label ends up on all that it has ever done. SQLite cannot tell which, so [tx.isCommon] looks.
type trait struct {
	// uses is the FROM and WHERE of its rows in that index, and task and project are columns there.
	uses, task, project string
	// checked and walked are the same condition on tasks t. Only walked, which a label lacks, lets a query follow the index.
	checked, walked string
	value           any
	projects        []store.RowID
}

func labelTrait(name string, projects ...store.RowID) trait {
	const uses = `FROM labels l JOIN task_labels tl ON tl.label_id = l.id WHERE l.name_key = ?`
	return trait{
		uses: uses, task: "tl.task_id", project: "l.project_id",
		checked: `(SELECT count(*) ` + uses + ` AND tl.task_id = t.id) > 0`,
		value:   textutil.NameKey(name), projects: projects,
	}
}

func (tx *tx) whoTrait(column, name string, projects []store.RowID) (trait, error) {
	who, err := tx.findWho(name, inProjects(projects...))
	return trait{
		uses: `FROM tasks u WHERE u.` + column + ` = ?`, task: "u.id", project: "u.project_id",
		checked: tx.Unindexed("t."+column) + ` = ?`, walked: "t." + column + ` = ?`,
		value: who.ID, projects: projects,
	}, err
}

func (tx *tx) traits(f TaskFilter, projects ...store.RowID) (all []trait, _ error) {
	if f.Label != "" {
		all = append(all, labelTrait(f.Label, projects...))
	}
	if f.Assignee != "" {
		t, err := tx.whoTrait("assignee_id", f.Assignee, projects)
		if err != nil {
			return nil, err
		}
		if f.onlyReady() && f.Sort == "" {
			t.checked = t.walked // each assignee's ready tasks have an index in that order
		}
		all = append(all, t)
	}
	if f.CreatedBy == "" {
		return all, nil
	}
	t, err := tx.whoTrait("created_by", f.CreatedBy, projects)
	return append(all, t), err
}

// rows is uses in the trait's projects. What is common in another must neither be counted nor read.
func (t trait) rows(w *sqldb.Where) string {
	return w.Bind(t.uses, t.value) + ` AND ` + sqldb.Among(w, t.project, t.projects)
}

// isCommon reports whether a trait is on too many tasks to read them all.
func (tx *tx) isCommon(t trait) (bool, error) {
	var w sqldb.Where
	rows := t.rows(&w)
	return tx.HasMore(rows, w.Args, store.ManyHits)
}

// keep starts a query from a trait's tasks, unless it is common: then each task that the query meets is checked.
func (t trait) keep(w *sqldb.Where, common bool) {
	if common {
		w.And(t.checked, t.value)
	} else {
		w.And(`t.id IN (SELECT ` + t.task + ` ` + t.rows(w) + `)`)
	}
}

// walk lets a query follow the trait's index, however many tasks it holds.
func (t trait) walk(w *sqldb.Where) {
	if t.walked == "" {
		t.keep(w, false)
	} else {
		w.And(t.walked, t.value)
	}
}
