package board

import (
	"database/sql/driver"
	"fmt"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// task is a task's row. Operations change its fields and then call save.
type task struct {
	id           store.RowID
	publicID     string
	project      *project
	number       int64
	parentID     store.RowID
	depth        int
	stepRank     int64 // orders a parent's subtasks: see [stepOrder]
	ref          string
	questionOnly bool // it exists to carry one question
	createdBy    store.RowID
	createdAt    store.Instant
	isNew        bool // made in this transaction

	title           string
	version         int
	attempt         int
	home            *column // where it is, or will be again, while working
	rank            int64
	priority        Priority
	assigneeID      store.RowID
	due             string
	needsReview     bool
	group           bool
	retries         *int // nil if it has none of its own
	hasResultSchema bool
	resultSchema    string // its own, once [tx.ownResultSchema] has read it
	statusMessage   string
	progress        *int
	claim           *claim
	lapses          int
	cancelRequested bool
	cancelReason    string
	archived        bool
	updatedAt       store.Instant

	// [tx.refresh] derives these. Elsewhere, only ending and reopening set the status.
	status  Status
	column  *column
	blocked bool
	ready   bool
	readyAt store.Instant // when this attempt could first be worked on
	counted columnShare   // what its column's counts include for it

	stored []any // the values that its row holds, so that only changes are written; nil in a read

	// These are project, column and home as the row holds them. Only task_row.go uses them.
	projectID, columnID, homeID store.RowID
}

// taskFields is the one list of a task's stored fields. Loading, inserting and updating a row all follow it.
var taskFields = []taskField{
	field("public_id", func(t *task) *string { return &t.publicID }),
	field("project_id", func(t *task) *store.RowID { return &t.projectID }),
	field("number", func(t *task) *int64 { return &t.number }),
	field("parent_id", func(t *task) *store.RowID { return &t.parentID }),
	field("depth", func(t *task) *int { return &t.depth }),
	field("step_rank", func(t *task) *int64 { return &t.stepRank }),
	field("ref", func(t *task) *string { return &t.ref }),
	field("question_only", func(t *task) *bool { return &t.questionOnly }),
	field("created_by", func(t *task) *store.RowID { return &t.createdBy }),
	field("created_at", func(t *task) *store.Instant { return &t.createdAt }),
	field("title", func(t *task) *string { return &t.title }),
	field("version", func(t *task) *int { return &t.version }),
	field("status", func(t *task) *Status { return &t.status }),
	field("attempt", func(t *task) *int { return &t.attempt }),
	field("column_id", func(t *task) *store.RowID { return &t.columnID }),
	field("home_column_id", func(t *task) *store.RowID { return &t.homeID }),
	field("rank", func(t *task) *int64 { return &t.rank }),
	field("priority", func(t *task) *storedPriority { return (*storedPriority)(&t.priority) }),
	field("assignee_id", func(t *task) *store.RowID { return &t.assigneeID }),
	field("due", func(t *task) *string { return &t.due }),
	field("needs_review", func(t *task) *bool { return &t.needsReview }),
	field("is_group", func(t *task) *bool { return &t.group }),
	optionalField("retries", func(t *task) **int { return &t.retries }),
	field("has_result_schema", func(t *task) *bool { return &t.hasResultSchema }),
	field("status_message", func(t *task) *string { return &t.statusMessage }),
	optionalField("progress", func(t *task) **int { return &t.progress }),
	field("lapses", func(t *task) *int { return &t.lapses }),
	field("cancel_requested", func(t *task) *bool { return &t.cancelRequested }),
	field("cancel_reason", func(t *task) *string { return &t.cancelReason }),
	field("blocked", func(t *task) *bool { return &t.blocked }),
	field("ready", func(t *task) *bool { return &t.ready }),
	field("archived", func(t *task) *bool { return &t.archived }),
	field("updated_at", func(t *task) *store.Instant { return &t.updatedAt }),
	field("ready_at", func(t *task) *store.Instant { return &t.readyAt }),
}

// SourceField is a field that an imported task had in another program, and that Docket has no place for. It never changes.
type SourceField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (t *task) key() string { return store.TaskKey(t.project.Key, t.number) }

// save stores a task that was changed.
func (tx *tx) save(t *task) error {
	t.updatedAt = tx.Now
	return tx.refresh(t)
}

func (tx *tx) description(id store.RowID) (string, error) {
	return sqldb.Value[string](tx.SQL, `SELECT COALESCE((SELECT body FROM descriptions WHERE task_id = $1), '')`, id)
}

func (tx *tx) setDescription(t *task, body string) error {
	return tx.Exec(`INSERT INTO descriptions (task_id, body) VALUES ($1, $2)
		ON CONFLICT (task_id) DO UPDATE SET body = excluded.body`, t.id, body)
}

func (t *task) mustBeOpen() error {
	if t.status.Ended() {
		return Conflict.Errorf("%s has ended as %s. Only a person can reopen it.", t.key(), t.status)
	}
	return nil
}

// mustNotBeQuestionOnly refuses a task that exists only to carry a question.
func (t *task) mustNotBeQuestionOnly() error {
	if t.questionOnly {
		return Conflict.Errorf("%s only carries a question, and ends when that does. Answer or withdraw the question.", t.key())
	}
	return nil
}

// mustAcceptAdditions checks that a question or a subtask can be added to the task.
func (tx *tx) mustAcceptAdditions(t *task) error {
	if err := t.mustBeOpen(); err != nil {
		return err
	}
	if err := t.mustNotBeQuestionOnly(); err != nil {
		return err
	}
	if t.cancelRequested {
		return Conflict.Errorf("Cancelling %s was requested, so it takes no new questions or subtasks.", t.key())
	}
	return tx.mustNotBeUnderReview(t)
}

func (tx *tx) sourceFields(taskID store.RowID) (fields []SourceField, err error) {
	err = tx.Row(`SELECT fields FROM source_fields WHERE task_id = $1`, taskID).Scan(store.JSON(&fields))
	if sqldb.Missing(err) {
		return nil, nil
	}
	return fields, err
}

// Status is where a task stands. An open task is [InputRequired] exactly when it has an open question.
// The last three are final for the task's attempt.
type Status string

// The five statuses.
const (
	Working       Status = "working"
	InputRequired Status = "input_required"
	Completed     Status = "completed"
	Failed        Status = "failed"
	Cancelled     Status = "cancelled"
)

var statuses = []Status{Working, InputRequired, Completed, Failed, Cancelled}

// Values lists every status, for schemas.
func (Status) Values() []string { return textutil.Strings(statuses) }

// isOpen is SQL to append to a status column, as in `t.status` + isOpen. It matches the tasks that have not ended.
const isOpen = ` IN ('working', 'input_required')`

// Ended reports whether the status is final.
func (s Status) Ended() bool {
	return s == Completed || s == Failed || s == Cancelled
}

// Priority orders ready tasks.
type Priority string

// The priorities, highest first.
const (
	Urgent Priority = "urgent"
	High   Priority = "high"
	Normal Priority = "normal"
	Low    Priority = "low"
)

// priorities is indexed by the number that is stored.
var priorities = []Priority{Urgent, High, Normal, Low}

// Values lists every priority, highest first.
func (Priority) Values() []string { return textutil.Strings(priorities) }

func (p Priority) order() int { return slices.Index(priorities, p) }

func (p Priority) check() error {
	if p == "" {
		return nil
	}
	return refusal.CheckOneOf("priority", p, priorities...)
}

// storedPriority is a priority as its column holds it: a number, so that an index can sort by it.
type storedPriority Priority

func (p storedPriority) Value() (driver.Value, error) { return int64(Priority(p).order()), nil }

func (p *storedPriority) Scan(src any) error {
	n, ok := src.(int64)
	if !ok || n < 0 || n >= int64(len(priorities)) {
		return fmt.Errorf("%v is not a stored priority", src)
	}
	*p = storedPriority(priorities[n])
	return nil
}
