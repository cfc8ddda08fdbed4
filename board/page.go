package board

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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

// listing is a list that is paged by key. The last of order is the row's id.
type listing struct {
	from        string
	order       []string
	newestFirst bool
	search      *search // for a list of tasks
}

func pageOf[T any](tx *tx, l listing, w *sqldb.Where, p Paging, load func(rowID) (T, error)) (Page[T], error) {
	return pageOfAll(tx, l, w, p, func(ids []rowID) ([]T, error) { return sliceutil.Map(ids, load) })
}

// pageOfAll is pageOf for items that are loaded together.
func pageOfAll[T any](tx *tx, l listing, w *sqldb.Where, p Paging, load func([]rowID) ([]T, error)) (page Page[T], err error) {
	if p.Limit < 0 {
		return page, Invalid.Errorf("The limit cannot be negative.")
	}
	limit := min(cmp.Or(p.Limit, defaultPage), maxPage)
	keys, err := l.keys(tx, w, p.Cursor, limit+1)
	if len(keys) == 0 {
		return page, err
	}
	var ids []rowID
	for _, key := range keys[:min(len(keys), limit)] {
		ids, page.Cursors = append(ids, rowID(key[len(key)-1])), append(page.Cursors, cursorOf(key))
	}
	if len(keys) > limit {
		page.Next = page.Cursors[limit-1]
	}
	page.Items, err = load(ids)
	return page, err
}

func (l listing) keys(tx *tx, w *sqldb.Where, cursor string, limit int) (keys [][]int64, err error) {
	if cursor == "" {
		return l.firstKeys(tx, w, limit)
	}
	after, err := parseCursor(cursor, len(l.order))
	if err != nil {
		return nil, err
	}
	// The rest of the cursor's own group comes first, then that of the next wider one. SQLite seeks by all of these conditions,
	// but only by the start of a comparison of rows. That is enough from a rank on, since few cards share one.
	equal, beyond := len(l.order)-1, map[bool]string{false: ">", true: "<"}[l.newestFirst]
	if i := slices.Index(l.order, "t.rank"); i >= 0 {
		equal = i
	}
	for end := len(l.order); equal >= 0 && len(keys) < limit; equal, end = equal-1, equal {
		group, rest := w.Clone(), l
		for i, column := range l.order[:equal] {
			group.And(column+" = ?", after[i])
		}
		var values []string
		for _, value := range after[equal:end] {
			values = append(values, group.Bind("?", value))
		}
		group.And("(" + textutil.Join(l.order[equal:end]) + ") " + beyond + " (" + textutil.Join(values) + ")")
		rest.order = l.order[equal:]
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

func (l listing) firstKeys(tx *tx, w *sqldb.Where, limit int) ([][]int64, error) {
	if l.search != nil && l.search.direct != nil {
		keys, err := l.keysNearby(tx, w.Clone(), limit)
		if len(keys) == limit || err != nil {
			return keys, err
		}
		if more, err := tx.hasMore(`FROM `+l.from+w.String(), w.Args, nearby); !more {
			return keys, err
		}
	}
	l.search.keep(w)
	query := l.query(l.order, w.String(), w.Bind("?", limit))
	return l.scan(tx, query, w.Args)
}

// keysNearby looks for a search's hits among the next tasks of the list.
func (l listing) keysNearby(tx *tx, w *sqldb.Where, limit int) ([][]int64, error) {
	outer, named := listing{newestFirst: l.newestFirst}, make([]string, len(l.order))
	for i, column := range l.order {
		name := "key" + strconv.Itoa(i)
		if i == len(l.order)-1 {
			name = "id"
		}
		outer.order, named[i] = append(outer.order, name), column+" AS "+name
	}
	outer.from = "(" + l.query(named, w.String(), strconv.Itoa(nearby)) + ") t"
	hit, last := w.Bind(l.search.direct.text, l.search.direct.args...), w.Bind("?", limit)
	return l.scan(tx, outer.query(outer.order, " WHERE "+hit+" ", last), w.Args)
}

func (l listing) query(columns []string, where, limit string) string {
	direction := map[bool]string{true: " DESC"}[l.newestFirst]
	return `SELECT ` + textutil.Join(columns) + ` FROM ` + l.from + where + `ORDER BY ` + strings.Join(l.order, direction+", ") + direction + ` LIMIT ` + limit
}

func (l listing) scan(tx *tx, query string, args []any) ([][]int64, error) {
	return sqldb.All(tx.Tx, func(r sqldb.Row) ([]int64, error) {
		key, dest := make([]int64, len(l.order)), make([]any, len(l.order))
		for i := range key {
			dest[i] = &key[i]
		}
		return key, r.Scan(dest...)
	}, query, args...)
}

func cursorOf(key []int64) string {
	parts := []string{"c"}
	for _, n := range key {
		parts = append(parts, strconv.FormatInt(n, 36))
	}
	return strings.Join(parts, "_")
}

func parseCursor(cursor string, size int) ([]int64, error) {
	bad := Invalid.Errorf("That cursor is not from this list. Give it back unchanged with the same filters, or leave it out.")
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
