package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// A task's parts are its events, comments and questions.

// partOf pages through the rows of a table that belong to one task, newest first.
func partOf[T any](tx *tx, ref, table string, p Paging, load func(store.RowID) (T, error)) (Page[T], error) {
	t, err := tx.findTask(ref)
	if err != nil {
		return Page[T]{}, err
	}
	var w sqldb.Where
	w.And(`task_id = ?`, t.id)
	return store.PageOf(tx.Tx, store.Listing{From: table, Order: []string{"id"}, NewestFirst: true}, &w, p, load)
}

// findPart finds a comment or a question by its id, if the caller sees its task.
func (tx *tx) findPart(noun, publicID string) (store.RowID, *task, error) {
	var id, taskID store.RowID
	err := tx.Row(`SELECT id, task_id FROM `+noun+`s WHERE public_id = $1`, textutil.NameKey(publicID)).Scan(&id, &taskID)
	if err != nil && !sqldb.Missing(err) {
		return 0, nil, err
	}
	t, err := tx.visibleTask(taskID, NotFound.Errorf("There is no %s %s.", noun, textutil.Quote(publicID)))
	return id, t, err
}
