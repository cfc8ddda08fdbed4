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

// Paging asks for one page of a list.
type Paging struct {
	// Limit is 25 by default, and a larger one than 100 gives 100.
	Limit int
	// Cursor is where an earlier page of the same list ended.
	Cursor string
}

// Page is one page of a list.
type Page[T any] struct {
	Items []T
	// Cursors holds, for each item, the cursor that goes on after it.
	Cursors []string
	// Next is the cursor of the next page, or "" on the last.
	Next string
}

// Listing is a list that is paged by key. The last of order is the row's id.
type Listing struct {
	From        string
	Order       []string
	NewestFirst bool
	Search      *Search // for a list of tasks
}

func PageOf[T any](tx *Tx, l Listing, w *sqldb.Where, p Paging, load func(RowID) (T, error)) (Page[T], error) {
	return PageOfAll(tx, l, w, p, func(ids []RowID) ([]T, error) { return sliceutil.Map(ids, load) })
}

// PageOfAll is pageOf for items that are loaded together.
func PageOfAll[T any](tx *Tx, l Listing, w *sqldb.Where, p Paging, load func([]RowID) ([]T, error)) (page Page[T], err error) {
	if p.Limit < 0 {
		return page, refusal.Invalid.Errorf("The limit cannot be negative.")
	}
	limit := min(cmp.Or(p.Limit, defaultPage), maxPage)
	keys, err := l.keys(tx, w, p.Cursor, limit+1)
	if len(keys) == 0 {
		return page, err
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

func (l Listing) keys(tx *Tx, w *sqldb.Where, cursor string, limit int) (keys [][]int64, err error) {
	if cursor == "" {
		return l.firstKeys(tx, w, limit)
	}
	after, err := ParseCursor(cursor, len(l.Order))
	if err != nil {
		return nil, err
	}
	// The rest of the cursor's own group comes first, then that of the next wider one. SQLite seeks by all of these conditions,
	// but only by the start of a comparison of rows. That is enough from a rank on, since few cards share one.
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

func (l Listing) firstKeys(tx *Tx, w *sqldb.Where, limit int) ([][]int64, error) {
	if l.Search != nil && l.Search.Direct != nil {
		keys, err := l.keysNearby(tx, w.Clone(), limit)
		if len(keys) == limit || err != nil {
			return keys, err
		}
		if more, err := tx.HasMore(`FROM `+l.From+w.String(), w.Args, Nearby); !more {
			return keys, err
		}
	}
	l.Search.AddTo(w)
	query := l.query(l.Order, w.String(), w.Bind("?", limit))
	return l.scan(tx, query, w.Args)
}

// keysNearby looks for a search's hits among the next tasks of the list.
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
	return `SELECT ` + textutil.Join(columns) + ` FROM ` + l.From + where + `ORDER BY ` + strings.Join(l.Order, direction+", ") + direction + ` LIMIT ` + limit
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

func CursorOf(key []int64) string {
	parts := []string{"c"}
	for _, n := range key {
		parts = append(parts, strconv.FormatInt(n, 36))
	}
	return strings.Join(parts, "_")
}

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

// Search finds the task that a query names, and those whose own text, or one comment, holds all its words. The nil search finds every task.
type Search struct {
	// Indexed is a condition on tasks t that has to collect every hit first. For a common word in a million tasks that takes seconds.
	Indexed Condition
	// Direct is the same condition, but reads the task's own terms. It is set if hits are common enough to be met by reading on.
	Direct *Condition
}

func (s *Search) AddTo(w *sqldb.Where) {
	if s != nil {
		w.And(s.Indexed.Text, s.Indexed.Args...)
	}
}

type Condition struct {
	Text string
	Args []any
}

const (
	// Nearby is how many tasks a common search reads for a page, before it turns to the index after all.
	Nearby = 3000
)
