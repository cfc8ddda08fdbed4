package board

import (
	"cmp"
	"context"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/undo"
)

// UndoOffer is a change that the person can take back.
type UndoOffer struct {
	undo.Change
	// Key is that of the change's task.
	Key string
}

// UndoOffer returns the actor's change that was made under an id from [undo.Offering]. It is [NotFound] if that change cannot
// be undone, or no longer can.
func (b *Board) UndoOffer(ctx context.Context, a Actor, id undo.ID) (UndoOffer, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (UndoOffer, error) {
		c, t, err := tx.findUndo(id)
		if err != nil {
			return UndoOffer{}, err
		}
		return UndoOffer{c, t.key()}, nil
	})
}

// Undo takes back one of the actor's changes, as an ordinary change with its own events. If somebody has since changed what it
// would restore, it is a [Conflict] that says so, and nothing is restored.
func (b *Board) Undo(ctx context.Context, a Actor, id undo.ID) error {
	return b.inTx(ctx, a, store.Write, func(tx *tx) error {
		c, t, err := tx.findUndo(id)
		if err != nil {
			return err
		}
		if err := tx.undoMove(t, c); err != nil {
			return err
		}
		if err := tx.undoArchiving(c); err != nil {
			return err
		}
		for _, name := range c.Labels {
			if err := tx.putBackLabel(t, name, c.LastEvent); err != nil {
				return err
			}
		}
		for _, item := range slices.Backward(c.Items) {
			if err := tx.putBackItem(t, item, c.LastEvent); err != nil {
				return err
			}
		}
		return undo.Remove(tx.Tx, id)
	})
}

func (tx *tx) findUndo(id undo.ID) (undo.Change, *task, error) {
	c, err := undo.Find(tx.Tx, id)
	if err != nil {
		return c, nil, err
	}
	t, err := tx.taskToRestore(c.Task)
	return c, t, err
}

func (tx *tx) taskToRestore(publicID string) (*task, error) {
	id, err := tx.taskID(publicID)
	if err != nil {
		return nil, err
	}
	return tx.visibleTask(id, NotFound.Errorf("A task of that change was deleted, or you no longer have access to it, so nothing was undone."))
}

func notUndone(t *task, happened string) error {
	return Conflict.Errorf("%s %s since, so nothing was undone.", t.key(), happened).Matching(ErrChanged)
}

// eventsAfter lists a task's events that came after the one with this number, oldest first.
func (tx *tx) eventsAfter(taskID store.RowID, seq int64) ([]store.Event, error) {
	return sqldb.All(tx.SQL, func(r sqldb.Row) (e store.Event, err error) {
		err = r.Scan(&e.Kind, &e.Field, &e.Before, &e.After)
		return e, err
	}, `SELECT kind, field, substr(old_value, 1, $3), substr(new_value, 1, $3) FROM events WHERE task_id = $1 AND seq > $2 ORDER BY id`,
		taskID, seq, refusal.MaxLine)
}

// displacedAfter says what has changed a task's place or its holder after an event. It is empty if nothing has.
func (tx *tx) displacedAfter(taskID store.RowID, seq int64) (string, error) {
	events, err := tx.eventsAfter(taskID, seq)
	for _, e := range slices.Backward(events) {
		if words := displacement(e); words != "" {
			return words, nil
		}
	}
	return "", err
}

func displacement(e store.Event) string {
	switch e.Kind {
	case EventCreated:
		return "has been added"
	case EventClaimed:
		return "has been claimed"
	case EventReleased, EventRetried:
		return "has lost its holder"
	case EventEnded:
		return "has ended as " + e.After
	case EventReopened:
		return "has been reopened"
	case EventChanged:
		return map[Property]string{
			PropColumn: "has been moved", PropPlace: "has been moved", PropParent: "has been given another parent",
			PropGroup: "has been grouped or ungrouped", PropArchived: "has been put back",
		}[e.Field]
	}
	return ""
}

func (tx *tx) mustNotBeDisplaced(t *task, seq int64) error {
	happened, err := tx.displacedAfter(t.id, seq)
	if err != nil || happened == "" {
		return err
	}
	return notUndone(t, happened)
}

func (tx *tx) undoMove(t *task, c undo.Change) error {
	if c.Move == nil {
		return nil
	}
	steps, err := sliceutil.Map(c.Move.Steps, func(p undo.Place) (*task, error) { return tx.taskToRestore(p.Task) })
	if err != nil {
		return err
	}
	involved := append([]*task{t}, steps...)
	if t.group && c.Move.To != "" {
		// A step that was added or handed back meanwhile was placed by the group's new column, and would be left behind there.
		changed, err := tx.tasksFrom(`SELECT l.task_id FROM lineage l WHERE l.ancestor_id = $1 AND l.task_id <> $1
			AND EXISTS (SELECT 1 FROM events e WHERE e.task_id = l.task_id AND e.seq > $2) ORDER BY l.task_id`, t.id, c.LastEvent)
		if err != nil {
			return err
		}
		involved = append(involved, slices.DeleteFunc(changed, func(s *task) bool { return s.status.Ended() || s.claim != nil })...)
	}
	if err := sliceutil.ForEach(involved, func(s *task) error { return tx.mustNotBeDisplaced(s, c.LastEvent) }); err != nil {
		return err
	}
	if t.status == InputRequired {
		return notUndone(t, "has had a new question")
	}
	from := c.Move.From
	from.Rank, err = tx.formerRank(t, c)
	if err != nil {
		return err
	}
	if err := tx.restoreStatusMessage(t, c); err != nil {
		return err
	}
	if err := tx.restorePlace(t, from); err != nil {
		return err
	}
	for i, step := range steps {
		if err := tx.restorePlace(step, c.Move.Steps[i]); err != nil {
			return err
		}
	}
	return nil
}

// formerRank is the rank that puts a card back where it was. That is its old one, unless [tx.rankIn] has since shifted the cards
// around it to make room. The card that was beneath it shows by how much, if nobody has moved that one.
func (tx *tx) formerRank(t *task, c undo.Change) (int64, error) {
	m := c.Move
	home := t.project.columnByID(m.From.Column)
	if home == nil || m.Below == 0 {
		return m.From.Rank, nil
	}
	below, err := tx.nextPlace(home, t, `id = $3`, m.Below)
	if err != nil || below == nil {
		return m.From.Rank, err
	}
	if happened, err := tx.displacedAfter(below.id, c.LastEvent); err != nil || happened != "" {
		return m.From.Rank, err
	}
	return below.rank - m.Gap, nil
}

// restoreStatusMessage puts back the note that the move cleared, unless somebody has written another.
func (tx *tx) restoreStatusMessage(t *task, c undo.Change) error {
	if c.Move.StatusMessage == "" {
		return nil
	}
	events, err := tx.eventsAfter(t.id, c.LastEvent)
	if !slices.ContainsFunc(events, func(e store.Event) bool { return e.Field == PropStatusMessage }) {
		t.statusMessage = c.Move.StatusMessage
	}
	return err
}

func (tx *tx) restorePlace(t *task, p undo.Place) error {
	home := t.project.columnByID(p.Column)
	if home == nil {
		return Conflict.Errorf("The column that %s was in has been removed since, so nothing was undone.", t.key())
	}
	e := store.Event{Kind: EventChanged, Field: PropColumn, Before: t.home.Name, After: home.Name}
	if home == t.home {
		e.Field, e.Before = PropPlace, ""
	}
	if err := tx.record(t, e); err != nil {
		return err
	}
	t.home, t.rank, t.readyAt = home, p.Rank, p.ReadyAt
	return tx.save(t)
}

// undoArchiving puts back only what the change archived. A subtask that had been archived before it stays so.
func (tx *tx) undoArchiving(c undo.Change) error {
	was := map[store.RowID]undo.Archived{}
	tasks, err := sliceutil.Map(c.Archived, func(a undo.Archived) (*task, error) {
		t, err := tx.taskToRestore(a.Task)
		if err != nil {
			return nil, err
		}
		was[t.id] = a
		return t, tx.mustNotBeDisplaced(t, c.LastEvent)
	})
	if err != nil {
		return err
	}
	// Parents come first, since whether a failure is stuck depends on those above it.
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(a.depth, b.depth) })
	for _, t := range tasks {
		if err := tx.setArchived(t, false); err != nil {
			return err
		}
		if _, withParent := was[t.parentID]; withParent {
			continue
		}
		// A subtask that failed after the archiving is not among the tasks, but was hidden by them.
		if err := tx.uncoverFailures(t); err != nil {
			return err
		}
	}
	return sliceutil.ForEach(tasks, func(t *task) error {
		a := was[t.id]
		if a.StuckSince == 0 {
			return nil
		}
		return tx.Exec(`UPDATE stuck SET since = $2, dismissed = $3 WHERE task_id = $1`, t.id, a.StuckSince, a.Dismissed)
	})
}

// addedAfter reports whether an entry for which same is true was added to one of a task's lists after an event.
func (tx *tx) addedAfter(t *task, seq int64, list Property, same func(string) bool) (bool, error) {
	events, err := tx.eventsAfter(t.id, seq)
	return slices.ContainsFunc(events, func(e store.Event) bool { return e.Field == list && same(e.After) }), err
}

func (tx *tx) putBackLabel(t *task, name string, seq int64) error {
	added, err := tx.addedAfter(t, seq, PropLabels, func(other string) bool { return textutil.NameKey(other) == textutil.NameKey(name) })
	if err != nil {
		return err
	}
	if added {
		return notUndone(t, "has been given the label "+textutil.Quote(name)+" again")
	}
	label, err := tx.labelNamed(t.project, name)
	if err != nil {
		return err
	}
	if label.id == 0 {
		return Conflict.Errorf("The label %s has been renamed or deleted since, so nothing was undone.", textutil.Quote(name))
	}
	_, err = tx.update(TaskChange{Task: t.publicID, AddLabels: []string{label.name}})
	return err
}

func (tx *tx) putBackItem(t *task, item undo.Item, seq int64) error {
	added, err := tx.addedAfter(t, seq, PropChecklist, func(other string) bool { return other == item.Text })
	if err != nil {
		return err
	}
	if added {
		return notUndone(t, "has been given the item "+textutil.Quote(item.Text)+" again")
	}
	if _, err := tx.update(TaskChange{Task: t.publicID, AddChecklist: []string{item.Text}}); err != nil {
		return err
	}
	rows, err := tx.checklist(t)
	if err != nil {
		return err
	}
	// The item is now the last. Items are ordered by their rows, so each from its place on moves down one row.
	others := slices.Clone(rows[:len(rows)-1])
	at := formerIndex(others, item)
	wanted := slices.Insert(others, at, ChecklistItem{Text: item.Text, Done: item.Done})
	for i := at; i < len(rows); i++ {
		if err := tx.Exec(`UPDATE checklist_items SET text = $2, done = $3 WHERE id = $1`, rows[i].id, wanted[i].Text, wanted[i].Done); err != nil {
			return err
		}
	}
	if !item.Done {
		return nil
	}
	return tx.recordChange(t, PropChecked, "", item.Text)
}

// formerIndex finds a removed item's place by a neighbour that is still there, since others may have gone too.
func formerIndex(items []ChecklistItem, item undo.Item) int {
	if i := indexOfItem(items, item.Previous); i >= 0 {
		return i + 1
	}
	if i := indexOfItem(items, item.Next); i >= 0 {
		return i
	}
	return min(item.Index, len(items))
}
