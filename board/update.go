package board

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/tasklink"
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

// newValue is what a field that can be cleared becomes.
func (c *TaskChange) newValue(p Property, given, old string) string {
	if c.clears(p) {
		return ""
	}
	return cmp.Or(given, old)
}

// UpdateTask changes a task. People can still correct an ended task's words; assistants cannot.
func (b *Board) UpdateTask(ctx context.Context, a Actor, c TaskChange) (Task, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Task, error) {
		t, err := tx.updateOnce(c)
		if err != nil {
			return Task{}, err
		}
		return tx.showTask(t)
	})
}

// updateOnce applies a change, unless its request id shows that it was applied before.
func (tx *tx) updateOnce(c TaskChange) (*task, error) {
	r, err := findRequest(tx, c.RequestID, c)
	if err != nil || r.seen() {
		return r.task, err
	}
	t, err := tx.update(c)
	if err != nil {
		return nil, err
	}
	return t, tx.saveRequest(r, t, "")
}

func (tx *tx) update(c TaskChange) (*task, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	t, holding, err := tx.findTaskAndRenew(c.Task, c.ClaimID)
	if err != nil {
		return nil, err
	}
	if err := tx.mayUpdate(t, &c, holding); err != nil {
		return nil, err
	}
	eventsBefore := t.project.LastEvent
	for _, edit := range []func(*task, *TaskChange) error{tx.editText, tx.editFields, tx.editRetries, tx.editLists, tx.editPlan} {
		if err := edit(t, &c); err != nil {
			return nil, err
		}
	}
	if t.project.LastEvent == eventsBefore {
		return t, nil
	}
	if err := tx.save(t); err != nil {
		return t, err
	}
	if len(c.RemoveBlockedBy) == 0 {
		return t, nil
	}
	return t, tx.endFreedGroupsBeneath(t)
}

// mayUpdate refuses a change that the caller may not make. holding says that the caller gave the id of the task's claim.
func (tx *tx) mayUpdate(t *task, c *TaskChange, holding bool) error {
	if err := t.mustNotBeQuestionOnly(); err != nil {
		return err
	}
	turnsReviewOff := c.NeedsReview != nil && !*c.NeedsReview && t.needsReview
	if turnsReviewOff && t.project.Policy.IsSet() {
		return errReviewStaysOn
	}
	if !tx.Me.IsAssistant() {
		if c.needsClaim() || len(c.AddBlockedBy) > 0 {
			return t.mustBeOpen()
		}
		return nil
	}
	if err := t.mustBeOpen(); err != nil {
		return err
	}
	if err := tx.mustNotBeUnderReview(t); err != nil {
		return err
	}
	switch {
	case turnsReviewOff:
		return Forbidden.Errorf("Only a person can turn review off.")
	case c.clears(PropAssignee) && tx.Me.TaskID != 0:
		return errAssignsOnlyItself
	case c.needsClaim() && t.claim != nil && !holding:
		return tx.alreadyClaimedError(t)
	}
	return nil
}

// editText changes the title and the description, which share the task's version.
func (tx *tx) editText(t *task, c *TaskChange) error {
	old, err := tx.description(t.id)
	if err != nil {
		return err
	}
	title, description := cmp.Or(c.Title, t.title), c.newValue(PropDescription, c.Description, old)
	if title == t.title && description == old {
		return nil
	}
	if stale := c.Version != 0 && c.Version != t.version; stale || c.Version == 0 && old != "" && description != old {
		e := Conflict.Errorf("Replacing a description needs the version that you read. %s is at version %d.", t.key(), t.version)
		if stale {
			e = Conflict.Errorf("%s was edited since you read it, and is at version %d now. Read it again and merge your change.", t.key(), t.version)
		}
		e.Version = t.version
		return e
	}
	if err := tx.recordChange(t, PropTitle, t.title, title); err != nil {
		return err
	}
	if err := tx.recordChange(t, PropDescription, old, description); err != nil {
		return err
	}
	t.title = title
	t.version++
	if err := tx.setDescription(t, description); err != nil {
		return err
	}
	if err := tx.mentionInEdit(t, old, description); err != nil {
		return err
	}
	return tx.indexTask(t)
}

func (tx *tx) editFields(t *task, c *TaskChange) (err error) {
	old := *t
	t.priority, t.needsReview = cmp.Or(c.Priority, t.priority), *cmp.Or(c.NeedsReview, &t.needsReview)
	t.due = c.newValue(PropDue, c.Due, t.due)
	if c.Progress != nil || c.clears(PropProgress) {
		t.progress = c.Progress
	}
	if c.Assignee != "" || c.clears(PropAssignee) {
		t.assigneeID, err = tx.reassign(t, c.Assignee)
		if err != nil {
			return err
		}
	}
	if c.Column != "" {
		to, err := tx.workingColumn(t, c.Column)
		if err != nil {
			return err
		}
		if to != t.home {
			t.moveHome(to)
			t.rank = t.project.bottomRank()
		}
	}
	t.statusMessage = c.newValue(PropStatusMessage, textutil.OneLine(c.StatusMessage), t.statusMessage)
	assignees, err := sliceutil.Map([]store.RowID{old.assigneeID, t.assigneeID}, tx.NameOf)
	if err != nil {
		return err
	}
	// Assignees are compared by id, since two people can share a name.
	if old.assigneeID != t.assigneeID {
		if err := tx.record(t, store.Event{Kind: EventChanged, Field: PropAssignee, Before: assignees[0], After: assignees[1]}); err != nil {
			return err
		}
	}
	err = sliceutil.ForEach([]store.Event{
		{Field: PropColumn, Before: old.home.Name, After: t.home.Name},
		{Field: PropPriority, Before: string(old.priority), After: string(t.priority)},
		{Field: PropDue, Before: old.due, After: t.due},
		{Field: PropNeedsReview, Before: strconv.FormatBool(old.needsReview), After: strconv.FormatBool(t.needsReview)},
		{Field: PropStatusMessage, Before: old.statusMessage, After: t.statusMessage},
		{Field: PropProgress, Before: percent(old.progress), After: percent(t.progress)},
	}, func(e store.Event) error { return tx.recordChange(t, e.Field, e.Before, e.After) })
	if err != nil {
		return err
	}
	return tx.takeStepsAlong(t, old.home)
}

func percent(progress *int) string {
	if progress == nil {
		return ""
	}
	return strconv.Itoa(*progress) + "%"
}

func (tx *tx) editLists(t *task, c *TaskChange) error {
	if len(c.AddLabels)+len(c.RemoveLabels) > 0 {
		if err := tx.changeLabels(t, c.AddLabels, c.RemoveLabels); err != nil {
			return err
		}
		if err := tx.indexTask(t); err != nil {
			return err
		}
	}
	if err := tx.changeLinks(t, c.AddLinks, c.RemoveLinks); err != nil {
		return err
	}
	if err := sliceutil.ForEach(c.RemoveChecklist, func(text string) error { return tx.removeChecklistItem(t, text) }); err != nil {
		return err
	}
	if err := tx.addItems(t, PropChecklist, "checklist_items", maxChecklist, c.AddChecklist, tx.addChecklistItem); err != nil {
		return err
	}
	if len(c.AddChecklist)+len(c.RemoveChecklist) > 0 {
		if err := tx.indexTask(t); err != nil {
			return err
		}
	}
	if err := tx.setChecked(t, c.Check, true); err != nil {
		return err
	}
	return tx.setChecked(t, c.Uncheck, false)
}

// changeLinks removes links and then adds others. Removing one that the task lacks changes nothing.
func (tx *tx) changeLinks(t *task, add, remove []string) error {
	err := cmp.Or(refusal.CheckCount("links", len(add), tasklink.Max), refusal.CheckCount("links", len(remove), tasklink.Max+tasklink.MaxOutsiders))
	if err != nil {
		return err
	}
	err = sliceutil.ForEach(remove, func(address string) error {
		address = strings.TrimSpace(address)
		if removed, err := tasklink.Remove(tx.Tx, t.id, address); !removed || err != nil {
			return err
		}
		return tx.recordChange(t, tasklink.PropLinks, address, "")
	})
	if err != nil {
		return err
	}
	return sliceutil.ForEach(add, func(address string) error {
		address = strings.TrimSpace(address)
		if added, err := tasklink.Add(tx.Tx, t.project.ID, t.id, address); !added || err != nil {
			return err
		}
		return tx.recordChange(t, tasklink.PropLinks, "", address)
	})
}

// editPlan changes the task's blockers and adds subtasks.
func (tx *tx) editPlan(t *task, c *TaskChange) error {
	if err := tx.changeBlockers(t, c.AddBlockedBy, c.RemoveBlockedBy); err != nil {
		return err
	}
	if len(c.AddSubtasks) == 0 {
		return nil
	}
	home, err := tx.queueFor(t)
	if err != nil {
		return err
	}
	if !tx.Me.IsAssistant() && t.home.Stage == BacklogStage {
		home = t.home
	}
	subtasks, err := tx.addSubtasks(t, c.AddSubtasks, home)
	if err != nil {
		return err
	}
	if err := tx.refuseCycles(subtasks); err != nil {
		return err
	}
	return sliceutil.ForEach(subtasks, func(s *task) error {
		if err := tx.refresh(s); err != nil {
			return err
		}
		return tx.recordChange(t, PropSubtasks, "", s.key())
	})
}

// reassign returns the id of a task's new assignee. It also accepts the current assignee's name when they could not be given
// the task now, so that a caller can send back what it read.
func (tx *tx) reassign(t *task, name string) (store.RowID, error) {
	id, err := tx.assignee(t.project, name)
	if err == nil || ErrorOf(err).Code != NotFound {
		return id, err
	}
	current, whoErr := tx.Who(t.assigneeID)
	if whoErr != nil {
		return t.assigneeID, whoErr
	}
	key := textutil.NameKey(name)
	if current != nil && (textutil.NameKey(current.Name) == key || textutil.NameKey(current.Address()) == key) {
		return t.assigneeID, nil
	}
	return 0, err
}

// addItems adds to one of a task's lists, with an event for each item that was not there.
func (tx *tx) addItems(t *task, list Property, table string, limit int, items []string, add func(*task, string) (bool, error)) error {
	if len(items) == 0 {
		return nil
	}
	for _, item := range items {
		added, err := add(t, item)
		if err != nil {
			return err
		}
		if added {
			if err := tx.recordChange(t, list, "", item); err != nil {
				return err
			}
		}
	}
	return tx.checkRowLimit("items in the "+string(list), table, t, limit)
}
