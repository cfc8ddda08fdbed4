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

// The columns of a task's row: those that never change, and those in a taskState.
var (
	fixedColumns = [...]string{"public_id", "project_id", "number", "parent_id", "depth", "ref", "question_only", "created_by", "created_at"}
	stateColumns = [...]string{
		"title", "version", "status", "attempt", "column_id", "home_column_id", "rank", "priority", "assignee_id", "due", "needs_review",
		"is_group", "status_message", "progress", "lapses", "cancel_requested", "cancel_reason", "blocked", "ready", "archived",
		"updated_at", "ready_at",
	}
	taskColumns = slices.Concat(fixedColumns[:], stateColumns[:])
)

type taskState [len(stateColumns)]any

func (t *task) state() taskState {
	var progress sql.NullInt64
	if t.progress != nil {
		progress = sql.NullInt64{Int64: int64(*t.progress), Valid: true}
	}
	return taskState{
		t.title, t.version, t.status, t.attempt, t.column.id, t.home.id, t.rank, t.priority.order(), t.assigneeID, t.due, t.needsReview,
		t.group, t.statusMessage, progress, t.lapses, t.cancelRequested, t.cancelReason, t.blocked, t.ready, t.archived,
		t.updatedAt, t.readyAt,
	}
}

// values are for taskColumns.
func (t *task) values() []any {
	state := t.state()
	return append([]any{t.publicID, t.project.ID, t.number, t.parentID, t.depth, t.ref, t.questionOnly, t.createdBy, t.createdAt}, state[:]...)
}

var (
	selectTask = `SELECT t.id, t.` + strings.Join(taskColumns, ", t.") + `,
		COALESCE(c.id, ''), c.assistant_id, COALESCE(c.instance, ''), COALESCE(c.lease_ms, 0), c.expires_at FROM `
	insertTask = sqldb.InsertOf(`tasks (`+textutil.Join(taskColumns)+`)`, 1)
)

// loadedTask is a task whose project and columns are still only ids.
type loadedTask struct {
	*task
	projectID, columnID, homeID store.RowID
}

func scanTask(r sqldb.Row) (loadedTask, error) {
	t, c := loadedTask{task: new(task)}, new(claim)
	var priority int
	var leaseMS int64
	err := r.Scan(&t.id, &t.publicID, &t.projectID, &t.number, &t.parentID, &t.depth, &t.ref, &t.questionOnly, &t.createdBy, &t.createdAt,
		&t.title, &t.version, &t.status, &t.attempt, &t.columnID, &t.homeID, &t.rank, &priority, &t.assigneeID, &t.due, &t.needsReview,
		&t.group, &t.statusMessage, &t.progress, &t.lapses, &t.cancelRequested, &t.cancelReason, &t.blocked, &t.ready, &t.archived,
		&t.updatedAt, &t.readyAt,
		&c.id, &c.assistantID, &c.instance, &leaseMS, &c.expiresAt)
	t.priority = priorities[priority]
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
		if err := sliceutil.ForEach(loaded, tx.keep); err != nil {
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

func (tx *tx) keep(t loadedTask) (err error) {
	t.project, err = tx.project(t.projectID)
	if err != nil {
		return err
	}
	t.column, t.home = t.project.columnByID(t.columnID), t.project.columnByID(t.homeID)
	if !t.archived {
		t.counted = t.column
	}
	if tx.Writing {
		t.stored = new(t.state())
	}
	tx.tasks[t.id] = t.task
	return nil
}

// addRow stores a new task as most turn out, so that its first refresh seldom has anything to write.
func (tx *tx) addRow(t *task) error {
	t.column = t.home
	likely := *t
	likely.ready = t.home.Stage == ReadyStage && !t.group
	if t.home.Stage != BacklogStage {
		likely.readyAt = tx.Now
	}
	id, err := tx.Add(insertTask, likely.values()...)
	t.id, t.stored, t.isNew = store.RowID(id), new(likely.state()), true
	tx.tasks[t.id] = t
	return err
}

// store writes only the columns that changed, since SQLite rewrites every index whose column is named.
// So no other statement may change the row of a task that is then stored.
func (tx *tx) store(t *task) error {
	if err := tx.MustWrite(); err != nil {
		return err
	}
	state, args := t.state(), []any{t.id}
	var set []string
	for i, value := range state {
		if value != t.stored[i] {
			args = append(args, value)
			set = append(set, stateColumns[i]+" = $"+strconv.Itoa(len(args)))
		}
	}
	if len(set) == 0 {
		return nil
	}
	*t.stored = state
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
