package board

import (
	"context"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/undo"
)

// undoNotes gathers what a write replaces, when a page means to offer Undo for it. undo.go puts it back.
type undoNotes struct {
	undo.Change
	id    undo.ID
	first *task
	// inexact is set if the write did something that undoing would not take back.
	inexact bool
}

func (tx *tx) startUndoNotes(ctx context.Context) {
	if id := undo.IDIn(ctx); id != "" && tx.Me.Kind == store.PersonActor {
		tx.undo = &undoNotes{id: id}
	}
}

// notesUndoOf reports whether to note what a change to t replaces.
func (tx *tx) notesUndoOf(t *task) bool {
	if tx.undo == nil {
		return false
	}
	if tx.undo.first == nil {
		tx.undo.first = t
	}
	// Events are numbered by project, so one number could not tell later changes in two.
	tx.undo.inexact = tx.undo.inexact || t.project != tx.undo.first.project
	return true
}

func (tx *tx) saveUndoNotes() error {
	n := tx.undo
	if n == nil || n.inexact || n.IsEmpty() {
		return nil
	}
	n.Task, n.LastEvent = n.first.publicID, n.first.project.LastEvent
	return undo.Save(tx.Tx, n.id, n.first.id, n.Change)
}

// moveUndoably is [tx.moveToWork], and notes where the task and its steps were. A move that reopens a task cannot be undone,
// and nor can one that ends it: an outcome is written once, and those who waited for it have been told.
func (tx *tx) moveUndoably(t *task, to *column, m Move) error {
	if t.status != Working || !tx.notesUndoOf(t) {
		return tx.moveToWork(t, to, m)
	}
	move, message := &undo.Move{From: t.placeToRestore()}, t.statusMessage
	below, err := tx.nextPlace(t.home, t, placeBelow, t.rank, t.id)
	if err != nil {
		return err
	}
	if below != nil {
		move.Below, move.Gap = below.id, below.rank-t.rank
	}
	var steps []*task
	if to != t.home {
		move.To = to.Name
	}
	if to != t.home && t.group {
		steps, err = tx.tasksFrom(`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id
			WHERE l.ancestor_id = $1 AND t.id <> $1 AND t.status`+isOpen+` ORDER BY l.task_id LIMIT $2`, t.id, stepwise.MaxTasks+1)
		if err != nil {
			return err
		}
		tx.undo.inexact = tx.undo.inexact || len(steps) > stepwise.MaxTasks
	}
	before := make([]undo.Place, len(steps))
	for i, step := range steps {
		before[i] = step.placeToRestore()
	}
	if err := tx.moveToWork(t, to, m); err != nil {
		return err
	}
	for i, step := range steps {
		if step.home.id != before[i].Column {
			move.Steps = append(move.Steps, before[i])
		}
	}
	if t.statusMessage == "" {
		move.StatusMessage = message
	}
	tx.undo.Move = move
	return nil
}

func (t *task) placeToRestore() undo.Place {
	return undo.Place{Task: t.publicID, Column: t.home.id, Rank: t.rank, ReadyAt: t.readyAt}
}

// noteArchiving comes just before a task is archived.
func (tx *tx) noteArchiving(t *task) error {
	if !tx.notesUndoOf(t) {
		return nil
	}
	a := undo.Archived{Task: t.publicID}
	err := tx.Row(`SELECT since, dismissed FROM stuck WHERE task_id = $1`, t.id).Scan(&a.StuckSince, &a.Dismissed)
	if err != nil && !sqldb.Missing(err) {
		return err
	}
	tx.undo.Archived = append(tx.undo.Archived, a)
	return nil
}

func (tx *tx) noteRemovedLabel(t *task, name string) {
	if tx.notesUndoOf(t) {
		tx.undo.Labels = append(tx.undo.Labels, name)
	}
}

// noteRemovingItem comes just before a checklist item is removed.
func (tx *tx) noteRemovingItem(t *task, text string) error {
	if !tx.notesUndoOf(t) {
		return nil
	}
	items, err := tx.checklist(t)
	i := indexOfItem(items, text)
	if err != nil || i < 0 {
		return err
	}
	item := undo.Item{Text: text, Done: items[i].Done, Index: i}
	if i > 0 {
		item.Previous = items[i-1].Text
	}
	if i+1 < len(items) {
		item.Next = items[i+1].Text
	}
	tx.undo.Items = append(tx.undo.Items, item)
	return nil
}

func indexOfItem(items []ChecklistItem, text string) int {
	return slices.IndexFunc(items, func(item ChecklistItem) bool { return item.Text == text })
}
