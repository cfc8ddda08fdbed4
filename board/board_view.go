package board

import (
	"context"
	"slices"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// FoldDays is for how many days an ended task keeps its card on a board that asks for [TaskFilter.EndedLately].
const FoldDays = 14

// maxCounted is where the count of a long column's matches stops.
const maxCounted = 100

// endedOrder puts the latest to end first. Its first expression must match the index's exactly.
var endedOrder = []string{"(-t.ended_at)", "t.rank", "t.id"}

// Lanes is a snapshot of a project's board: its columns with their cards.
type Lanes struct {
	Project Project
	// Cards holds the first page of each of the project's columns. [Board.ListTasks] goes on from there.
	Cards []Page[Card]
	// Matches holds the number of each column's tasks that the filter keeps.
	Matches []int
	// More is set for a column that has more matches than were counted.
	More []bool
	// Old holds how many of each column's Matches have no card, since they ended more than [FoldDays] ago.
	Old []int
	// Nested holds the number of each column's tasks that are left out, since they are inside their parents' cards.
	Nested []int
	// Loads holds the number of each column's tasks that count against its limit. It is zero for a task's token.
	Loads []int
	// Row describes the filter's Row, if it has one.
	Row RowHeading
}

// ShowsSubtasks reports whether a subtask in the column always has a card of its own, since a person should look at it.
func (c Column) ShowsSubtasks() bool { return c.Status == InputRequired || c.Status == Failed }

// Lanes returns a board with up to perColumn cards in each column. Ended tasks come latest first.
func (b *Board) Lanes(ctx context.Context, a Actor, project string, perColumn int) (Lanes, error) {
	return b.FilteredLanes(ctx, a, TaskFilter{Project: project, Paging: Paging{Limit: perColumn}})
}

// FilteredLanes is [Board.Lanes] for the tasks that f keeps, with f's Limit for each column. f's TopLevel and EndedLately apply
// only if f has no other condition, so that whatever matches one is shown. TopLevel never applies where [Column.ShowsSubtasks],
// and EndedLately only to the columns of ended tasks.
func (b *Board) FilteredLanes(ctx context.Context, a Actor, f TaskFilter) (Lanes, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Lanes, error) {
		q, err := tx.newLaneQuery(f)
		if err != nil {
			return Lanes{}, err
		}
		l, err := q.counts()
		if err != nil {
			return l, err
		}
		for i, c := range q.project.columns {
			if l.Matches[i] == l.Old[i] {
				continue
			}
			listing := store.Listing{Order: q.orderIn(c), Search: q.found}
			l.Cards[i], err = tx.cards(q.cardsIn(c), listing, Paging{Limit: f.Limit}, cardParts{outline: f.IncludeOutlines})
			if err != nil {
				return l, err
			}
		}
		l.Row, err = tx.rowHeading(q.project, f.Row)
		return l, err
	})
}

// laneQuery says which of a project's tasks have cards on its board.
type laneQuery struct {
	tx      *tx
	project *project
	kept    *sqldb.Where // the filter's conditions, but for its search
	found   *store.Search
	// few is set if the filter has so few matches that queries should start from them, and not walk a column.
	few bool
	// onlyOpen is set if no ended task can match.
	onlyOpen bool
	// keepsAll is set if the filter has no conditions. Only then can topLevel and endedLately be.
	keepsAll, topLevel, endedLately bool
}

func (tx *tx) newLaneQuery(f TaskFilter) (q laneQuery, err error) {
	q.tx, q.topLevel, q.endedLately = tx, f.TopLevel, f.EndedLately
	f.TopLevel, f.EndedLately = false, false
	q.keepsAll = f.KeepsAll()
	q.topLevel, q.endedLately = q.topLevel && q.keepsAll && tx.Me.TaskID == 0, q.endedLately && q.keepsAll
	q.project, err = tx.findProject(f.Project)
	if err != nil {
		return q, err
	}
	indexed, err := tx.indexedFilters(f, q.project)
	if err != nil {
		return q, err
	}
	common, err := sliceutil.Map(indexed, tx.isCommon)
	if err != nil {
		return q, err
	}
	q.found, err = tx.search(f.Query)
	if err != nil {
		return q, err
	}
	q.few = !q.keepsAll && (tx.Me.TaskID != 0 || f.Parent != "" || q.found != nil && q.found.Direct == nil || slices.Contains(common, false))
	q.onlyOpen = f.Due == Overdue || f.Due == DueInWeek
	// A board is read a column at a time. SQLite would walk the whole project for each.
	q.kept = tx.someTasksOf([]store.RowID{q.project.ID}, true)
	q.kept.And(`NOT t.archived`)
	for i, filter := range indexed {
		filter.addTo(q.kept, common[i])
	}
	return q, tx.filter(q.kept, f, []*project{q.project}, q.few)
}

func (q laneQuery) nests(c *column) bool { return q.topLevel && !c.ShowsSubtasks() }
func (q laneQuery) folds(c *column) bool { return q.endedLately && c.Status.Ended() }

// cardsIn is the condition for a column's cards, but for the search.
func (q laneQuery) cardsIn(c *column) *sqldb.Where {
	w, column := q.kept.Clone(), "t.column_id"
	if q.few {
		column = q.tx.Unindexed(column)
	}
	w.And(column+` = ?`, c.id)
	if q.nests(c) {
		w.And(`t.parent_id IS NULL`)
	}
	if q.folds(c) {
		q.tx.keepEndedLately(w)
	}
	return w
}

func (q laneQuery) orderIn(c *column) []string {
	if q.folds(c) {
		return endedOrder
	}
	return columnOrder
}

func (tx *tx) keepEndedLately(w *sqldb.Where) { w.And(tx.endedLately(w)) }

func (tx *tx) endedLately(w *sqldb.Where) string {
	return w.Bind(`t.ended_at IS NOT NULL AND `+endedOrder[0]+` <= ?`, -int64(tx.Now.Add(-FoldDays*24*time.Hour)))
}

// counts returns the board without its cards.
func (q laneQuery) counts() (l Lanes, err error) {
	tx, p := q.tx, q.project
	l.Project, err = tx.showProject(p)
	if err != nil {
		return l, err
	}
	n := len(p.columns)
	l.Cards, l.Matches, l.Old, l.Nested, l.Loads = make([]Page[Card], n), make([]int, n), make([]int, n), make([]int, n), make([]int, n)
	l.More = make([]bool, n)
	for i, c := range p.columns {
		if q.nests(c) {
			l.Nested[i] = c.subtasks
		}
		if tx.Me.TaskID == 0 {
			l.Loads[i] = c.load()
		}
		l.Matches[i] = l.Project.Columns[i].Count - l.Nested[i]
		if q.folds(c) && l.Matches[i] > 0 {
			// The recent tasks are counted, and not the old, which only ever grow.
			w := q.cardsIn(c)
			recent, err := tx.Count(`SELECT count(*) FROM tasks t`+w.String(), w.Args...)
			if err != nil {
				return l, err
			}
			l.Old[i] = l.Matches[i] - recent
		}
	}
	switch {
	case q.few:
		l.Matches, err = tx.countByColumn(p, q.kept.Clone(), q.found)
	case !q.keepsAll:
		err = q.countCommon(&l)
	}
	return l, err
}

// countCommon counts the matches of a filter that has many. In a column of over manyHits tasks it stops at maxCounted.
func (q laneQuery) countCommon(l *Lanes) error {
	for i, c := range q.project.columns {
		l.Matches[i] = 0
		if c.Count == 0 || q.onlyOpen && c.Status.Ended() {
			continue
		}
		most := c.Count
		if most > manyHits {
			most = maxCounted
		}
		n, err := store.Listing{From: "tasks t", Order: columnOrder, Search: q.found}.CountUpTo(q.tx.Tx, q.cardsIn(c), most+1)
		if err != nil {
			return err
		}
		l.Matches[i], l.More[i] = min(n, most), n > most
	}
	return nil
}

// countByColumn counts the tasks that match a condition and a search, in the order of the project's columns.
func (tx *tx) countByColumn(p *project, w *sqldb.Where, s *store.Search) ([]int, error) {
	s.AddToShortList(w)
	counts := make([]int, len(p.columns))
	_, err := sqldb.All(tx.SQL, func(r sqldb.Row) (id store.RowID, err error) {
		var n int
		if err := r.Scan(&id, &n); err != nil {
			return id, err
		}
		counts[slices.Index(p.columns, p.columnByID(id))] = n
		return id, nil
	}, `SELECT `+tx.Unindexed("t.column_id")+`, count(*) FROM tasks t`+w.String()+`GROUP BY 1`, w.Args...)
	return counts, err
}
