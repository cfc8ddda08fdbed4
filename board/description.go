package board

import (
	"context"
	"time"

	"docket/board/internal/diff3"
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

const changedByAnother = "Somebody else has changed this."

// TaskText is the text of a task that a person edits.
type TaskText struct {
	Title, Description string
}

// EarlierDescription is a task's description as it was until somebody replaced it.
type EarlierDescription struct {
	Text       string
	ReplacedBy *Who
	ReplacedAt time.Time
}

// collisions holds the fields that two people changed in different ways, each with a message for [Error.Fields].
type collisions map[string]string

// EditText applies a person's edit, which took a task's text from seen to wanted, to the text as it is now.
// If somebody else's change overlaps it, that is a [Conflict] whose Fields name the title or the description.
func (b *Board) EditText(ctx context.Context, a Actor, ref string, seen, wanted TaskText) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "merge an edit", func(tx *tx, t *task) error { return tx.mergeEdit(t, seen, wanted) })
}

// mergeEdit makes a three-way merge of an edit with the task's present title and description, and saves it.
func (tx *tx) mergeEdit(t *task, seen, wanted TaskText) (err error) {
	if wanted.Title != seen.Title {
		if err := refusal.CheckLine("title", &wanted.Title, refusal.MaxLine); err != nil {
			return err
		}
	}
	if err := refusal.CheckSize("description", wanted.Description, refusal.MaxBody); err != nil {
		return err
	}
	c := TaskChange{Task: t.publicID, Version: t.version, Title: t.title}
	c.Description, err = tx.description(t.id)
	if err != nil {
		return err
	}
	collided := collisions{}
	merge(collided, string(PropTitle), &c.Title, seen.Title, wanted.Title)
	mergeText(collided, string(PropDescription), &c.Description, seen.Description, wanted.Description)
	if err := collided.refusal(); err != nil {
		return err
	}
	if c.Description == "" {
		c.Clear = []Property{PropDescription}
	}
	_, err = tx.update(c)
	return err
}

// EarlierDescription returns, whole, the description that an event replaced. event is that event's cursor in [Board.History].
func (b *Board) EarlierDescription(ctx context.Context, a Actor, ref, event string) (EarlierDescription, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (EarlierDescription, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return EarlierDescription{}, err
		}
		return tx.earlierDescription(t, event)
	})
}

func (tx *tx) earlierDescription(t *task, event string) (d EarlierDescription, _ error) {
	missing := NotFound.Errorf("%s has no such earlier description.", t.key())
	key, err := store.ParseCursor(event, 1)
	if err != nil {
		return d, missing
	}
	var by store.RowID
	var at store.Instant
	err = tx.Row(`SELECT old_value, actor_id, at FROM events WHERE id = $1 AND task_id = $2 AND kind = $3 AND field = $4`,
		key[0], t.id, EventChanged, PropDescription).Scan(&d.Text, &by, &at)
	if sqldb.Missing(err) {
		return d, missing
	}
	if err != nil {
		return d, err
	}
	d.ReplacedAt = at.Time()
	d.ReplacedBy, err = tx.Who(by)
	return d, err
}

// PutBackDescription is [Board.EditText] for an edit from seen to an [EarlierDescription].
func (b *Board) PutBackDescription(ctx context.Context, a Actor, ref, event, seen string) (Task, error) {
	return b.actAsPerson(ctx, a, ref, "put back a description", func(tx *tx, t *task) error {
		earlier, err := tx.earlierDescription(t, event)
		if err != nil {
			return err
		}
		return tx.mergeEdit(t, TaskText{Description: seen}, TaskText{Description: earlier.Text})
	})
}

// merge applies an edit that took a field from seen to wanted. A field that the editor left alone keeps what it holds now.
func merge[T comparable](c collisions, field string, now *T, seen, wanted T) {
	switch {
	case wanted == seen:
	case *now == seen || *now == wanted:
		*now = wanted
	default:
		c[field] = changedByAnother
	}
}

// mergeText is merge for a text of many lines, in which changes collide only where they overlap.
func mergeText(c collisions, field string, now *string, seen, wanted string) {
	base, theirs, mine := textutil.LineEnds.Replace(seen), textutil.LineEnds.Replace(*now), textutil.LineEnds.Replace(wanted)
	switch {
	case mine == base || mine == theirs:
	case theirs == base:
		*now = wanted
	default:
		if merged, ok := diff3.Merge(base, theirs, mine); ok {
			*now = merged
		} else {
			c[field] = changedByAnother
		}
	}
}

func (c collisions) refusal() error {
	if len(c) == 0 {
		return nil
	}
	e := Conflict.Errorf("Somebody else has changed the same part meanwhile, so nothing was saved. Take what you need from theirs, and choose to replace it.")
	e.Fields = c
	return e
}
