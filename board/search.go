package board

import (
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/terms"
)

const (
	maxQuery = 200 // characters
	// manyHits is the most rows that are read from an index before a word or a label counts as common.
	manyHits = 2000
	// nearby is how many tasks a common search reads for a page, before it turns to the index after all.
	nearby = 3000
)

// search finds the task that a query names, and those whose own text, or one comment, holds all its words. The nil search finds every task.
type search struct {
	// indexed is a condition on tasks t that has to collect every hit first. For a common word in a million tasks that takes seconds.
	indexed condition
	// direct is the same condition, but reads the task's own terms. It is set if hits are common enough to be met by reading on.
	direct *condition
}

type condition struct {
	text string
	args []any
}

func (s *search) keep(w *sqldb.Where) {
	if s != nil {
		w.And(s.indexed.text, s.indexed.args...)
	}
}

func (tx *tx) search(query string) (*search, error) {
	if err := refusal.CheckLength("search", query, maxQuery); query == "" || err != nil {
		return nil, err
	}
	named, err := tx.taskID(query)
	if err != nil {
		return nil, err
	}
	phrases := terms.Query(query)
	inTasks, inComments := tx.holding(taskTerms, phrases), tx.holding(commentTerms, phrases)
	hits := []rowID{named}
	for _, from := range []condition{
		{`SELECT docid ` + inTasks.text, inTasks.args},
		{`SELECT (SELECT task_id FROM comments WHERE id = docid) ` + inComments.text, inComments.args},
	} {
		var w sqldb.Where
		query := w.Bind(from.text, from.args...)
		ids, err := tx.ids(query+` LIMIT `+strconv.Itoa(manyHits), w.Args...)
		if err != nil {
			return nil, err
		}
		hits = append(hits, ids...)
		if len(ids) == manyHits {
			all := `t.id IN (SELECT docid ` + inTasks.text + ` UNION ALL SELECT task_id FROM comments WHERE id IN (SELECT docid ` + inComments.text +
				`) UNION ALL SELECT CAST(? AS BIGINT))`
			return &search{condition{all, slices.Concat(inTasks.args, inComments.args, []any{int64(named)})}, reading(phrases, named)}, nil
		}
	}
	set := sqldb.SetOf(tx.Tx, hits)
	return &search{indexed: condition{`t.id IN (SELECT s.value FROM ` + strings.Replace(set.From, "$1", "?", 1) + `)`, []any{set.Arg}}}, nil
}

// holding is the FROM and WHERE of the documents that hold every phrase. It is all the SQL that is particular to each database's
// full-text search. Terms have only letters and digits, so none is read as an operator.
func (tx *tx) holding(table termsTable, phrases []terms.Phrase) condition {
	c := condition{text: `FROM ` + string(table) + ` WHERE `}
	var wanted []string
	if !tx.Postgres() {
		for _, p := range phrases {
			wanted = append(wanted, `"`+strings.Join(p.Terms, " ")+map[bool]string{true: "*"}[p.Prefix]+`"`)
		}
		return condition{c.text + string(table) + ` MATCH ?`, []any{strings.Join(wanted, " ")}}
	}
	// The index knows no order of terms, so a phrase is then looked for in their text.
	for _, p := range phrases {
		wanted = append(wanted, `'`+strings.Join(p.Terms, `' & '`)+`'`+map[bool]string{true: ":*"}[p.Prefix])
		if len(p.Terms) > 1 {
			c = condition{c.text + `strpos(terms, ?) > 0 AND `, append(c.args, strings.Join(p.Terms, " "))}
		}
	}
	return condition{c.text + `words @@ CAST(CAST(? AS TEXT) AS TSQUERY)`, append(c.args, strings.Join(wanted, " & "))}
}

// reading gives a search's direct condition. No term holds a wildcard of LIKE.
func reading(phrases []terms.Phrase, named rowID) *condition {
	var patterns []any
	for _, p := range phrases {
		patterns = append(patterns, "% "+strings.Join(p.Terms, " ")+map[bool]string{false: " "}[p.Prefix]+"%")
	}
	holds := strings.Repeat(` AND ' ' || terms || ' ' LIKE ?`, len(phrases))
	return &condition{
		`t.id = ? OR EXISTS (SELECT 1 FROM task_terms WHERE docid = t.id` + holds + `)
			OR EXISTS (SELECT 1 FROM comments m CROSS JOIN comment_terms WHERE m.task_id = t.id AND docid = m.id` + holds + `)`,
		slices.Concat([]any{int64(named)}, patterns, patterns),
	}
}
