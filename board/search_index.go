package board

import (
	"strings"

	"docket/board/internal/terms"
)

// unsearchable keeps tasks t to those that lack their terms, or a comment's.
const unsearchable = `NOT EXISTS (SELECT 1 FROM task_terms WHERE docid = t.id)
	OR EXISTS (SELECT 1 FROM comments m WHERE m.task_id = t.id AND NOT EXISTS (SELECT 1 FROM comment_terms WHERE docid = m.id))`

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
	return tx.index(taskTerms, t.searched(description, labels, fields))
}

// document is the text by which a task or a comment is found.
type document struct {
	id   rowID
	text string
}

type termsTable string

const (
	taskTerms    termsTable = "task_terms"
	commentTerms termsTable = "comment_terms"
)

func (t *task) searched(description string, labels []string, fields []SourceField) document {
	texts := append([]string{t.title, description}, labels...)
	for _, f := range fields {
		texts = append(texts, f.Value)
	}
	return document{t.id, strings.Join(texts, "\n")}
}

// index is for a document that has no terms yet.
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

// unindex is for a task that is being deleted. Its words stay in the index until [tx.eraseCopies].
func (tx *tx) unindex(t *task) error {
	tx.erased.tasks = append(tx.erased.tasks, t)
	if err := tx.Exec(`DELETE FROM task_terms WHERE docid = $1`, t.id); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM comment_terms WHERE docid IN (SELECT id FROM comments WHERE task_id = $1)`, t.id)
}
