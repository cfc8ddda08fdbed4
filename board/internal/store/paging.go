package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/textutil"
)

const (
	defaultPage = 25
	maxPage     = 100
)

// Nearby is how many tasks a search with many hits tests one by one to fill a page, before it falls back to the search index.
const Nearby = 3000

// Paging asks for one page of a list.
type Paging struct {
	// Limit is the most items on the page. The default is 25, and anything above 100 counts as 100.
	Limit int
	// Cursor is where an earlier page of the same list ended.
	Cursor string
}

// Page is one page of a list.
type Page[T any] struct {
	Items []T
	// Cursors holds, for each item, the cursor of a page that starts just after it.
	Cursors []string
	// Next is the cursor of the next page, or "" on the last.
	Next string
}

// Listing describes a list for keyset pagination: a cursor holds the sort key of the last item, and the next page starts after
// that key.
type Listing struct {
	// From is the query's FROM clause, without the keyword.
	From string
	// Order holds the integer columns of the sort key. The last must be the row's id.
	Order       []string
	NewestFirst bool
	Search      *Search // for a list of tasks
}

// Search is a text search as SQL conditions on tasks t. It finds the task that the query names by its key, and tasks whose own
// text, or one of whose comments, holds every word. A nil *Search finds every task.
type Search struct {
	// Indexed uses the search index, and has to collect every hit first. For a common word in a million tasks that takes seconds.
	Indexed Condition
	// Direct finds the same tasks by testing each one's own words. It is set only if there are so many hits that testing tasks in
	// the list's order is likely to fill a page sooner.
	Direct *Condition
}

// Condition is a piece of a WHERE clause, with a ? in Text for each of Args.
type Condition struct {
	Text string
	Args []any
}

// AddTo adds the indexed condition to w. It does nothing for a nil search.
func (s *Search) AddTo(w *sqldb.Where) {
	if s != nil {
		w.And(s.Indexed.Text, s.Indexed.Args...)
	}
}

// AddToShortList is [Search.AddTo] for a w that keeps a few thousand tasks at most, which are quicker to test than many hits are
// to collect.
func (s *Search) AddToShortList(w *sqldb.Where) {
	if s != nil && s.Direct != nil {
		w.And("("+s.Direct.Text+")", s.Direct.Args...)
	} else {
		s.AddTo(w)
	}
}

// PageOf returns one page of the rows of l that match w. It calls load with each row's id.
func PageOf[T any](tx *Tx, l Listing, w *sqldb.Where, p Paging, load func(RowID) (T, error)) (Page[T], error) {
	return PageOfAll(tx, l, w, p, func(ids []RowID) ([]T, error) { return sliceutil.Map(ids, load) })
}

// PageOfAll is [PageOf] with one call of load for all the ids of the page.
func PageOfAll[T any](tx *Tx, l Listing, w *sqldb.Where, p Paging, load func([]RowID) ([]T, error)) (page Page[T], err error) {
	if p.Limit < 0 {
		return page, refusal.Invalid.Errorf("The limit cannot be negative.")
	}
	limit := min(cmp.Or(p.Limit, defaultPage), maxPage)
	keys, err := l.keys(tx, w, p.Cursor, limit+1)
	if err != nil {
		return page, err
	}
	if len(keys) == 0 {
		return page, nil
	}
	var ids []RowID
	for _, key := range keys[:min(len(keys), limit)] {
		ids, page.Cursors = append(ids, RowID(key[len(key)-1])), append(page.Cursors, CursorOf(key))
	}
	if len(keys) > limit {
		page.Next = page.Cursors[limit-1]
	}
	page.Items, err = load(ids)
	return page, err
}

// CountUpTo counts the rows of l that match w, and stops at limit.
func (l Listing) CountUpTo(tx *Tx, w *sqldb.Where, limit int) (int, error) {
	keys, err := l.firstKeys(tx, w, limit)
	return len(keys), err
}

// keys returns the sort keys of up to limit rows after the cursor.
func (l Listing) keys(tx *Tx, w *sqldb.Where, cursor string, limit int) (keys [][]int64, err error) {
	if cursor == "" {
		return l.firstKeys(tx, w, limit)
	}
	after, err := ParseCursor(cursor, len(l.Order))
	if err != nil {
		return nil, err
	}
	// SQLite uses an index for only the start of a row comparison such as (a, b, id) > (1, 2, 3). So the rows after the cursor
	// are read in steps, until there are enough: a = 1 AND b = 2 AND id > 3, then a = 1 AND b > 2, then a > 1.
	// The columns from t.rank on are compared in one step, since few cards share a rank.
	equal, beyond := len(l.Order)-1, map[bool]string{false: ">", true: "<"}[l.NewestFirst]
	if i := slices.Index(l.Order, "t.rank"); i >= 0 {
		equal = i
	}
	for end := len(l.Order); equal >= 0 && len(keys) < limit; equal, end = equal-1, equal {
		group, rest := w.Clone(), l
		for i, column := range l.Order[:equal] {
			group.And(column+" = ?", after[i])
		}
		var values []string
		for _, value := range after[equal:end] {
			values = append(values, group.Bind("?", value))
		}
		group.And("(" + textutil.Join(l.Order[equal:end]) + ") " + beyond + " (" + textutil.Join(values) + ")")
		rest.Order = l.Order[equal:]
		more, err := rest.firstKeys(tx, group, limit-len(keys))
		if err != nil {
			return nil, err
		}
		for _, key := range more {
			keys = append(keys, slices.Concat(after[:equal], key))
		}
	}
	return keys, nil
}

// firstKeys returns the sort keys of the first limit rows that match w and the search.
func (l Listing) firstKeys(tx *Tx, w *sqldb.Where, limit int) ([][]int64, error) {
	if l.Search != nil && l.Search.Direct != nil {
		keys, err := l.keysNearby(tx, w.Clone(), limit)
		if err != nil {
			return nil, err
		}
		if len(keys) == limit {
			return keys, nil
		}
		more, err := tx.HasMore(`FROM `+l.From+w.String(), w.Args, Nearby)
		if err != nil {
			return nil, err
		}
		if !more { // every task was tested, so the index has no further hits
			return keys, nil
		}
	}
	l.Search.AddTo(w)
	query := l.query(l.Order, w.String(), w.Bind("?", limit))
	return l.scan(tx, query, w.Args)
}

// keysNearby looks for a search's hits among the first [Nearby] tasks that match w, without the search index.
func (l Listing) keysNearby(tx *Tx, w *sqldb.Where, limit int) ([][]int64, error) {
	outer, named := Listing{NewestFirst: l.NewestFirst}, make([]string, len(l.Order))
	for i, column := range l.Order {
		name := "key" + strconv.Itoa(i)
		if i == len(l.Order)-1 {
			name = "id"
		}
		outer.Order, named[i] = append(outer.Order, name), column+" AS "+name
	}
	outer.From = "(" + l.query(named, w.String(), strconv.Itoa(Nearby)) + ") t"
	hit, last := w.Bind(l.Search.Direct.Text, l.Search.Direct.Args...), w.Bind("?", limit)
	return l.scan(tx, outer.query(outer.Order, " WHERE "+hit+" ", last), w.Args)
}

func (l Listing) query(columns []string, where, limit string) string {
	direction := map[bool]string{true: " DESC"}[l.NewestFirst]
	return `SELECT ` + textutil.Join(columns) + ` FROM ` + l.From + where +
		`ORDER BY ` + strings.Join(l.Order, direction+", ") + direction + ` LIMIT ` + limit
}

func (l Listing) scan(tx *Tx, query string, args []any) ([][]int64, error) {
	return sqldb.All(tx.SQL, func(r sqldb.Row) ([]int64, error) {
		key, dest := make([]int64, len(l.Order)), make([]any, len(l.Order))
		for i := range key {
			dest[i] = &key[i]
		}
		return key, r.Scan(dest...)
	}, query, args...)
}

// CursorOf encodes a sort key as a cursor, in base 36: {1, 71} becomes "c_1_1z".
func CursorOf(key []int64) string {
	parts := []string{"c"}
	for _, n := range key {
		parts = append(parts, strconv.FormatInt(n, 36))
	}
	return strings.Join(parts, "_")
}

// ParseCursor decodes a cursor from [CursorOf]. It refuses one whose key does not have size numbers.
func ParseCursor(cursor string, size int) ([]int64, error) {
	bad := refusal.Invalid.Errorf("That cursor is not from this list. Give it back unchanged with the same filters, or leave it out.")
	parts := strings.SplitN(cursor, "_", size+2)
	if len(parts) != size+1 || parts[0] != "c" {
		return nil, bad
	}
	return sliceutil.Map(parts[1:], func(part string) (int64, error) {
		n, err := strconv.ParseInt(part, 36, 64)
		if err != nil {
			return 0, bad
		}
		return n, nil
	})
}
