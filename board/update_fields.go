package board

import (
	"cmp"
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// editText changes the title and the description, which share the task's version.
func (tx *tx) editText(t *task, c *TaskChange) error {
	if c.Title == "" && c.Description == "" && !c.clears(PropDescription) {
		return nil
	}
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
