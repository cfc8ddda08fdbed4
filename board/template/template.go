// Package template stores saved trees of tasks, and fills in their inputs. Package board makes a template from a task, and tasks
// from a template.
package template

import (
	"fmt"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// The limits of templates.
const (
	MaxInProject = 100
	MaxSteps     = 501     // the top task and 500 more
	MaxBytes     = 1 << 20 // in all the texts of one template
	MaxInputs    = 20
	MaxDueInDays = 36_500

	// These hold for one start, however many sets of inputs it has.
	MaxSets         = 100
	MaxTasksStarted = 1000
	MaxBytesStarted = 4 << 20
)

// Summary is a template without its steps.
type Summary struct {
	// ID is random, and stays the same when the template is renamed.
	ID      string
	Project string
	// Name is unique in the project, whatever its case.
	Name string
	// Version counts edits, so that an edit or a start from an old page can be refused.
	Version int
	// Inputs are the names that its texts use, in the order of first use, without date.
	Inputs []string
	// Title is the top task's. Tasks counts the top task and all its steps.
	Title string
	Tasks int
	// AssigneeGone is set if any step's assignee can no longer work in the project.
	AssigneeGone bool
	UpdatedBy    *store.Who
	UpdatedAt    time.Time

	RowID store.RowID
}

// Template is a saved tree of tasks. {{name}} in its texts is an input, and {{date}} is the day on which it starts.
type Template struct {
	Summary
	// Steps holds the top task first, and every parent before its subtasks.
	Steps []Step
}

// Step is one task of a template. Its JSON is a stored format, which exports hold too.
type Step struct {
	// Parent and BlockedBy are indexes in [Template.Steps]. The top task's Parent is unused.
	Parent      int      `json:"parent,omitzero"`
	BlockedBy   []int    `json:"blocked_by,omitempty"`
	Ref         string   `json:"ref,omitzero"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitzero"`
	Priority    string   `json:"priority,omitzero"`
	Labels      []string `json:"labels,omitempty"`
	Checklist   []string `json:"checklist,omitempty"`
	// Assignee is stored by its ID. To give a step another, set one with no ID, whose Name is a name or an address.
	Assignee *store.Who `json:"-"`
	// AssigneeGone is set if the assignee can no longer work in the project. The template then starts nothing.
	AssigneeGone bool `json:"-"`
	NeedsReview  bool `json:"needs_review,omitzero"`
	Group        bool `json:"ends_with_subtasks,omitzero"`
	// Retries is nil, and ResultSchema empty, for a step that inherits them.
	Retries      *int   `json:"retries,omitzero"`
	ResultSchema string `json:"result_schema,omitzero"`
	// DueInDays counts from the day on which the template starts.
	DueInDays *int `json:"due_in_days,omitzero"`
}

// AssigneeID is zero for a step that is assigned to nobody.
func (s Step) AssigneeID() store.RowID {
	if s.Assignee == nil {
		return 0
	}
	return s.Assignee.ID
}

// Size is the number of bytes in the step's texts.
func (s Step) Size() int {
	size := len(s.Ref) + len(s.Title) + len(s.Description) + len(s.ResultSchema)
	for _, list := range [][]string{s.Labels, s.Checklist} {
		for _, text := range list {
			size += len(text)
		}
	}
	return size
}

// Input is the value for one {{name}}.
type Input struct {
	Name  string `json:"Name"`
	Value string `json:"Value"`
}

// Set holds the inputs for one copy of a template.
type Set struct {
	// Line, unless it is zero, is the number by which a refusal names the set.
	Line   int
	Inputs []Input
}

// InStep adds to an error which step it is about, as in "Step 3: ...". The top task's subtasks count from 1.
func InStep(index int, err error) error {
	if index == 0 {
		return about("The top task", err)
	}
	return about(fmt.Sprintf("Step %d", index), err)
}

// Refuse adds the set's line to an error, as in "Line 3: ...".
func (s Set) Refuse(err error) error {
	if s.Line == 0 {
		return err
	}
	return about(fmt.Sprintf("Line %d", s.Line), err)
}

func about(place string, err error) error {
	if err == nil {
		return nil
	}
	e := *refusal.Of(err)
	e.Message = place + ": " + e.Message
	return &e
}
