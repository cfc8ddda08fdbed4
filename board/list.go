package board

import (
	"cmp"
	"context"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Sort is an order of tasks.
type Sort string

// The orders. Each puts first what comes first on a board: the oldest key, the leftmost column, the most urgent.
const (
	ByKey      Sort = "key"
	ByColumn   Sort = "column"
	ByPriority Sort = "priority"
	ByDue      Sort = "due"
	ByUpdate   Sort = "updated" // the least recent first
)

// sortKeys holds each order's SQL expressions. All are 64-bit integers, since a page's cursor stores them. Each order has an
// index, and its expression here must match the index's exactly.
var sortKeys = map[Sort][]string{
	ByKey:      {"t.id"},
	ByColumn:   {"c.position", "c.id", "t.rank", "t.id"},
	ByPriority: {"t.priority", "t.id"},
	ByDue:      {"CASE WHEN t.due = '' THEN 99999999 ELSE CAST(replace(t.due, '-', '') AS BIGINT) END", "t.id"},
	ByUpdate:   {"t.updated_at", "t.id"},
}

var (
	claimOrder  = []string{"t.priority", "t.rank", "t.id"}
	columnOrder = []string{"t.rank", "t.id"}
)

// ListTasks lists tasks: ready ones in the order that they would be claimed, one project's column in its own order,
// and otherwise oldest first. Archived tasks are found only by Query, Parent or Archived, and the tasks of an archived
// project only by Query, Parent or Project.
func (b *Board) ListTasks(ctx context.Context, a Actor, f TaskFilter) (Page[Card], error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Page[Card], error) {
		if err := tx.mayListBy(f); err != nil {
			return Page[Card]{}, err
		}
		find := tx.findProjects
		if f.Query != "" || f.Parent != "" {
			find = tx.findProjectsWithArchived
		}
		projects, err := find(f.Project)
		if err != nil {
			return Page[Card]{}, err
		}
		l := store.Listing{NewestFirst: f.Reversed}
		l.Search, err = tx.search(f.Query)
		if err != nil {
			return Page[Card]{}, err
		}
		l.Order, err = f.order()
		if err != nil {
			return Page[Card]{}, err
		}
		w, few, err := tx.listCondition(f, &l, projects)
		if err != nil {
			return Page[Card]{}, err
		}
		if f.Sort == ByColumn {
			// One column after another, each in the order of its index, unless it is quicker to start from the tasks.
			l.From = "columns c CROSS JOIN tasks t"
			if few || f.Archived || tx.Me.TaskID != 0 {
				l.From = "tasks t CROSS JOIN columns c"
			}
			sqldb.In(w, "c.project_id", idsOf(projects))
			w.And(`t.column_id = c.id`)
		}
		parts := cardParts{outline: f.IncludeOutlines}
		if f.IncludeResults {
			parts.resultLength = maxExcerpt
		}
		page, err := tx.cards(w, l, f.Paging, parts)
		if err != nil || f.Query == "" {
			return page, err
		}
		return page, tx.addMatches(page.Items, f.Query)
	})
}

// listCondition builds the WHERE clause of a list. few reports that some filter matches few tasks, so that the query should
// start from those and sort them. Otherwise the query scans the index of its order, which for a common label changes l.
func (tx *tx) listCondition(f TaskFilter, l *store.Listing, projects []*project) (w *sqldb.Where, few bool, err error) {
	filters, err := tx.indexedFilters(f, projects...)
	if err != nil {
		return nil, false, err
	}
	common, err := sliceutil.Map(filters, tx.isCommon)
	if err != nil {
		return nil, false, err
	}
	var columns []store.RowID
	if f.Sort != "" || len(filters) > 0 { // otherwise one index already has exactly these tasks, in order
		columns = f.shortColumns(projects)
	}
	few = f.Parent != "" || l.Search != nil && l.Search.Direct == nil || columns != nil || slices.Contains(common, false)
	inOrder := !few && slices.Equal(l.Order, sortKeys[ByKey]) // the order of each filter's own index
	var labels []store.RowID
	if inOrder && f.Label != "" && tx.Me.TaskID == 0 {
		if labels, err = tx.labelsNamed(f.Label, projects); err != nil {
			return nil, false, err
		}
	}
	w = tx.someTasksOf(idsOf(projects), few || len(labels) == 1)
	if len(labels) == 1 {
		l.From, l.Order = "task_labels walked CROSS JOIN tasks t", []string{"walked.task_id"}
		w.And(`walked.label_id = ? AND t.id = walked.task_id`, labels[0])
	}
	if columns != nil {
		sqldb.In(w, "t.column_id", columns)
	}
	for i, t := range filters {
		if inOrder {
			t.addUsingIndex(w)
		} else {
			t.addTo(w, common[i])
		}
	}
	return w, few, tx.filter(w, f, projects, few)
}

// labelsNamed returns the ids of the projects' labels that have a name.
func (tx *tx) labelsNamed(name string, projects []*project) ([]store.RowID, error) {
	var w sqldb.Where
	sqldb.In(&w, "project_id", idsOf(projects))
	w.And(`name_key = ?`, textutil.NameKey(name))
	return tx.QueryIDs(`SELECT id FROM labels`+w.String(), w.Args...)
}

// shortColumns returns the columns that the filter's column or status selects, if they hold at most manyHits tasks. Sorting
// so few is quicker than scanning an index for them. Otherwise it returns nil.
func (f TaskFilter) shortColumns(projects []*project) (ids []store.RowID) {
	if f.Archived || f.Query+f.Parent != "" { // these can find archived tasks, which are in no column
		return nil
	}
	tasks := 0
	for _, p := range projects {
		for _, c := range p.columns {
			if f.Column != "" && c == p.columnNamed(f.Column) || f.Column == "" && c.Status == f.Status {
				ids, tasks = append(ids, c.id), tasks+c.Count
			}
		}
	}
	if tasks > manyHits {
		return nil
	}
	return ids
}

func (f TaskFilter) order() ([]string, error) {
	switch {
	case f.Sort != "":
		return sortKeys[f.Sort], refusal.CheckOneOf("order", f.Sort, ByKey, ByColumn, ByPriority, ByDue, ByUpdate)
	case f.EndedLately:
		return endedOrder, nil
	case f.onlyReady():
		return claimOrder, nil
	case f.Column != "":
		return columnOrder, nil
	}
	return sortKeys[ByKey], nil
}

// cards returns one page of the tasks that match w.
func (tx *tx) cards(w *sqldb.Where, l store.Listing, p Paging, parts cardParts) (Page[Card], error) {
	l.From = cmp.Or(l.From, "tasks t")
	return store.PageOfAll(tx.Tx, l, w, p, func(ids []store.RowID) ([]Card, error) {
		tasks, err := tx.tasksByID(ids)
		if err != nil {
			return nil, err
		}
		return tx.cardsOf(tasks, parts)
	})
}
