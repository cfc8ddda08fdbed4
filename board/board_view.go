package board

import (
	"context"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Lanes is a snapshot of a project's board: its columns with their cards.
type Lanes struct {
	Project Project
	// Cards holds the first page of each of the project's columns. [Board.ListTasks] goes on from there.
	Cards []Page[Card]
	// Matches holds the number of each column's tasks that the filter keeps.
	Matches []int
	// Nested holds the number of each column's tasks that are left out, since they are inside their parents' cards.
	Nested []int
	// Loads holds the number of each column's tasks that count against its limit. It is zero for a task's token.
	Loads []int
}

// ShowsSubtasks reports whether a subtask in the column always has a card of its own, since a person should look at it.
func (c Column) ShowsSubtasks() bool { return c.Status == InputRequired || c.Status == Failed }

// Lanes returns a board with up to perColumn cards in each column. Ended tasks come latest first.
func (b *Board) Lanes(ctx context.Context, a Actor, project string, perColumn int) (Lanes, error) {
	return b.FilteredLanes(ctx, a, TaskFilter{Project: project, Paging: Paging{Limit: perColumn}})
}

// FilteredLanes is [Board.Lanes] for the tasks that f keeps, with f's Limit for each column. f's TopLevel applies
// only if f has no other condition, so that a subtask which matches one is shown, and never where [Column.ShowsSubtasks].
func (b *Board) FilteredLanes(ctx context.Context, a Actor, f TaskFilter) (Lanes, error) {
	topLevel := f.TopLevel
	f.TopLevel = false
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (l Lanes, err error) {
		p, err := tx.findProject(f.Project)
		if err != nil {
			return l, err
		}
		l.Project, err = tx.showProject(p)
		if err != nil {
			return l, err
		}
		kept := tx.tasksOf(p.ID)
		kept.And(`NOT t.archived`)
		if err := tx.filter(kept, f, []*project{p}, false); err != nil {
			return l, err
		}
		indexed, err := tx.indexedFilters(f, p)
		if err != nil {
			return l, err
		}
		for _, filter := range indexed {
			filter.addUsingIndex(kept)
		}
		found, err := tx.search(f.Query)
		if err != nil {
			return l, err
		}
		nests := func(c *column) bool { return topLevel && f.KeepsAll() && tx.Me.TaskID == 0 && !c.ShowsSubtasks() }
		l.Nested, l.Loads = make([]int, len(p.columns)), make([]int, len(p.columns))
		for i, c := range p.columns {
			if nests(c) {
				l.Nested[i] = c.subtasks
			}
			if tx.Me.TaskID == 0 {
				l.Loads[i] = c.load()
			}
			l.Matches = append(l.Matches, l.Project.Columns[i].Count-l.Nested[i])
		}
		if !f.KeepsAll() {
			l.Matches, err = tx.countByColumn(p, kept.Clone(), found)
			if err != nil {
				return l, err
			}
		}
		l.Cards = make([]Page[Card], len(p.columns))
		for i, c := range p.columns {
			if l.Matches[i] == 0 {
				continue
			}
			w := kept.Clone()
			w.And(`t.column_id = ?`, c.id)
			if nests(c) {
				w.And(`t.parent_id IS NULL`)
			}
			l.Cards[i], err = tx.cards(w, store.Listing{Order: columnOrder, Search: found}, Paging{Limit: f.Limit}, cardParts{outline: f.IncludeOutlines})
			if err != nil {
				return l, err
			}
		}
		return l, nil
	})
}

// countByColumn counts the tasks that match a condition and a search, in the order of the project's columns.
func (tx *tx) countByColumn(p *project, w *sqldb.Where, s *store.Search) ([]int, error) {
	s.AddTo(w)
	counts := make([]int, len(p.columns))
	_, err := sqldb.All(tx.SQL, func(r sqldb.Row) (id store.RowID, err error) {
		var n int
		if err := r.Scan(&id, &n); err != nil {
			return id, err
		}
		counts[slices.Index(p.columns, p.columnByID(id))] = n
		return id, nil
	}, `SELECT t.column_id, count(*) FROM tasks t`+w.String()+`GROUP BY t.column_id`, w.Args...)
	return counts, err
}
