package board

import (
	"cmp"
	"slices"

	"docket/board/internal/refusal"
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
	// Clear empties any of the [ClearableFields].
	Clear []Property `json:"Clear"`

	AddLabels       []string     `json:"AddLabels"`
	RemoveLabels    []string     `json:"RemoveLabels"`
	AddBlockedBy    []string     `json:"AddBlockedBy"`
	RemoveBlockedBy []string     `json:"RemoveBlockedBy"`
	AddSubtasks     []NewSubtask `json:"AddSubtasks"`
	AddChecklist    []string     `json:"AddChecklist"`
	RemoveChecklist []string     `json:"RemoveChecklist"`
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
		refusal.CheckLines("label", &c.AddLabels, refusal.MaxName, maxLabels),
		refusal.CheckLines("label", &c.RemoveLabels, refusal.MaxName, maxLabels),
		refusal.CheckLines("checklist item", &c.AddChecklist, refusal.MaxLine, maxChecklist),
		refusal.CheckCount("checklist items", max(len(c.Check), len(c.Uncheck), len(c.RemoveChecklist)), maxChecklist),
		refusal.CheckCount("blockers", max(len(c.AddBlockedBy), len(c.RemoveBlockedBy)), maxBlockers),
	)
}

// reports says whether the change is one that only a claim's holder, or a person, may make.
func (c *TaskChange) reports() bool {
	return c.Column != "" || c.StatusMessage != "" || c.Progress != nil || c.clears(PropStatusMessage) || c.clears(PropProgress)
}

// newValue is what a field that can be cleared becomes.
func (c *TaskChange) newValue(p Property, given, old string) string {
	if c.clears(p) {
		return ""
	}
	return cmp.Or(given, old)
}
