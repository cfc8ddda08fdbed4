package board

import (
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// TaskFilter says which tasks to list. Zero fields keep every task.
type TaskFilter struct {
	Project  string
	Status   Status
	Column   string
	Priority Priority
	Due      DueFilter
	Ready    *bool
	Blocked  bool
	// Archived keeps only archived tasks.
	Archived bool
	// Assignee and CreatedBy are a name, an email address, "me" or "owner".
	Assignee   string
	Unassigned bool
	CreatedBy  string
	Label      string
	Parent     string
	// Query is a task's key, or words that its title, description and labels, or one of its comments, all hold.
	Query          string
	IncludeResults bool
	// Sort replaces the list's usual order, and Reversed turns that round.
	Sort     Sort
	Reversed bool
	Paging
}

// DueFilter keeps tasks by their due date. Days are UTC's.
type DueFilter string

// The filters by due date. The first two keep only open tasks.
const (
	Overdue   DueFilter = "overdue"
	DueInWeek DueFilter = "week" // today or in the next seven days
	NotDue    DueFilter = "none"
)

func (f TaskFilter) onlyReady() bool { return f.Ready != nil && *f.Ready }

// filter leaves out the query and the traits, which decide where the SQL starts from. few says that it has a short way to start.
func (tx *tx) filter(w *sqldb.Where, f TaskFilter, projects []*project, few bool) error {
	if f.Archived {
		w.And(`t.archived`)
	} else if f.Query == "" && f.Parent == "" {
		w.And(`NOT t.archived`)
	}
	if f.Priority != "" {
		w.And(`t.priority = ?`, f.Priority.order())
	}
	if f.Blocked {
		w.And(`t.blocked`)
	}
	if f.Unassigned {
		w.And(`t.assignee_id IS NULL`)
	}
	if f.Status != "" {
		if err := refusal.CheckOneOf("status", f.Status, statuses...); err != nil {
			return err
		}
		w.And(`t.status = ?`, f.Status)
	}
	if f.onlyReady() {
		w.And(`t.ready`)
	} else if f.Ready != nil {
		w.And(`NOT t.ready`)
	}
	if f.Parent != "" {
		parent, err := tx.findTask(f.Parent)
		if err != nil {
			return err
		}
		w.And(`t.parent_id = ?`, parent.id)
	}
	if err := f.Priority.check(); err != nil {
		return err
	}
	if err := tx.byDue(w, f.Due); err != nil {
		return err
	}
	return tx.inColumn(w, f.Column, projects, few)
}

func (tx *tx) inColumn(w *sqldb.Where, name string, projects []*project, few bool) error {
	if name == "" || len(projects) == 0 {
		return nil
	}
	var ids []store.RowID
	for _, p := range projects {
		if c := p.columnNamed(name); c != nil {
			ids = append(ids, c.id)
		}
	}
	if len(ids) == 0 {
		return projects[0].noSuchColumn(name)
	}
	column := "t.column_id"
	if few {
		column = tx.Unindexed(column)
	}
	sqldb.In(w, column, ids)
	return nil
}

func (tx *tx) byDue(w *sqldb.Where, due DueFilter) error {
	today := tx.Now.Time()
	switch due {
	case "":
	case Overdue:
		w.And(`t.due <> '' AND t.due < ? AND t.status`+isOpen, today.Format(time.DateOnly))
	case DueInWeek:
		w.And(`t.due BETWEEN ? AND ? AND t.status`+isOpen, today.Format(time.DateOnly), today.AddDate(0, 0, 7).Format(time.DateOnly))
	default:
		w.And(`t.due = ''`)
		return refusal.CheckOneOf("filter by due date", due, Overdue, DueInWeek, NotDue)
	}
	return nil
}
