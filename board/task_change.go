package board

import (
	"cmp"
	"reflect"
	"slices"

	"docket/board/internal/refusal"
)

// The properties of a task.
const (
	PropTitle         Property = "title"
	PropDescription   Property = "description"
	PropColumn        Property = "column"
	PropPlace         Property = "place" // After: the column that it moved within
	PropPriority      Property = "priority"
	PropAssignee      Property = "assignee"
	PropDue           Property = "due"
	PropNeedsReview   Property = "needs_review"
	PropGroup         Property = "ends_with_subtasks"
	PropRetries       Property = "retries"
	PropResultSchema  Property = "result_schema"
	PropLabels        Property = "labels"
	PropBlockedBy     Property = "blocked_by"
	PropSubtasks      Property = "subtasks"
	PropParent        Property = "parent"     // Before, After: keys
	PropStepOrder     Property = "step_order" // Before: the step that it now follows, or After: the one that it now precedes
	PropSent          Property = "sent"       // After: SentAway or SentHere
	PropChecklist     Property = "checklist"
	PropChecked       Property = "checked"
	PropStatusMessage Property = "status_message"
	PropProgress      Property = "progress"
	PropAskedOf       Property = "asked_of" // Before, After: who may answer a question; Note: its prompt
	PropArchived      Property = "archived"
)

// TaskChange is a change to a task. Zero fields change nothing, and lists change by adding and removing,
// so that writers do not collide.
type TaskChange struct {
	Task string `json:"Task"`
	// ClaimID renews that claim, and stands in for Task. An assistant needs it to move a claimed task or report on it.
	ClaimID string `json:"ClaimID"`
	// Version is the one that was read. It is needed to replace a description that is not empty.
	Version int `json:"Version"`

	Title         string   `json:"Title"`
	Description   string   `json:"Description"`
	Column        string   `json:"Column"`
	Priority      Priority `json:"Priority"`
	Assignee      string   `json:"Assignee"`
	Due           string   `json:"Due"`
	NeedsReview   *bool    `json:"NeedsReview"`
	StatusMessage string   `json:"StatusMessage"`
	Progress      *int     `json:"Progress"`
	Retries       *int     `json:"Retries,omitzero"`
	// Parent moves the task, with its subtasks, beneath another task of its project.
	Parent string `json:"Parent,omitzero"`
	// Before places it above another step of its parent, or above a card of its column. After places it below one.
	Before string `json:"Before,omitzero"`
	After  string `json:"After,omitzero"`
	// Clear empties any of the [ClearableFields].
	Clear []Property `json:"Clear"`

	AddLabels       []string     `json:"AddLabels"`
	RemoveLabels    []string     `json:"RemoveLabels"`
	AddBlockedBy    []string     `json:"AddBlockedBy"`
	RemoveBlockedBy []string     `json:"RemoveBlockedBy"`
	AddSubtasks     []NewSubtask `json:"AddSubtasks"`
	AddChecklist    []string     `json:"AddChecklist"`
	RemoveChecklist []string     `json:"RemoveChecklist"`
	// AddLinks and RemoveLinks are web addresses.
	AddLinks    []string `json:"AddLinks,omitzero"`
	RemoveLinks []string `json:"RemoveLinks,omitzero"`
	// Check and Uncheck name checklist items by their text or their number.
	Check   []string `json:"Check"`
	Uncheck []string `json:"Uncheck"`
	// RequestID makes a retry safe: for 24 hours a repeat changes nothing, and returns the task as it is then.
	RequestID string `json:"RequestID"`
}

// clearableField is a field that a change can empty, and whether the change gives it a value.
type clearableField struct {
	name  Property
	given bool
}

func (c *TaskChange) clearable() []clearableField {
	return []clearableField{
		{PropDescription, c.Description != ""},
		{PropAssignee, c.Assignee != ""},
		{PropDue, c.Due != ""},
		{PropStatusMessage, c.StatusMessage != ""},
		{PropProgress, c.Progress != nil},
		{PropRetries, c.Retries != nil},
		{PropParent, c.Parent != ""},
	}
}

// ClearableFields lists what [TaskChange.Clear] takes.
func ClearableFields() (names []string) {
	for _, f := range new(TaskChange).clearable() {
		names = append(names, string(f.name))
	}
	return names
}

func (c *TaskChange) clears(p Property) bool { return slices.Contains(c.Clear, p) }

func (c *TaskChange) check() error {
	for _, p := range c.Clear {
		if err := refusal.CheckOneOf("field to clear", string(p), ClearableFields()...); err != nil {
			return err
		}
	}
	for _, f := range c.clearable() {
		if f.given && c.clears(f.name) {
			return Invalid.Errorf("The %s is both given and cleared. Do one or the other.", f.name)
		}
	}
	if c.Before != "" && c.After != "" {
		return Invalid.Errorf("Place the task either before another or after one.")
	}
	if c.Progress != nil && (*c.Progress < 0 || *c.Progress > 100) {
		return Invalid.Errorf("Progress is a number from 0 to 100.")
	}
	if c.Title != "" {
		if err := refusal.CheckLine("title", &c.Title, refusal.MaxLine); err != nil {
			return err
		}
	}
	return cmp.Or(
		refusal.CheckSize("description", c.Description, refusal.MaxBody),
		refusal.CheckLength("status message", c.StatusMessage, refusal.MaxLine),
		c.Priority.check(),
		checkDue(&c.Due),
		checkRetries(c.Retries),
		refusal.CheckLines("checklist item", &c.AddChecklist, refusal.MaxLine, maxChecklist),
		refusal.CheckCount("checklist items", max(len(c.Check), len(c.Uncheck), len(c.RemoveChecklist)), maxChecklist),
		refusal.CheckCount("blockers", max(len(c.AddBlockedBy), len(c.RemoveBlockedBy)), maxBlockers),
	)
}

// needsClaim reports whether the change moves the task or reports on its progress. On a claimed task, only the holder or a
// person may do that.
func (c *TaskChange) needsClaim() bool {
	return c.Column != "" || c.StatusMessage != "" || c.Progress != nil || c.clears(PropStatusMessage) || c.clears(PropProgress)
}

// movesInTree reports whether the change gives the task a parent or a place. On a claimed task, only the holder or a person may.
func (c *TaskChange) movesInTree() bool {
	return c.Parent != "" || c.clears(PropParent) || c.Before != "" || c.After != ""
}

// onlyLabelsAndLinks reports whether the change is to labels or links, and to nothing else. It looks at every field, so that
// one which is added later counts as something else.
func (c *TaskChange) onlyLabelsAndLinks() bool {
	rest := *c
	rest.Task, rest.ClaimID, rest.Version, rest.RequestID = "", "", 0, ""
	rest.AddLabels, rest.RemoveLabels, rest.AddLinks, rest.RemoveLinks = nil, nil, nil, nil
	for fields, i := reflect.ValueOf(rest), 0; i < fields.NumField(); i++ {
		if f := fields.Field(i); !f.IsZero() && (f.Kind() != reflect.Slice || f.Len() > 0) {
			return false
		}
	}
	return len(c.AddLabels)+len(c.RemoveLabels)+len(c.AddLinks)+len(c.RemoveLinks) > 0
}

// newValue is what a field that can be cleared becomes.
func (c *TaskChange) newValue(p Property, given, old string) string {
	if c.clears(p) {
		return ""
	}
	return cmp.Or(given, old)
}
