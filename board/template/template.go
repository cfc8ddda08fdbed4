// Package template stores saved trees of tasks, and fills in their inputs. Package board makes a template from a task, and tasks
// from a template.
package template

import (
	"time"

	"docket/board/internal/store"
)

// Template is a saved tree of tasks. {{name}} in its texts is an input, and {{date}} is the day on which it starts.
type Template struct {
	// ID is random, and stays the same when the template is renamed.
	ID      string
	Project string
	// Name is unique in the project, whatever its case.
	Name string
	// Version counts edits, so that an edit or a start from an old page can be refused.
	Version int
	// Inputs are the names that its texts use, in the order of first use, without date.
	Inputs []string
	// Steps holds the top task first, and every parent before its subtasks.
	Steps     []Step
	UpdatedBy *store.Who
	UpdatedAt time.Time
}

// Step is one task of a template.
type Step struct {
	// Parent and BlockedBy are indexes in [Template.Steps]. The top task's Parent is unused.
	Parent      int
	BlockedBy   []int
	Ref         string
	Title       string
	Description string
	Priority    string
	Labels      []string
	Checklist   []string
	Assignee    *store.Who
	// AssigneeGone is set if the assignee can no longer work in the project. The template then starts nothing.
	AssigneeGone bool
	NeedsReview  bool
	Group        bool
	// Retries is nil, and ResultSchema empty, for a step that inherits them.
	Retries      *int
	ResultSchema string
	// DueInDays counts from the day on which the template starts.
	DueInDays *int
}

// Input is the value for one {{name}}.
type Input struct {
	Name  string `json:"Name"`
	Value string `json:"Value"`
}
