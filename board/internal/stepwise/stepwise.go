// Package stepwise stores the changes that are too large for one transaction, and says when a transaction has done its share.
//
// An operation does as much as one step allows. If work is left, it saves a [Change] in the same transaction, and later steps
// go on from that row, on any node. The steps themselves are in package board: see steps.go there.
package stepwise

import (
	"cmp"
	"slices"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Kind says what a [Change] does.
type Kind string

// The kinds. Beside each is what the change's fields hold.
const (
	Delete  Kind = "delete"  // TaskID: the top of the tree
	Cancel  Kind = "cancel"  // TaskID: the parent of the subtasks; Text: the reason
	Force   Kind = "force"   // TaskID: the top of a tree in which claimed tasks end too; Text: their summary
	Archive Kind = "archive" // TaskID: the task that was archived or put back, whose subtasks follow it
	Move    Kind = "move"    // TaskID: the group; TargetID: the column for its steps; Text: that column's stage
	Retry   Kind = "retry"   // TaskID: the group; Text: the ids of the steps that are still to be reopened, as JSON
	Rename  Kind = "rename"  // LabelID: a label that has its new name; Text: its old one
	Merge   Kind = "merge"   // LabelID: a label that is to go; TargetID: the one that takes its tasks, if any
)

// Change is the rest of an operation. A task or a label has at most one of each kind: a later one replaces it.
type Change struct {
	ProjectID store.RowID
	Kind      Kind
	// ActorID is whom history credits. Their rights were checked in the first step.
	ActorID                   store.RowID
	TaskID, LabelID, TargetID store.RowID
	Text                      string
	// DoneID is the last task that was dealt with, for the kinds that go through tasks by id.
	DoneID store.RowID
}

// Save stores how far a change has come, and puts it at the back of the queue. It returns its place there. A change never gets an
// earlier place than it had, and those that its steps begin come after it.
func Save(tx *store.Tx, c Change) (place store.RowID, _ error) {
	// The new row comes first, or SQLite would use the old one's id again.
	place, err := tx.QueryID(`INSERT INTO unfinished_changes (project_id, kind, actor_id, task_id, label_id, target_id, text, done_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`, c.ProjectID, c.Kind, c.ActorID, c.TaskID, c.LabelID, c.TargetID, c.Text, c.DoneID)
	if err != nil {
		return 0, err
	}
	return place, tx.Exec(remove+` AND id <> $4`, c.Kind, c.TaskID, c.LabelID, place)
}

const remove = `DELETE FROM unfinished_changes WHERE kind = $1 AND (task_id = $2 OR label_id = $3)`

// Remove forgets a change, if it is stored.
func Remove(tx *store.Tx, c Change) error {
	return tx.Exec(remove, c.Kind, c.TaskID, c.LabelID)
}

// Next returns the project's first change in the queue, from a place on.
func Next(tx *store.Tx, projectID, from store.RowID) (c Change, found bool, err error) {
	err = tx.Row(`SELECT project_id, kind, actor_id, task_id, label_id, target_id, text, done_id FROM unfinished_changes
		WHERE project_id = $1 AND id >= $2 ORDER BY id LIMIT 1`, projectID, int64(from)).
		Scan(&c.ProjectID, &c.Kind, &c.ActorID, &c.TaskID, &c.LabelID, &c.TargetID, &c.Text, &c.DoneID)
	if sqldb.Missing(err) {
		return c, false, nil
	}
	return c, err == nil, err
}

// Covers reports whether a change of one of some kinds is under way on a task, or on one above it.
func Covers(tx *store.Tx, taskID store.RowID, kinds ...Kind) (bool, error) {
	found, err := sqldb.Values[Kind](tx.SQL, `SELECT u.kind FROM lineage l CROSS JOIN unfinished_changes u
		WHERE l.task_id = $1 AND u.task_id = l.ancestor_id`, taskID)
	return slices.ContainsFunc(found, func(k Kind) bool { return slices.Contains(kinds, k) }), err
}

// Within reports whether any change is under way on a task, or on one beneath it.
func Within(tx *store.Tx, taskID store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM unfinished_changes u CROSS JOIN lineage l WHERE l.ancestor_id = $1 AND l.task_id = u.task_id`, taskID)
}

// Opposing returns a task above or beneath a [Move]'s whose steps are being moved the other way, or zero.
func Opposing(tx *store.Tx, move Change) (taskID store.RowID, _ error) {
	return tx.QueryID(`SELECT min(u.task_id) FROM unfinished_changes u WHERE u.kind = $1 AND u.text <> $2 AND u.task_id <> $3
		AND (EXISTS (SELECT 1 FROM lineage WHERE ancestor_id = $3 AND task_id = u.task_id)
			OR EXISTS (SELECT 1 FROM lineage WHERE ancestor_id = u.task_id AND task_id = $3))`, Move, move.Text, move.TaskID)
}

// DeletesTasks reports whether one of a project's trees is being deleted.
func DeletesTasks(tx *store.Tx, projectID store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM unfinished_changes WHERE project_id = $1 AND kind = $2`, projectID, Delete)
}

// ChangesLabels reports whether one of a project's labels is being renamed, merged or deleted.
func ChangesLabels(tx *store.Tx, projectID store.RowID) (bool, error) {
	return tx.Exists(`SELECT 1 FROM unfinished_changes WHERE project_id = $1 AND label_id IS NOT NULL`, projectID)
}

// ParentIsCancelling is an SQL condition: the subtasks of the parent of a task t are being cancelled.
const ParentIsCancelling = `EXISTS (SELECT 1 FROM unfinished_changes u WHERE u.task_id = t.parent_id AND u.kind = 'cancel')`

// A step changes at most MaxTasks tasks. It ends sooner after StepTime, but never before MinTasks.
const (
	MinTasks = 20
	MaxTasks = 500
	StepTime = 200 * time.Millisecond
)

// Step counts what one transaction has done. The zero Step has done nothing.
type Step struct {
	// Size takes the place of MaxTasks, unless it is zero.
	Size int

	tasks int
	began time.Time
}

// Take reports whether there is room for one more task, and counts it if so.
func (s *Step) Take() bool {
	if s.Room() == 0 {
		return false
	}
	if s.tasks == 0 {
		s.began = time.Now()
	}
	s.tasks++
	return true
}

// Room is the most tasks that the step can still take.
func (s *Step) Room() int {
	if s.tasks >= MinTasks && time.Since(s.began) >= StepTime {
		return 0
	}
	return cmp.Or(s.Size, MaxTasks) - s.tasks
}
