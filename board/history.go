package board

import (
	"context"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

// History lists a task's events, newest first.
func (b *Board) History(ctx context.Context, a Actor, task string, p Paging) (Page[Event], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[Event], error) { return partOf(tx, task, "events", p, tx.event) })
}

func (tx *tx) event(id store.RowID) (Event, error) {
	var e Event
	var by, subject store.RowID
	var at store.Instant
	err := tx.Row(`SELECT actor_id, at, kind, field, subject_id, note, substr(old_value, 1, $2), substr(new_value, 1, $2)
		FROM events WHERE id = $1`, id, refusal.MaxLine).Scan(&by, &at, &e.Kind, &e.Field, &subject, &e.Note, &e.Before, &e.After)
	if err != nil {
		return e, err
	}
	e.At = at.Time()
	e.By, err = tx.Who(by)
	if err != nil || subject == 0 {
		return e, err
	}
	switch {
	case e.Kind == EventCommented:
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

// outOfScope stands in for the key of a task that the caller may not know of.
const outOfScope = "a task outside your scope"

func (tx *tx) hideOtherTask(e *Event, other store.RowID) error {
	if ok, err := tx.inTaskScope(other); ok || err != nil {
		return err
	}
	for _, key := range []*string{&e.Before, &e.After} {
		if *key != "" {
			*key = outOfScope
		}
	}
	return nil
}
