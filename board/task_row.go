package board

import (
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// taskField ties a column of the table tasks to a field of [task].
type taskField struct {
	column string
	dest   func(*task) any // to scan into
	value  func(*task) any // to store, and to compare with what is stored
}

var (
	selectTask = `SELECT t.id, t.` + strings.Join(taskColumns(), ", t.") + `,
		COALESCE(c.id, ''), c.assistant_id, COALESCE(c.instance, ''), COALESCE(c.lease_ms, 0), c.expires_at FROM `
	insertTask = sqldb.InsertOf(`tasks (`+textutil.Join(taskColumns())+`)`, 1)
)

func field[T comparable](column string, at func(*task) *T) taskField {
	return taskField{column, func(t *task) any { return at(t) }, func(t *task) any { return *at(t) }}
}

// optionalField is field for a column that may be NULL. It compares what the pointer points to.
func optionalField[T comparable](column string, at func(*task) **T) taskField {
	return taskField{column, func(t *task) any { return at(t) }, func(t *task) any {
		if p := *at(t); p != nil {
			return *p
		}
		return nil
	}}
}

// values returns what the task's row should hold, in the order of taskFields.
func (t *task) values() []any {
	t.projectID, t.columnID, t.homeID = t.project.ID, t.column.id, t.home.id
	values := make([]any, len(taskFields))
	for i, f := range taskFields {
		values[i] = f.value(t)
	}
	return values
}

func taskColumns() []string {
	var columns []string
	for _, f := range taskFields {
		columns = append(columns, f.column)
	}
	return columns
}

// scanTask reads a row of selectTask. The task's project and columns are only ids until [tx.cacheTask].
func scanTask(r sqldb.Row) (*task, error) {
	t, c := new(task), new(claim)
	var leaseMS int64
	dest := append(make([]any, 0, len(taskFields)+6), &t.id)
	for _, f := range taskFields {
		dest = append(dest, f.dest(t))
	}
	err := r.Scan(append(dest, &c.id, &c.assistantID, &c.instance, &leaseMS, &c.expiresAt)...)
	if c.id != "" {
		c.taskID, c.lease, t.claim = t.id, store.Milliseconds(leaseMS), c
	}
	return t, err
}

// task loads a task by row, with no access check.
func (tx *tx) task(id store.RowID) (*task, error) {
	if t, ok := tx.tasks[id]; ok {
		return t, nil
	}
	tasks, err := tx.tasksByID([]store.RowID{id})
	if err != nil {
		return nil, err
	}
	return tasks[0], nil
}

// tasksByID is task for many, in one query.
func (tx *tx) tasksByID(ids []store.RowID) ([]*task, error) {
	if wanted := slices.DeleteFunc(sliceutil.Unique(ids), func(id store.RowID) bool { return tx.tasks[id] != nil }); len(wanted) > 0 {
		s := sqldb.SetOf(tx.SQL, wanted)
		loaded, err := sqldb.All(tx.SQL, scanTask,
			selectTask+s.From+` CROSS JOIN tasks t LEFT JOIN claims c ON c.task_id = t.id AND c.ending = '' WHERE t.id = s.value`, s.Arg)
		if err != nil {
			return nil, err
		}
		if err := sliceutil.ForEach(loaded, tx.cacheTask); err != nil {
			return nil, err
		}
	}
	return sliceutil.Map(ids, func(id store.RowID) (*task, error) {
		if tx.tasks[id] == nil {
			return nil, sql.ErrNoRows
		}
		return tx.tasks[id], nil
	})
}

func (tx *tx) cacheTask(t *task) (err error) {
	t.project, err = tx.project(t.projectID)
	if err != nil {
		return err
	}
	t.column, t.home = t.project.columnByID(t.columnID), t.project.columnByID(t.homeID)
	t.counted = t.columnShare()
	if tx.Writing {
		t.stored = t.values()
	}
	tx.tasks[t.id] = t
	return nil
}

// insertTaskRow inserts a new task's row. It guesses the derived fields as they turn out for most tasks, so that the first refresh
// seldom has anything to write.
func (tx *tx) insertTaskRow(t *task) error {
	t.column = t.home
	likely := *t
	likely.ready = t.home.Stage == ReadyStage && !t.group
	if t.home.Stage != BacklogStage {
		likely.readyAt = tx.Now
	}
	values := likely.values()
	id, err := tx.Add(insertTask, values...)
	t.id, t.stored, t.isNew = store.RowID(id), values, true
	tx.tasks[t.id] = t
	return err
}

// writeRow updates the columns of a task's row that differ from t.stored. It names no others, since SQLite rewrites every
// index whose column is named. So no other statement may change the row of a loaded task that is saved afterwards.
func (tx *tx) writeRow(t *task) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	values, args := t.values(), []any{t.id}
	var set []string
	for i, value := range values {
		if value != t.stored[i] {
			args = append(args, value)
			set = append(set, taskFields[i].column+" = $"+strconv.Itoa(len(args)))
		}
	}
	if len(set) == 0 {
		return nil
	}
	t.stored = values
	return tx.Exec(`UPDATE tasks SET `+textutil.Join(set)+` WHERE id = $1`, args...)
}

// tasksFrom loads the tasks whose ids a query gives.
func (tx *tx) tasksFrom(query string, args ...any) ([]*task, error) {
	ids, err := tx.QueryIDs(query, args...)
	if err != nil {
		return nil, err
	}
	return tx.tasksByID(ids)
}
