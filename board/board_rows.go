package board

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"docket/board/colour"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// What a grouped board shows at once. Every live update reads it all.
const (
	maxRows      = 12 // and the row for none
	maxCellCards = 10
	// maxRowCards is for all the rows together. Cells get fewer cards to stay within it, but never none.
	maxRowCards = 300
)

// RowDepth is how many of a column's first cards a grouped board sorts into rows, unless its filter has few matches.
const RowDepth = 3000

// Grouping is what a board's rows stand for.
type Grouping string

// The groupings. A task with several labels is in the row of each.
const (
	ByAssignee Grouping = "assignee"
	ByLabel    Grouping = "label"
	ByParent   Grouping = "parent"
)

func (g Grouping) check() error {
	return refusal.CheckOneOf("grouping", g, ByAssignee, ByLabel, ByParent)
}

// source returns the FROM that gives each task t its rows, and the column that holds a row's id, or NULL for none.
func (g Grouping) source() (from, id string) {
	if g == ByLabel {
		return `tasks t LEFT JOIN task_labels grouped ON grouped.task_id = t.id`, `grouped.label_id`
	}
	return `tasks t`, `t.` + string(g) + `_id`
}

// RowID names a row of a grouped board, within its project and grouping.
type RowID string

// NoneRow is the row of the tasks that have no assignee, no label or no parent.
const NoneRow RowID = "none"

func rowIDOf(id store.RowID) RowID {
	if id == 0 {
		return NoneRow
	}
	return RowID(strconv.FormatInt(int64(id), 10))
}

// RowFilter keeps the tasks of one row of a grouped board.
type RowFilter struct {
	By Grouping
	ID RowID
}

// stored returns the id of the row's assignee, label or parent, or zero for [NoneRow].
func (f RowFilter) stored() (store.RowID, error) {
	if err := f.By.check(); err != nil || f.ID == NoneRow {
		return 0, err
	}
	id, err := strconv.ParseInt(string(f.ID), 10, 64)
	if err != nil || id <= 0 {
		return 0, Invalid.Errorf("%s is not a row of the board.", textutil.Quote(string(f.ID)))
	}
	return store.RowID(id), nil
}

func (f RowFilter) addTo(w *sqldb.Where) error {
	if f == (RowFilter{}) {
		return nil
	}
	id, err := f.stored()
	_, column := f.By.source()
	switch {
	case err != nil:
		return err
	case f.By == ByLabel && id == 0:
		w.And(`NOT EXISTS (SELECT 1 FROM task_labels tl WHERE tl.task_id = t.id)`)
	case f.By == ByLabel:
		w.And(`(SELECT count(*) FROM task_labels tl WHERE tl.task_id = t.id AND tl.label_id = ?) > 0`, id)
	case id == 0:
		w.And(column + ` IS NULL`)
	default:
		w.And(column+` = ?`, id)
	}
	return nil
}

// RowHeading says what a row stands for.
type RowHeading struct {
	ID RowID
	// Name is the assignee's or the label's name, or the parent's title. It is empty for [NoneRow].
	Name     string
	Assignee *Who
	// Parent is the parent's key.
	Parent string
	// Colour is the label's, if one was chosen.
	Colour colour.Name

	stored store.RowID
	order  string // rows are sorted by it, and it is the cursor of the rows after this one
}

// Row is one row of a grouped board. Its Counts and Cards have an item for each column.
type Row struct {
	RowHeading
	// Counts leaves out the tasks that are in [Lanes.Old].
	Counts []int
	// Cards holds the first of each cell's. [TaskFilter.Row] finds them all.
	Cards [][]Card
}

// Rows says how to group a board, and which of its cards are wanted.
type Rows struct {
	By Grouping
	// After is an earlier board's Next.
	After string
	// Folded holds the rows, and FoldsColumn is true of the columns, that need only their counts.
	Folded      []RowID
	FoldsColumn func(index int, c Column) bool
}

// GroupedLanes is a board in rows. Its Lanes has counts and no cards.
type GroupedLanes struct {
	Lanes
	// Rows holds some of the rows that have tasks: by name, or the oldest parent first. [NoneRow] ends every page, if it has any.
	Rows []Row
	// Later is the number of rows after these, and Next their cursor.
	Later int
	Next  string
	// Deeper is set for a column that has cards beyond [RowDepth], which are in no row's Counts or Cards.
	Deeper []bool
}

// GroupedLanes is [Board.FilteredLanes] in rows. Every subtask has a card, since it has its own assignee and labels. It runs
// a few queries for each column, however many rows there are. Only people can.
func (b *Board) GroupedLanes(ctx context.Context, a Actor, f TaskFilter, rows Rows) (GroupedLanes, error) {
	f.TopLevel = false
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (g GroupedLanes, _ error) {
		q, err := tx.newLaneQuery(f)
		if err != nil {
			return g, err
		}
		if err := cmp.Or(tx.Me.MustBePerson("group a board"), rows.By.check()); err != nil {
			return g, err
		}
		if g.Lanes, err = q.counts(); err != nil {
			return g, err
		}
		for i := range q.project.columns {
			g.Deeper = append(g.Deeper, !q.few && g.Matches[i] > 0 && g.Project.Columns[i].Count-g.Old[i] > RowDepth)
		}
		counts, err := q.countCells(g.Lanes, rows.By)
		if err != nil {
			return g, err
		}
		headings, err := tx.rowHeadings(q.project, rows.By, slices.Collect(maps.Keys(counts)))
		if err != nil {
			return g, err
		}
		headings = slices.DeleteFunc(headings, func(h RowHeading) bool { return h.order <= rows.After })
		if len(headings) > maxRows {
			headings, g.Later, g.Next = headings[:maxRows], len(headings)-maxRows, headings[maxRows-1].order
		}
		if counts[0] != nil {
			headings = append(headings, RowHeading{ID: NoneRow})
		}
		for _, h := range headings {
			if err := tx.fillAssignee(rows.By, &h); err != nil {
				return g, err
			}
			g.Rows = append(g.Rows, Row{h, counts[h.stored], make([][]Card, len(q.project.columns))})
		}
		return g, q.fillCells(g.Rows, rows, cardParts{outline: f.IncludeOutlines})
	})
}

// cardsInRows is the condition for those of a column's cards that are sorted into rows.
func (q laneQuery) cardsInRows(c *column) *sqldb.Where {
	var w *sqldb.Where
	if q.few || c.Count <= RowDepth {
		w = q.cardsIn(c)
	} else {
		w = q.kept.Clone()
		first := w.Bind(`SELECT t.id FROM tasks t WHERE NOT t.archived AND t.column_id = ?`, c.id)
		if q.folds(c) {
			first += ` AND ` + q.tx.endedLately(w)
		}
		w.And(`t.id IN (` + first + ` ORDER BY ` + textutil.Join(q.orderIn(c)) + ` LIMIT ` + strconv.Itoa(RowDepth) + `)`)
	}
	q.found.AddToShortList(w)
	return w
}

// countCells counts the cards of each row, by column. The key zero is the row for none.
func (q laneQuery) countCells(l Lanes, by Grouping) (map[store.RowID][]int, error) {
	counts := map[store.RowID][]int{}
	from, row := by.source()
	for i, c := range q.project.columns {
		if l.Matches[i] == l.Old[i] {
			continue
		}
		w := q.cardsInRows(c)
		err := q.tx.Rows(func(r sqldb.Row) error {
			var id store.RowID
			var n int
			err := r.Scan(&id, &n)
			if counts[id] == nil {
				counts[id] = make([]int, len(l.Matches))
			}
			counts[id][i] = n
			return err
		}, `SELECT COALESCE(`+row+`, 0), count(*) FROM `+from+w.String()+`GROUP BY 1`, w.Args...)
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// rowHeadings names and sorts rows. It leaves out an id that stands for nothing in the project, such as zero.
func (tx *tx) rowHeadings(p *project, by Grouping, ids []store.RowID) ([]RowHeading, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	s := sqldb.SetOf(tx.SQL, ids)
	query := map[Grouping]string{
		ByAssignee: `SELECT a.id, a.name, 0, '' FROM ` + s.From + ` CROSS JOIN actors a WHERE a.id = s.value
			AND EXISTS (SELECT 1 FROM tasks t WHERE t.assignee_id = a.id AND t.project_id = $2)`,
		ByLabel:  `SELECT l.id, l.name, 0, l.colour FROM ` + s.From + ` CROSS JOIN labels l WHERE l.id = s.value AND ` + tx.Unindexed("l.project_id") + ` = $2`,
		ByParent: `SELECT t.id, t.title, t.number, '' FROM ` + s.From + ` CROSS JOIN tasks t WHERE t.id = s.value AND ` + tx.Unindexed("t.project_id") + ` = $2`,
	}[by]
	headings, err := sqldb.All(tx.SQL, func(r sqldb.Row) (h RowHeading, _ error) {
		var number int64
		err := r.Scan(&h.stored, &h.Name, &number, &h.Colour)
		h.ID = rowIDOf(h.stored)
		h.order = textutil.NameKey(h.Name) + " " + string(h.ID)
		if by == ByParent {
			h.Parent, h.order = store.TaskKey(p.Key, number), fmt.Sprintf("%015d", number)
		}
		return h, err
	}, query, s.Arg, p.ID)
	slices.SortFunc(headings, func(a, b RowHeading) int { return cmp.Compare(a.order, b.order) })
	return headings, err
}

func (tx *tx) fillAssignee(by Grouping, h *RowHeading) (err error) {
	if by == ByAssignee {
		h.Assignee, err = tx.Who(h.stored)
	}
	return err
}

// rowHeading describes the row that a filter keeps, if it keeps one.
func (tx *tx) rowHeading(p *project, f RowFilter) (RowHeading, error) {
	if f.ID == "" || f.ID == NoneRow {
		return RowHeading{ID: f.ID}, nil
	}
	id, err := f.stored()
	if err != nil {
		return RowHeading{}, err
	}
	if err := tx.Me.MustBePerson("group a board"); err != nil {
		return RowHeading{}, err
	}
	found, err := tx.rowHeadings(p, f.By, []store.RowID{id})
	if err != nil {
		return RowHeading{}, err
	}
	if len(found) == 0 {
		return RowHeading{}, NotFound.Errorf("That row of the board is gone.")
	}
	err = tx.fillAssignee(f.By, &found[0])
	return found[0], err
}

// fillCells gives each cell that is not folded its first cards.
func (q laneQuery) fillCells(rows []Row, asked Rows, parts cardParts) error {
	type cell struct {
		row    store.RowID
		column int
	}
	wanted := make([][]int64, len(q.project.columns)) // for each column, the rows whose cards are wanted
	var sizes []int
	for i, c := range q.project.columns {
		for _, r := range rows {
			if r.Counts[i] > 0 && !slices.Contains(asked.Folded, r.ID) && (asked.FoldsColumn == nil || !asked.FoldsColumn(i, c.Column)) {
				wanted[i], sizes = append(wanted[i], int64(r.stored)), append(sizes, r.Counts[i])
			}
		}
	}
	depth, tasks := cellDepth(sizes), map[cell][]store.RowID{}
	from, row := asked.By.source()
	row = `COALESCE(` + row + `, 0)`
	for i, c := range q.project.columns {
		if wanted[i] == nil {
			continue
		}
		w := q.cardsInRows(c)
		sqldb.In(w, row, wanted[i])
		query := `SELECT s.grouped, s.id FROM (SELECT ` + row + ` AS grouped, t.id,
			row_number() OVER (PARTITION BY ` + row + ` ORDER BY ` + textutil.Join(q.orderIn(c)) + `) AS place
			FROM ` + from + w.String() + `) s WHERE s.place <= ` + w.Bind("?", depth) + ` ORDER BY s.place`
		err := q.tx.Rows(func(r sqldb.Row) error {
			at := cell{column: i}
			var id store.RowID
			err := r.Scan(&at.row, &id)
			tasks[at] = append(tasks[at], id)
			return err
		}, query, w.Args...)
		if err != nil {
			return err
		}
	}
	ids := sliceutil.Unique(slices.Concat(slices.Collect(maps.Values(tasks))...))
	loaded, err := q.tx.tasksByID(ids)
	if err != nil {
		return err
	}
	cards, err := q.tx.cardsOf(loaded, parts)
	if err != nil {
		return err
	}
	for _, r := range rows {
		for i := range r.Cards {
			for _, id := range tasks[cell{r.stored, i}] {
				r.Cards[i] = append(r.Cards[i], cards[slices.Index(ids, id)])
			}
		}
	}
	return nil
}

// cellDepth returns how many cards each cell may show, given how many each has.
func cellDepth(sizes []int) int {
	for depth := maxCellCards; depth > 1; depth-- {
		cards := 0
		for _, n := range sizes {
			cards += min(n, depth)
		}
		if cards <= maxRowCards {
			return depth
		}
	}
	return 1
}
