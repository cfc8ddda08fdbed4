package board

import (
	"cmp"
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/wake"
)

// outOfScope stands in for the key of a task that the caller may not know of.
const outOfScope = "a task outside your scope"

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
	// Imported is set for an [EventPermissionUsed] that only a file vouches for.
	Imported bool
}

var taskEvents = []EventKind{
	EventCreated, EventChanged, EventCommented, EventSeen, EventAttached, EventDetached, EventClaimed, EventReleased, EventAsked,
	EventAgreed, EventSettled, EventCollected, EventCancelRequested, EventEnded, EventReopened, EventDeleted, EventPermissionUsed,
	EventRetried, EventSchedule,
}

// History lists a task's events, newest first.
func (b *Board) History(ctx context.Context, a Actor, task string, p Paging) (Page[Event], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[Event], error) { return pageOfTaskRows(tx, task, "events", p, tx.event) })
}

// event loads an event by its row id, with its comment or question.
func (tx *tx) event(id store.RowID) (Event, error) {
	var e Event
	var by, subject store.RowID
	var at store.Instant
	err := tx.Row(`SELECT actor_id, at, kind, field, subject_id, note, substr(old_value, 1, $2), substr(new_value, 1, $2)
		FROM events WHERE id = $1`, id, refusal.MaxLine).Scan(&by, &at, &e.Kind, &e.Field, &subject, &e.Note, &e.Before, &e.After)
	if err != nil {
		return e, err
	}
	e.At, e.Imported = at.Time(), e.Kind == EventPermissionUsed && subject == 0
	if e.Kind == EventChanged && (e.Field == PropParent || e.Field == PropSubtasks || e.Field == PropStepOrder) {
		if err := cmp.Or(tx.hideKey(&e.Before), tx.hideKey(&e.After)); err != nil {
			return e, err
		}
	}
	e.By, err = tx.Who(by)
	if err != nil || subject == 0 || e.Kind == EventPermissionUsed {
		return e, err
	}
	switch {
	case isAboutComment(e.Kind):
		c, err := tx.comment(subject)
		e.Comment = &c
		return e, err
	case isAboutQuestion(e.Kind):
		q, err := tx.showQuestion(subject)
		e.Question = &q
		return e, err
	default:
		return e, tx.hideOtherTask(&e, subject)
	}
}

func isAboutComment(k EventKind) bool { return k == EventCommented || k == EventSeen }

func isAboutQuestion(k EventKind) bool {
	return k == EventAsked || k == EventAgreed || k == EventSettled || k == EventCollected
}

// hideOtherTask replaces the key of another task in an event, such as a blocker's, if that task is outside the caller's scope.
func (tx *tx) hideOtherTask(e *Event, other store.RowID) error {
	ok, err := tx.inTaskScope(other)
	if err != nil {
		return err
	}
	if ok {
		return nil
	}
	for _, key := range []*string{&e.Before, &e.After} {
		if *key != "" {
			*key = outOfScope
		}
	}
	return nil
}

// hideKey replaces the key of a parent or a subtask, unless that task is now in the caller's scope.
func (tx *tx) hideKey(key *string) error {
	if *key == "" || tx.Me.TaskID == 0 {
		return nil
	}
	id, err := tx.taskID(*key)
	if err != nil {
		return err
	}
	ok, err := tx.inTaskScope(id)
	if !ok {
		*key = outOfScope
	}
	return err
}

// record appends an event to a task's history, and arranges to wake whoever waits on the task.
func (tx *tx) record(t *task, e store.Event) error {
	tx.Wake(wake.Task(t.id))
	tx.changed[t.id] = true
	if endsWaits(e.Kind) {
		tx.waitsMayEnd[t.id] = true
	}
	if e.Kind == EventAsked || e.Kind == EventSettled {
		if err := tx.wakeAncestors(t); err != nil {
			return err
		}
		if err := tx.noteQuestion(e.Subject, e.Kind); err != nil {
			return err
		}
	}
	return tx.AppendEvent(t.project.ProjectRow, t.id, e)
}

// recordChange records that a field changed, unless before and after are the same.
func (tx *tx) recordChange(t *task, field Property, before, after string) error {
	if before == after {
		return nil
	}
	return tx.record(t, store.Event{Kind: EventChanged, Field: field, Before: before, After: after})
}
