package board

import (
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/wake"
)

// EventKind says what an [Event] records.
type EventKind string

// The kinds of event.
const (
	EventCreated         EventKind = "created"          // After: the title
	EventChanged         EventKind = "changed"          // Field, Before, After; for a list, the item removed or added
	EventCommented       EventKind = "commented"        // Comment
	EventAttached        EventKind = "attached"         // After: the file's name
	EventDetached        EventKind = "detached"         // Before: the name of the file that was removed
	EventClaimed         EventKind = "claimed"          // Before, After: columns; Note: the instance
	EventReleased        EventKind = "released"         // Before: the holder; After: a ClaimEnding; Note
	EventAsked           EventKind = "asked"            // Question
	EventSettled         EventKind = "settled"          // Question; After: its QuestionState; Note
	EventCollected       EventKind = "collected"        // Question
	EventCancelRequested EventKind = "cancel_requested" // Note: the reason
	EventEnded           EventKind = "ended"            // Before, After: statuses; Note: the summary
	EventReopened        EventKind = "reopened"         // Before, After: statuses; Note
	EventDeleted         EventKind = "deleted"          // Before: the key of the task or subtask
	eventConfigured      EventKind = "configured"       // a project's setting; it belongs to no task
)

var taskEvents = []EventKind{
	EventCreated, EventChanged, EventCommented, EventAttached, EventDetached, EventClaimed, EventReleased, EventAsked,
	EventSettled, EventCollected, EventCancelRequested, EventEnded, EventReopened, EventDeleted,
}

func (k EventKind) isAboutQuestion() bool {
	return k == EventAsked || k == EventSettled || k == EventCollected
}

// Property names what an [EventChanged] changed.
type Property string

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

type event struct {
	kind          EventKind
	field         Property
	subject       rowID
	before, after string
	note          string
}

func (tx *tx) record(t *task, e event) error {
	tx.topics[wake.Task(t.id)] = true
	if e.kind.endsWaits() {
		tx.stirred[t.id] = true
	}
	if e.kind == EventAsked || e.kind == EventSettled {
		if err := tx.wakeAncestors(t); err != nil {
			return err
		}
	}
	return tx.appendEvent(t.project, t.id, e)
}

// recordChange records nothing if nothing changed.
func (tx *tx) recordChange(t *task, field Property, before, after string) error {
	if before == after {
		return nil
	}
	return tx.record(t, event{kind: EventChanged, field: field, before: before, after: after})
}

func (tx *tx) recordSetting(p *project, field Property, before, after string) error {
	if before == after {
		return nil
	}
	return tx.appendEvent(p, 0, event{kind: eventConfigured, field: field, before: before, after: after})
}

func (tx *tx) appendEvent(p *project, taskID rowID, e event) error {
	if err := tx.insertEvent(p, taskID, tx.me.id, tx.now, e); err != nil {
		return err
	}
	if err := tx.storeLastEvent(p); err != nil {
		return err
	}
	return tx.announce(p, taskID, e)
}

func (tx *tx) insertEvent(p *project, taskID, by rowID, at instant, e event) error {
	return tx.Exec(insertEvent, p.nextEvent(taskID, by, at, e)...)
}

const eventColumns = `events (project_id, seq, task_id, actor_id, at, kind, field, subject_id, note, old_value, new_value)`

var insertEvent = sqldb.InsertOf(eventColumns, 1)

// nextEvent numbers an event, and gives its values for eventColumns.
func (p *project) nextEvent(taskID, by rowID, at instant, e event) []any {
	p.lastEvent++
	return []any{p.id, p.lastEvent, taskID, by, at, e.kind, e.field, e.subject, e.note, e.before, e.after}
}

func (tx *tx) storeLastEvent(p *project) error {
	tx.topics[wake.Project(p.id)] = true
	return tx.Exec(`UPDATE projects SET last_event = $2, last_number = $3 WHERE id = $1`, p.id, p.lastEvent, p.lastNumber)
}
