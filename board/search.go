package board

import (
	"context"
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
	reindexing, err := tx.Exists(`SELECT 1 FROM search_backlog WHERE terms_table IN ($1, $2)`, taskTerms, commentTerms)
	if err != nil {
		return nil, err
	}
	words := terms.Query(query, reindexing)
	inTasks, inComments := tx.matchingDocuments(taskTerms, words), tx.matchingDocuments(commentTerms, words)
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
			return &store.Search{Indexed: indexed, Direct: directMatch(words, named)}, nil
		}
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
	return &store.Condition{
		Text: `t.id = ? OR EXISTS (SELECT 1 FROM task_terms WHERE docid = t.id AND ` + holds.Text + `)
			OR EXISTS (SELECT 1 FROM comments m CROSS JOIN comment_terms WHERE m.task_id = t.id AND docid = m.id AND ` + holds.Text + `)`,
		Args: slices.Concat([]any{int64(named)}, holds.Args, holds.Args),
	}
}

// indexTask replaces a task's entry in the search index.
func (tx *tx) indexTask(t *task) error {
	d, err := tx.taskDocument(t)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM task_terms WHERE docid = $1`, t.id); err != nil {
		return err
	}
	return tx.index(taskTerms, d)
}

// taskDocument reads the text by which a stored task is found.
func (tx *tx) taskDocument(t *task) (document, error) {
	description, err := tx.description(t.id)
	if err != nil {
		return document{}, err
	}
	labels, err := tx.labels(t)
	if err != nil {
		return document{}, err
	}
	fields, err := tx.sourceFields(t.id)
	if err != nil {
		return document{}, err
	}
	return t.searchDocument(description, labels, fields), nil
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

// indexAll is index with many documents to a statement.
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

// After an upgrade that changes the terms, the table search_backlog holds for each index the highest id whose terms may be
// out of date. Sweeps work down from there, so recent work comes first, and remove the row at the end. A step first finds the
// outdated documents in a read, so that the write, which holds up all others, has only those to do.

// The most that one step of reindexing reads.
const (
	reindexDocuments = 200
	reindexBytes     = 256 << 10
)

// reindexStep is a part of an index's backlog: the ids above next.
type reindexStep struct {
	table    termsTable
	next     store.RowID // zero if the step finishes the index
	outdated []store.RowID
}

// reindex takes one step through the search backlog. It reports true if there was none left to take. Two nodes may take the
// same step, which does no harm.
func (b *Board) reindex(ctx context.Context) (done bool, _ error) {
	var step *reindexStep
	err := b.transact(ctx, store.Read, func(tx *tx) (err error) {
		step, err = tx.planReindexStep()
		return err
	})
	if err != nil || step == nil {
		return err == nil, err
	}
	return false, b.transact(ctx, store.Write, func(tx *tx) error {
		if err := tx.replaceTerms(step.table, step.outdated); err != nil {
			return err
		}
		if step.next == 0 {
			return tx.ExecLoose(`DELETE FROM search_backlog WHERE terms_table = $1`, step.table)
		}
		return tx.ExecLoose(`UPDATE search_backlog SET last_id = $2 WHERE terms_table = $1 AND last_id > $2`, step.table, step.next)
	})
}

// planReindexStep returns the next step, or nil if the backlog is empty. Tasks come before comments.
func (tx *tx) planReindexStep() (*reindexStep, error) {
	var step reindexStep
	var last store.RowID
	err := tx.Row(`SELECT terms_table, last_id FROM search_backlog ORDER BY terms_table DESC LIMIT 1`).Scan(&step.table, &last)
	if sqldb.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rows := map[termsTable]string{taskTerms: "tasks", commentTerms: "comments"}[step.table]
	ids, err := tx.QueryIDs(`SELECT id FROM `+rows+` WHERE id <= $1 ORDER BY id DESC LIMIT `+strconv.Itoa(reindexDocuments+1), last)
	if err != nil {
		return nil, err
	}
	size := 0
	for i, id := range ids {
		if i == reindexDocuments || size >= reindexBytes {
			step.next = id
			break
		}
		d, err := tx.storedDocument(step.table, id)
		if err != nil {
			return nil, err
		}
		current, err := tx.Exists(`SELECT 1 FROM `+string(step.table)+` WHERE docid = $1 AND terms = $2`, id, terms.Index(d.text))
		if err != nil {
			return nil, err
		}
		if !current {
			step.outdated = append(step.outdated, id)
		}
		size += len(d.text)
	}
	return &step, nil
}

// replaceTerms indexes documents again. It reads them afresh, since they may have been edited or deleted meanwhile.
func (tx *tx) replaceTerms(table termsTable, ids []store.RowID) error {
	if len(ids) == 0 {
		return nil
	}
	if err := tx.LockAll(); err != nil {
		return err
	}
	var documents []document
	// FTS4 starts a new segment whenever an id is lower than the one before.
	for _, id := range slices.Sorted(slices.Values(ids)) {
		present, err := tx.Change(`DELETE FROM `+string(table)+` WHERE docid = $1`, id)
		if err != nil {
			return err
		}
		if !present {
			continue
		}
		d, err := tx.storedDocument(table, id)
		if err != nil {
			return err
		}
		documents = append(documents, d)
	}
	return tx.indexAll(table, documents...)
}

func (tx *tx) storedDocument(table termsTable, id store.RowID) (document, error) {
	if table == commentTerms {
		body, err := sqldb.Value[string](tx.SQL, `SELECT body FROM comments WHERE id = $1`, id)
		return document{id, body}, err
	}
	t, err := tx.task(id)
	if err != nil {
		return document{}, err
	}
	return tx.taskDocument(t)
}
