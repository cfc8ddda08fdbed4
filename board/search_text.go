package board

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// maxIndexed is how many characters of a task's outcomes, or of one question, are searched. PostgreSQL cannot index much more
// as one document.
const maxIndexed = 200_000

// Passage names one of the texts by which a task is found.
type Passage string

// The texts that search covers.
const (
	InTitle       Passage = "title"
	InDescription Passage = "description"
	InLabel       Passage = "label"
	InSourceField Passage = "source_field"
	InChecklist   Passage = "checklist"
	InSummary     Passage = "summary"
	InResult      Passage = "result"
	InQuestion    Passage = "question"
	InAnswer      Passage = "answer"
	InComment     Passage = "comment"
)

type searchText struct {
	in   Passage
	text string
}

// document is one entry of a search index. A query's words must all be in the same one.
type document struct {
	id   store.RowID
	text string
}

func documentOf(id store.RowID, texts []searchText) document {
	var all []string
	for _, t := range texts {
		if t.text != "" {
			all = append(all, t.text)
		}
	}
	return document{id, strings.Join(all, "\n")}
}

// searchDocument returns a task's entry in taskTerms.
func (t *task) searchDocument(description string, labels []string, fields []SourceField, checklist ...string) document {
	return documentOf(t.id, t.ownTexts(description, labels, fields, checklist))
}

func (t *task) ownTexts(description string, labels []string, fields []SourceField, checklist []string) []searchText {
	texts := []searchText{{InTitle, t.title}, {InDescription, description}, {InLabel, strings.Join(labels, "\n")}}
	for _, f := range fields {
		texts = append(texts, searchText{InSourceField, f.Value})
	}
	return append(texts, searchText{InChecklist, strings.Join(checklist, "\n")})
}

func checklistTexts(items []ChecklistItem) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Text
	}
	return texts
}

func (tx *tx) storedDocument(table termsTable, id store.RowID) (document, error) {
	texts, err := tx.storedTexts(table, id)
	return documentOf(id, texts), err
}

// storedTexts reads the texts of one entry of an index.
func (tx *tx) storedTexts(table termsTable, id store.RowID) ([]searchText, error) {
	switch table {
	case commentTerms:
		body, err := sqldb.Value[string](tx.SQL, `SELECT body FROM comments WHERE id = $1`, id)
		return []searchText{{InComment, body}}, err
	case outcomeTerms:
		return tx.outcomeTexts(id)
	case questionTerms:
		return tx.questionTexts(id)
	default:
		return tx.taskTexts(id)
	}
}

func (tx *tx) taskTexts(id store.RowID) ([]searchText, error) {
	t, err := tx.task(id)
	if err != nil {
		return nil, err
	}
	description, err := tx.description(id)
	if err != nil {
		return nil, err
	}
	labels, err := tx.labels(t)
	if err != nil {
		return nil, err
	}
	fields, err := tx.sourceFields(id)
	if err != nil {
		return nil, err
	}
	checklist, err := tx.checklist(t)
	return t.ownTexts(description, labels, fields, checklistTexts(checklist)), err
}

// outcomeTexts reads the attempts that a task's page shows, latest first. A task that only carries a question has none, since its
// outcome repeats the answer.
func (tx *tx) outcomeTexts(taskID store.RowID) ([]searchText, error) {
	var summaries, results []searchText
	err := tx.Rows(func(r sqldb.Row) error {
		var summary, result string
		err := r.Scan(&summary, &result)
		summaries, results = append(summaries, searchText{InSummary, summary}), append(results, searchText{InResult, result})
		return err
	}, `SELECT o.summary, substr(o.result, 1, $2) FROM tasks t JOIN outcomes o ON o.task_id = t.id
		WHERE t.id = $1 AND NOT t.question_only ORDER BY o.attempt DESC LIMIT $3`, taskID, maxIndexed, latestAttempts)
	return cutToIndexed(append(summaries, results...)), err
}

// questionTexts reads a question with its answer. A permission prompt has none: one run can make hundreds, and their commands can
// hold secrets that nobody chose to write down.
func (tx *tx) questionTexts(id store.RowID) ([]searchText, error) {
	q, err := tx.question(id)
	if err != nil || q.permission {
		return nil, err
	}
	texts := []searchText{{InQuestion, q.prompt}, {InAnswer, q.value}, {InAnswer, q.note}}
	for _, name := range slices.Sorted(maps.Keys(q.values)) {
		texts = append(texts, searchText{InAnswer, strings.Join(q.values[name].Texts(), ", ")})
	}
	for _, f := range q.fields {
		texts = append(texts, searchText{InQuestion, f.Label})
	}
	texts = append(texts, searchText{InQuestion, strings.Join(q.options, "\n")}, searchText{InQuestion, q.details}, searchText{InQuestion, q.exactAction})
	if q.edited != nil && q.state == Accepted {
		texts = append(texts, searchText{InAnswer, *q.edited})
	}
	return cutToIndexed(texts), nil
}

// cutToIndexed keeps the first maxIndexed characters of some texts.
func cutToIndexed(texts []searchText) []searchText {
	room := maxIndexed
	for i := range texts {
		texts[i].text = textutil.Excerpt(texts[i].text, room)
		room -= utf8.RuneCountInString(texts[i].text)
	}
	return texts
}
