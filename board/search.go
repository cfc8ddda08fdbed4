package board

import (
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/terms"
)

const (
	maxQuery = 200 // characters
	// manyHits is the most rows that are read from an index before a word or a label counts as common.
	manyHits = 2000
)

// unsearchable is an SQL condition: the task t, or one of its comments, outcomes or questions, is missing from the search index,
// and no upgrade has left it to be added.
const unsearchable = `NOT EXISTS (SELECT 1 FROM task_terms WHERE docid = t.id)
	OR EXISTS (SELECT 1 FROM comments m WHERE m.task_id = t.id AND NOT EXISTS (SELECT 1 FROM comment_terms WHERE docid = m.id))
	OR EXISTS (SELECT 1 FROM outcomes o WHERE o.task_id = t.id AND o.attempt = t.attempt AND NOT t.question_only AND (o.summary <> '' OR o.result <> '')
		AND NOT EXISTS (SELECT 1 FROM outcome_terms WHERE docid = t.id)
		AND NOT EXISTS (SELECT 1 FROM search_backlog WHERE terms_table = 'outcome_terms' AND last_id >= t.id))
	OR EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id AND NOT q.permission
		AND NOT EXISTS (SELECT 1 FROM question_terms WHERE docid = q.id)
		AND NOT EXISTS (SELECT 1 FROM search_backlog WHERE terms_table = 'question_terms' AND last_id >= q.id))`

// termsTable is one of the search indexes. search_text.go says what each holds.
type termsTable string

const (
	taskTerms     termsTable = "task_terms"
	outcomeTerms  termsTable = "outcome_terms"
	questionTerms termsTable = "question_terms"
	commentTerms  termsTable = "comment_terms"
)

// termsTables is in the order in which a task's matching line is looked for.
var termsTables = []termsTable{taskTerms, outcomeTerms, questionTerms, commentTerms}

// source returns the table whose ids are the index's docids, and its column that holds a task's id.
func (t termsTable) source() (rows, taskID string) {
	switch t {
	case commentTerms:
		return "comments", "task_id"
	case questionTerms:
		return "questions", "task_id"
	default:
		return "tasks", "id"
	}
}

// ofTask returns the FROM and WHERE that select one task's documents. task is an SQL expression for its id.
func (t termsTable) ofTask(task string) string {
	rows, taskID := t.source()
	return `FROM ` + rows + ` d CROSS JOIN ` + string(t) + ` WHERE d.` + taskID + ` = ` + task + ` AND docid = d.id`
}

// taskOfDocument is an SQL expression for the id of the task that a docid belongs to.
func (t termsTable) taskOfDocument() string {
	if rows, _ := t.source(); rows != "tasks" {
		return `(SELECT task_id FROM ` + rows + ` WHERE id = docid)`
	}
	return "docid"
}

// queryWords returns what a document must have to match a query.
func (tx *tx) queryWords(query string) ([]terms.AnyOf, error) {
	reindexing, err := tx.Exists(`SELECT 1 FROM search_backlog WHERE terms_table IN ($1, $2)`, taskTerms, commentTerms)
	return terms.Query(query, reindexing), err
}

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
	words, err := tx.queryWords(query)
	if err != nil {
		return nil, err
	}
	hits := []store.RowID{named}
	all, common := store.Condition{Text: `SELECT CAST(? AS BIGINT)`, Args: []any{int64(named)}}, false
	for _, table := range termsTables {
		matching := tx.matchingDocuments(table, words)
		tasks := `SELECT ` + table.taskOfDocument() + ` ` + matching.Text
		all = store.Condition{Text: tasks + ` UNION ALL ` + all.Text, Args: slices.Concat(matching.Args, all.Args)}
		if common {
			continue
		}
		var w sqldb.Where
		query := w.Bind(tasks, matching.Args...)
		ids, err := tx.QueryIDs(query+` LIMIT `+strconv.Itoa(manyHits), w.Args...)
		if err != nil {
			return nil, err
		}
		hits, common = append(hits, ids...), len(ids) == manyHits
	}
	if common {
		among := `t.id IN (` + all.Text + `)`
		if tx.Postgres() {
			// Without statistics, as just after an import, it would search again for each task. An array is made once.
			among = `t.id = ANY (ARRAY (` + all.Text + `))`
		}
		return &store.Search{Indexed: store.Condition{Text: among, Args: all.Args}, Direct: directMatch(words, named)}, nil
	}
	set := sqldb.SetOf(tx.SQL, hits)
	inSet := `t.id IN (SELECT s.value FROM ` + strings.Replace(set.From, "$1", "?", 1) + `)`
	return &store.Search{Indexed: store.Condition{Text: inSet, Args: []any{set.Arg}}}, nil
}

// matchingDocuments returns the FROM and WHERE that select the documents which have every word. It is the only SQL that
// differs between the two databases' full-text search. Terms have no ASCII punctuation, so none is read as an operator.
func (tx *tx) matchingDocuments(table termsTable, words []terms.AnyOf) store.Condition {
	from := `FROM ` + string(table) + ` WHERE `
	if !tx.Postgres() {
		wanted := joinWords(words, " ", " OR ", func(p terms.Phrase) string {
			return `"` + strings.Join(p.Terms, " ") + map[bool]string{true: "*"}[p.Prefix] + `"`
		})
		return store.Condition{Text: from + string(table) + ` MATCH ?`, Args: []any{wanted}}
	}
	wanted := joinWords(words, " & ", " | ", func(p terms.Phrase) string {
		return `'` + strings.Join(p.Terms, `' & '`) + `'` + map[bool]string{true: ":*"}[p.Prefix]
	})
	c := store.Condition{Text: from + `words @@ CAST(CAST(? AS TEXT) AS TSQUERY)`, Args: []any{wanted}}
	// PostgreSQL's index does not store the order of terms, so a phrase is also looked for in their text.
	for _, forms := range words {
		if slices.ContainsFunc(forms, func(p terms.Phrase) bool { return len(p.Terms) > 1 }) {
			inOrder := termsHold(forms)
			c = store.Condition{Text: c.Text + ` AND ` + inOrder.Text, Args: append(c.Args, inOrder.Args...)}
		}
	}
	return c
}

// joinWords writes a query with a language's operators, as in "(a OR b) AND (c)".
func joinWords(words []terms.AnyOf, and, or string, write func(terms.Phrase) string) string {
	all := make([]string, len(words))
	for i, forms := range words {
		written := make([]string, len(forms))
		for j, p := range forms {
			written[j] = write(p)
		}
		all[i] = "(" + strings.Join(written, or) + ")"
	}
	return strings.Join(all, and)
}

// termsHold returns the condition that a document's own terms have every word. Terms need no escaping, since none has a
// wildcard of LIKE.
func termsHold(words ...terms.AnyOf) (c store.Condition) {
	c.Text = joinWords(words, ` AND `, ` OR `, func(terms.Phrase) string { return `' ' || terms || ' ' LIKE ?` })
	for _, p := range slices.Concat(words...) {
		c.Args = append(c.Args, "% "+strings.Join(p.Terms, " ")+map[bool]string{false: " "}[p.Prefix]+"%")
	}
	return c
}

// directMatch returns the condition for [store.Search.Direct], which reads each task's own terms and not the index.
func directMatch(words []terms.AnyOf, named store.RowID) *store.Condition {
	holds := termsHold(words...)
	c := &store.Condition{Text: `t.id = ?`, Args: []any{int64(named)}}
	for _, table := range termsTables {
		c.Text += ` OR EXISTS (SELECT 1 ` + table.ofTask("t.id") + ` AND ` + holds.Text + `)`
		c.Args = append(c.Args, holds.Args...)
	}
	return c
}

// indexTask replaces a task's entry in the search index.
func (tx *tx) indexTask(t *task) error { return tx.replaceTerms(taskTerms, t.id) }

// replaceTerms indexes stored documents again. One that has no text gets no entry.
func (tx *tx) replaceTerms(table termsTable, ids ...store.RowID) error {
	var documents []document
	// FTS4 starts a new segment whenever an id is lower than the one before.
	for _, id := range slices.Sorted(slices.Values(ids)) {
		d, err := tx.storedDocument(table, id)
		if err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM `+string(table)+` WHERE docid = $1`, id); err != nil {
			return err
		}
		if d.text != "" {
			documents = append(documents, d)
		}
	}
	return tx.indexAll(table, documents...)
}

// index adds a document to the search index. The document must not be there yet.
func (tx *tx) index(table termsTable, d document) error {
	return tx.Insert(table.columns(), []any{d.id, terms.Index(d.text)})
}

func (t termsTable) columns() string { return string(t) + ` (docid, terms)` }

// indexAll is index with many documents to a statement.
func (tx *tx) indexAll(table termsTable, documents ...document) error {
	var values []any
	for _, d := range documents {
		values = append(values, d.id, terms.Index(d.text))
	}
	return tx.InsertBy(importBatch, table.columns(), values)
}

// unindex takes all the texts of a task that is being deleted out of search. The index's storage still holds their words until
// [tx.eraseCopies].
func (tx *tx) unindex(t *task) error {
	return sliceutil.ForEach(termsTables, func(table termsTable) error {
		rows, taskID := table.source()
		return tx.Exec(`DELETE FROM `+string(table)+` WHERE docid IN (SELECT id FROM `+rows+` WHERE `+taskID+` = $1)`, t.id)
	})
}
