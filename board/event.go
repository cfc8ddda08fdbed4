package board

import (
	"time"

	"docket/board/internal/store"
	"docket/board/internal/wake"
)

var taskEvents = []EventKind{
	EventCreated, EventChanged, EventCommented, EventAttached, EventDetached, EventClaimed, EventReleased, EventAsked,
	EventSettled, EventCollected, EventCancelRequested, EventEnded, EventReopened, EventDeleted,
}

func isAboutQuestion(k EventKind) bool {
	return k == EventAsked || k == EventSettled || k == EventCollected
}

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

// Event is one line of a task's history. It is never edited.
type Event struct {
	At    time.Time
	By    *Who
	Kind  EventKind
	Field Property
	// Before and After are cut to their first 1,000 characters here, and stored whole.
	Before, After string
	Note          string
	Comment       *Comment
	Question      *Question
}

func (tx *tx) record(t *task, e store.Event) error {
	tx.Wake(wake.Task(t.id))
	if endsWaits(e.Kind) {
		tx.waitsMayEnd[t.id] = true
	}
	if e.Kind == EventAsked || e.Kind == EventSettled {
		if err := tx.wakeAncestors(t); err != nil {
			return err
		}
	}
	return tx.AppendEvent(t.project.ProjectRow, t.id, e)
}

// recordChange records nothing if nothing changed.
func (tx *tx) recordChange(t *task, field Property, before, after string) error {
	if before == after {
		return nil
	}
	return tx.record(t, store.Event{Kind: EventChanged, Field: field, Before: before, After: after})
}
