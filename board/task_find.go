package board

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// taskRef matches a key or an id, alone or at the end of an address.
var taskRef = regexp.MustCompile(`(?:^|/)(?:([a-z][a-z0-9]*)-([0-9]{1,15})|([0-9a-f]{32}))/?(?:[?#].*)?$`)

// findTask finds a task that the caller sees, by its key in any letter case, its id or its URL. An empty ref means the task
// to which the caller's token is limited.
func (tx *tx) findTask(ref string) (*task, error) {
	if ref == "" && tx.Me.TaskID == 0 {
		return nil, Invalid.Errorf("Say which task: give its key, like WEB-12.")
	}
	id := tx.Me.TaskID
	var err error
	if ref != "" {
		id, err = tx.taskID(ref)
	}
	if err != nil {
		return nil, err
	}
	t, err := tx.visibleTask(id, NotFound.Errorf("There is no task %s. Check the key, which looks like WEB-12.", textutil.Quote(ref)))
	if err != nil {
		return nil, err
	}
	return t, tx.GuardArchived(t.project.ProjectRow)
}

// taskID returns the row of the task that ref names, or zero if there is none. It makes no access check.
func (tx *tx) taskID(ref string) (store.RowID, error) {
	switch m := taskRef.FindStringSubmatch(textutil.NameKey(ref)); {
	case m == nil:
		return 0, nil
	case m[3] != "":
		return tx.QueryID(`SELECT id FROM tasks WHERE public_id = $1`, m[3])
	default:
		number, _ := strconv.ParseInt(m[2], 10, 64) // the pattern allows only what fits
		return tx.QueryID(`SELECT t.id FROM projects p JOIN tasks t ON t.project_id = p.id WHERE p.key = $1 AND t.number = $2`,
			strings.ToUpper(m[1]), number)
	}
}

// visibleTask loads a task that the caller sees. It returns missing both for a hidden task and for one that does not exist,
// so that the caller cannot tell which.
func (tx *tx) visibleTask(id store.RowID, missing error) (*task, error) {
	t, err := tx.task(id)
	if sqldb.Missing(err) {
		return nil, missing
	}
	if err != nil {
		return nil, err
	}
	ok, err := tx.sees(t)
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, missing
	}
	return t, nil
}

// findTasks is findTask for a list, without repeats. An empty list gives the scope's own task.
func (tx *tx) findTasks(refs []string) ([]*task, error) {
	if err := refusal.CheckCount("tasks in one call", len(refs), maxTasksAtOnce); err != nil {
		return nil, err
	}
	if len(refs) == 0 {
		refs = []string{""}
	}
	all, err := sliceutil.Map(refs, tx.findTask)
	return sliceutil.Unique(all), err
}

// A task's parts are its events, comments and questions.

// pageOfTaskRows pages through the rows of a table that belong to one task, newest first.
func pageOfTaskRows[T any](tx *tx, ref, table string, p Paging, load func(store.RowID) (T, error)) (Page[T], error) {
	t, err := tx.findTask(ref)
	if err != nil {
		return Page[T]{}, err
	}
	var w sqldb.Where
	w.And(`task_id = ?`, t.id)
	tx.keepSeenRows(&w, table)
	return store.PageOf(tx.Tx, store.Listing{From: table, Order: []string{"id"}, NewestFirst: true}, &w, p, load)
}

// findCommentOrQuestion finds a comment or a question by its id, if the caller sees its task.
func (tx *tx) findCommentOrQuestion(noun, publicID string) (store.RowID, *task, error) {
	var id, taskID store.RowID
	err := tx.Row(`SELECT id, task_id FROM `+noun+`s WHERE public_id = $1`, textutil.NameKey(publicID)).Scan(&id, &taskID)
	if err != nil && !sqldb.Missing(err) {
		return 0, nil, err
	}
	missing := NotFound.Errorf("There is no %s %s.", noun, textutil.Quote(publicID))
	if seen, err := tx.seesRow(noun+"s", id); !seen {
		return 0, nil, cmp.Or[error](err, missing)
	}
	t, err := tx.visibleTask(taskID, missing)
	if err != nil {
		return 0, nil, err
	}
	return id, t, tx.GuardArchived(t.project.ProjectRow)
}
