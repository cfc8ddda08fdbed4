package board

import (
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/terms"
)

func (tx *tx) search(query string) (*store.Search, error) {
	if err := refusal.CheckLength("search", query, store.MaxQuery); query == "" || err != nil {
		return nil, err
	}
	named, err := tx.taskID(query)
	if err != nil {
		return nil, err
	}
	phrases := terms.Query(query)
	inTasks, inComments := tx.holding(taskTerms, phrases), tx.holding(commentTerms, phrases)
	hits := []store.RowID{named}
	for _, from := range []store.Condition{
		{`SELECT docid ` + inTasks.Text, inTasks.Args},
		{`SELECT (SELECT task_id FROM comments WHERE id = docid) ` + inComments.Text, inComments.Args},
	} {
		var w sqldb.Where
		query := w.Bind(from.Text, from.Args...)
		ids, err := tx.QueryIDs(query+` LIMIT `+strconv.Itoa(store.ManyHits), w.Args...)
		if err != nil {
			return nil, err
		}
		hits = append(hits, ids...)
		if len(ids) == store.ManyHits {
			all := `t.id IN (SELECT docid ` + inTasks.Text + ` UNION ALL SELECT task_id FROM comments WHERE id IN (SELECT docid ` + inComments.Text +
				`) UNION ALL SELECT CAST(? AS BIGINT))`
			return &store.Search{store.Condition{all, slices.Concat(inTasks.Args, inComments.Args, []any{int64(named)})}, reading(phrases, named)}, nil
		}
	}
	set := sqldb.SetOf(tx.SQL, hits)
	return &store.Search{Indexed: store.Condition{`t.id IN (SELECT s.value FROM ` + strings.Replace(set.From, "$1", "?", 1) + `)`, []any{set.Arg}}}, nil
}

// holding is the FROM and WHERE of the documents that hold every phrase. It is all the SQL that is particular to each database's
// full-text search. Terms have only letters and digits, so none is read as an operator.
func (tx *tx) holding(table termsTable, phrases []terms.Phrase) store.Condition {
	c := store.Condition{Text: `FROM ` + string(table) + ` WHERE `}
	var wanted []string
	if !tx.Postgres() {
		for _, p := range phrases {
			wanted = append(wanted, `"`+strings.Join(p.Terms, " ")+map[bool]string{true: "*"}[p.Prefix]+`"`)
		}
		return store.Condition{c.Text + string(table) + ` MATCH ?`, []any{strings.Join(wanted, " ")}}
	}
	// The index knows no order of terms, so a phrase is then looked for in their text.
	for _, p := range phrases {
		wanted = append(wanted, `'`+strings.Join(p.Terms, `' & '`)+`'`+map[bool]string{true: ":*"}[p.Prefix])
		if len(p.Terms) > 1 {
			c = store.Condition{c.Text + `strpos(terms, ?) > 0 AND `, append(c.Args, strings.Join(p.Terms, " "))}
		}
	}
	return store.Condition{c.Text + `words @@ CAST(CAST(? AS TEXT) AS TSQUERY)`, append(c.Args, strings.Join(wanted, " & "))}
}

// reading gives a search's direct condition. No term holds a wildcard of LIKE.
func reading(phrases []terms.Phrase, named store.RowID) *store.Condition {
	var patterns []any
	for _, p := range phrases {
		patterns = append(patterns, "% "+strings.Join(p.Terms, " ")+map[bool]string{false: " "}[p.Prefix]+"%")
	}
	holds := strings.Repeat(` AND ' ' || terms || ' ' LIKE ?`, len(phrases))
	return &store.Condition{
		`t.id = ? OR EXISTS (SELECT 1 FROM task_terms WHERE docid = t.id` + holds + `)
			OR EXISTS (SELECT 1 FROM comments m CROSS JOIN comment_terms WHERE m.task_id = t.id AND docid = m.id` + holds + `)`,
		slices.Concat([]any{int64(named)}, patterns, patterns),
	}
}
