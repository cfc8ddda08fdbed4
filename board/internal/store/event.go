package store

import (
	"cmp"
	"fmt"

	"docket/board/internal/sqldb"
	"docket/board/internal/wake"
)

// EventKind says what an [Event] records.
type EventKind string

// The kinds of event. Beside each is what the event's fields hold.
const (
	EventCreated         EventKind = "created"          // After: the title
	EventChanged         EventKind = "changed"          // Field, Before, After; for a list, the item removed or added
	EventCommented       EventKind = "commented"        // Comment
	EventSeen            EventKind = "seen"             // Comment: a message, which the event's author has seen
	EventAttached        EventKind = "attached"         // After: the file's name
	EventDetached        EventKind = "detached"         // Before: the name of the file that was removed
	EventClaimed         EventKind = "claimed"          // Before, After: columns; Note: the instance
	EventReleased        EventKind = "released"         // Before: the holder; After: a ClaimEnding; Note
	EventAsked           EventKind = "asked"            // Question
	EventAgreed          EventKind = "agreed"           // Question: one approval under a policy, which is no answer; After: "1 of 2"; Field; Note
	EventSettled         EventKind = "settled"          // Question; After: its QuestionState; Note
	EventCollected       EventKind = "collected"        // Question
	EventCancelRequested EventKind = "cancel_requested" // Note: the reason
	EventEnded           EventKind = "ended"            // Before, After: statuses; Note: the summary
	EventReopened        EventKind = "reopened"         // Before, After: statuses; Note
	EventRetried         EventKind = "retried"          // an attempt failed, and the task goes on; After: "1 of 2"; Note: the summary
	EventDeleted         EventKind = "deleted"          // Before: the key of the task or subtask
	EventConfigured      EventKind = "configured"       // a project's setting; it belongs to no task
	EventBudgetSpent     EventKind = "budget_spent"     // Before: the budget; After: the month's cost; Note; it belongs to no task
)

// A comment's later events. Once it is deleted, each of its events has its public id in Before, and no Subject.
const (
	EventCommentEdited  EventKind = "comment_edited"  // Comment
	EventCommentDeleted EventKind = "comment_deleted" // Comment; After: its author's name, if somebody else deleted it
)

// EventPermissionUsed records that a standing permission allowed a call. Field is the tool, Before the permission's id, After
// its maker's name, and Note the commands or paths. It belongs to no task if the call did not.
const EventPermissionUsed EventKind = "permission.used"

// EventSchedule records what happened to a schedule, or what it did. Field says which, such as "paused". Before is the schedule's
// id, After its template's name, and Note the cause, or else its times in words. Only "started" belongs to a task.
const EventSchedule EventKind = "schedule"

// Property names what an [EventChanged] changed.
type Property string

// Event is one entry in a project's history. Its [EventKind] says which fields are set.
type Event struct {
	Kind          EventKind
	Field         Property
	Subject       RowID // the row that the event is about, such as a comment or a question
	Before, After string
	Note          string
}

// EventColumns names the events table and its columns, for an INSERT of the values from [ProjectRow.NextEvent].
const EventColumns = `events (project_id, seq, task_id, actor_id, at, kind, field, subject_id, note, old_value, new_value)`

var insertEvent = sqldb.InsertOf(EventColumns, 1)

// RecordSetting records a change to one of a project's settings. It does nothing if the value is the same.
func (tx *Tx) RecordSetting(p *ProjectRow, field Property, before, after string) error {
	if before == after {
		return nil
	}
	return tx.AppendEvent(p, 0, Event{Kind: EventConfigured, Field: field, Before: before, After: after})
}

// AppendEvent records an event by the caller, wakes the project's waits and queues its notifications. taskID is zero for an
// event that belongs to no task.
func (tx *Tx) AppendEvent(p *ProjectRow, taskID RowID, e Event) error {
	if err := tx.guardEvent(p, e.Kind); err != nil {
		return err
	}
	if err := tx.InsertEvent(p, taskID, tx.Me.ID, tx.Now, e); err != nil {
		return err
	}
	if err := tx.StoreLastEvent(p); err != nil || p.IsDeleted() {
		return err
	}
	return tx.Hooks.EventAppended(p, taskID, e)
}

// InsertEvent only stores an event, with the given author and time, and notifies nobody. Call [Tx.StoreLastEvent] after the
// last one.
func (tx *Tx) InsertEvent(p *ProjectRow, taskID, by RowID, at Instant, e Event) error {
	return tx.Exec(insertEvent, p.NextEvent(taskID, by, at, e)...)
}

// NextEvent gives an event the project's next number, and returns its values for [EventColumns].
func (p *ProjectRow) NextEvent(taskID, by RowID, at Instant, e Event) []any {
	p.LastEvent++
	return []any{p.ID, p.LastEvent, taskID, by, at, e.Kind, e.Field, e.Subject, e.Note, e.Before, e.After}
}

// StoreLastEvent saves the project's counters of events and tasks, and wakes the waits that watch the project.
func (tx *Tx) StoreLastEvent(p *ProjectRow) error {
	tx.Wake(wake.Project(p.ID))
	return tx.Exec(`UPDATE projects SET last_event = $2, last_number = $3 WHERE id = $1`, p.ID, p.LastEvent, p.LastNumber)
}

// RecordAccountChange adds a line to the admins' log of changes to access. It fills format's first verb with the subject's
// email address or, for an assistant, its name.
func (tx *Tx) RecordAccountChange(format string, subject RowID, args ...any) error {
	who, err := tx.Who(subject)
	if err != nil {
		return err
	}
	return tx.NoteAccountChange(fmt.Sprintf(format, append([]any{cmp.Or(who.Email, who.Name)}, args...)...))
}

// NoteAccountChange adds a ready-made line to the log of [Tx.RecordAccountChange].
func (tx *Tx) NoteAccountChange(what string) error {
	return tx.Exec(`INSERT INTO account_changes (actor_id, what, at) VALUES ($1, $2, $3)`, tx.Me.ID, what, tx.Now)
}
