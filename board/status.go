package board

import "docket/board/internal/textutil"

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
