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

const (
	maxQuery = 200 // characters
	// manyHits is the most rows that are read from an index before a word or a label counts as common.
	manyHits = 2000
)

// unsearchable is an SQL condition: the task t, or one of its comments, is missing from the search index.
const unsearchable = `NOT EXISTS (SELECT 1 FROM task_terms WHERE docid = t.id)
	OR EXISTS (SELECT 1 FROM comments m WHERE m.task_id = t.id AND NOT EXISTS (SELECT 1 FROM comment_terms WHERE docid = m.id))`

// document is the text by which a task or a comment is found.
type document struct {
	id   store.RowID
	text string
}

type termsTable string

const (
	taskTerms    termsTable = "task_terms"
	commentTerms termsTable = "comment_terms"
)

// search turns a query into conditions on tasks. It returns nil for an empty query. With few hits the condition lists their
// ids. With manyHits or more, it also returns one that can be checked task by task.
func (tx *tx) search(query string) (*store.Search, error) {
	if query == "" {
		return nil, nil
	}
	if err := refusal.CheckLength("search", query, maxQuery); err != nil {
		return nil, err
	}
	named, err := tx.taskID(query)
	if err != nil {
		return nil, err
	}
	phrases := terms.Query(query)
	inTasks, inComments := tx.matchingDocuments(taskTerms, phrases), tx.matchingDocuments(commentTerms, phrases)
	hits := []store.RowID{named}
	for _, from := range []store.Condition{
		{Text: `SELECT docid ` + inTasks.Text, Args: inTasks.Args},
		{Text: `SELECT (SELECT task_id FROM comments WHERE id = docid) ` + inComments.Text, Args: inComments.Args},
	} {
		var w sqldb.Where
		query := w.Bind(from.Text, from.Args...)
		ids, err := tx.QueryIDs(query+` LIMIT `+strconv.Itoa(manyHits), w.Args...)
		if err != nil {
			return nil, err
		}
		hits = append(hits, ids...)
		if len(ids) == manyHits {
			all := `t.id IN (SELECT docid ` + inTasks.Text + ` UNION ALL SELECT task_id FROM comments WHERE id IN (SELECT docid ` + inComments.Text +
				`) UNION ALL SELECT CAST(? AS BIGINT))`
			indexed := store.Condition{Text: all, Args: slices.Concat(inTasks.Args, inComments.Args, []any{int64(named)})}
			return &store.Search{Indexed: indexed, Direct: directMatch(phrases, named)}, nil
		}
	}
	set := sqldb.SetOf(tx.SQL, hits)
	inSet := `t.id IN (SELECT s.value FROM ` + strings.Replace(set.From, "$1", "?", 1) + `)`
	return &store.Search{Indexed: store.Condition{Text: inSet, Args: []any{set.Arg}}}, nil
}

// matchingDocuments returns the FROM and WHERE that select the documents which have every phrase. It is the only SQL that
// differs between the two databases' full-text search. Terms have only letters and digits, so none is read as an operator.
func (tx *tx) matchingDocuments(table termsTable, phrases []terms.Phrase) store.Condition {
	c := store.Condition{Text: `FROM ` + string(table) + ` WHERE `}
	var wanted []string
	if !tx.Postgres() {
		for _, p := range phrases {
			wanted = append(wanted, `"`+strings.Join(p.Terms, " ")+map[bool]string{true: "*"}[p.Prefix]+`"`)
		}
		return store.Condition{Text: c.Text + string(table) + ` MATCH ?`, Args: []any{strings.Join(wanted, " ")}}
	}
	// PostgreSQL's index does not store the order of terms, so a phrase is also looked for in their text.
	for _, p := range phrases {
		wanted = append(wanted, `'`+strings.Join(p.Terms, `' & '`)+`'`+map[bool]string{true: ":*"}[p.Prefix])
		if len(p.Terms) > 1 {
			c = store.Condition{Text: c.Text + `strpos(terms, ?) > 0 AND `, Args: append(c.Args, strings.Join(p.Terms, " "))}
		}
	}
	return store.Condition{Text: c.Text + `words @@ CAST(CAST(? AS TEXT) AS TSQUERY)`, Args: append(c.Args, strings.Join(wanted, " & "))}
}

// directMatch returns the condition for [store.Search.Direct], which reads each task's own terms and not the index. Terms
// need no escaping, since none has a wildcard of LIKE.
func directMatch(phrases []terms.Phrase, named store.RowID) *store.Condition {
	var patterns []any
	for _, p := range phrases {
		patterns = append(patterns, "% "+strings.Join(p.Terms, " ")+map[bool]string{false: " "}[p.Prefix]+"%")
	}
	holds := strings.Repeat(` AND ' ' || terms || ' ' LIKE ?`, len(phrases))
	return &store.Condition{
		Text: `t.id = ? OR EXISTS (SELECT 1 FROM task_terms WHERE docid = t.id` + holds + `)
			OR EXISTS (SELECT 1 FROM comments m CROSS JOIN comment_terms WHERE m.task_id = t.id AND docid = m.id` + holds + `)`,
		Args: slices.Concat([]any{int64(named)}, patterns, patterns),
	}
}

// indexTask replaces a task's entry in the search index.
func (tx *tx) indexTask(t *task) error {
	description, err := tx.description(t.id)
	if err != nil {
		return err
	}
	labels, err := tx.labels(t)
	if err != nil {
		return err
	}
	fields, err := tx.sourceFields(t.id)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM task_terms WHERE docid = $1`, t.id); err != nil {
		return err
	}
	return tx.index(taskTerms, t.searchDocument(description, labels, fields))
}

// searchDocument returns the text by which a task is found: its title, description, labels and source fields.
func (t *task) searchDocument(description string, labels []string, fields []SourceField) document {
	texts := append([]string{t.title, description}, labels...)
	for _, f := range fields {
		texts = append(texts, f.Value)
	}
	return document{t.id, strings.Join(texts, "\n")}
}

// index adds a document to the search index. The document must not be there yet.
func (tx *tx) index(table termsTable, d document) error {
	return tx.Insert(table.columns(), []any{d.id, terms.Index(d.text)})
}

func (t termsTable) columns() string { return string(t) + ` (docid, terms)` }

// indexAll is index for an import, with many documents to a statement.
func (tx *tx) indexAll(table termsTable, documents ...document) error {
	var values []any
	for _, d := range documents {
		values = append(values, d.id, terms.Index(d.text))
	}
	return tx.InsertBy(importBatch, table.columns(), values)
}

// unindex takes a task that is being deleted, and its comments, out of search. The index's storage still holds their words
// until [tx.eraseCopies].
func (tx *tx) unindex(t *task) error {
	if err := tx.Exec(`DELETE FROM task_terms WHERE docid = $1`, t.id); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM comment_terms WHERE docid IN (SELECT id FROM comments WHERE task_id = $1)`, t.id)
}
