package board

import (
	"context"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Move puts a task in a column, as dragging its card does.
type Move struct {
	Task string
	// Column is by default the one that the task is in.
	Column string
	// Before and After name a task of that column to go next to, and Top asks for the first place. By default it goes last.
	// Before or After is ignored if that task has left the column meanwhile.
	Before, After string
	Top           bool
	// Up and Down move it one place within its column.
	Up, Down bool
}

const (
	rankGap    = 1 << 16 // the space between the ranks of new cards, so that others fit between them
	placeAbove = `(rank, id) < ($3, $4) ORDER BY rank DESC, id DESC`
	placeBelow = `(rank, id) > ($3, $4) ORDER BY rank, id`
)

// cardPlace is a card's place in its column's order.
type cardPlace struct {
	rank int64
	id   store.RowID
}

// MoveTask moves a task, and does what its new column means: it ends a task that goes to an ended column, and reopens one that
// leaves it. Completing what would need a confirmation is a [Conflict]. Only people can.
func (b *Board) MoveTask(ctx context.Context, a Actor, m Move) (Task, error) {
	return b.actAsPerson(ctx, a, m.Task, "drag a card", func(tx *tx, t *task) error {
		to := t.column
		if m.Column != "" {
			to = t.project.columnNamed(m.Column)
			if to == nil {
				return t.project.noSuchColumn(m.Column)
			}
		}
		switch {
		case to.Status == Working:
			return tx.moveUndoably(t, to, m)
		case to == t.column:
			return Conflict.Errorf("%s keeps its own order, so its cards cannot be rearranged.", to.Name)
		case t.status.Ended():
			return Conflict.Errorf("%s has ended, and how it ended never changes. Move it to an open column to reopen it.", t.key())
		case to.Status == InputRequired:
			_, err := tx.workingColumn(t, to.Name)
			return err
		case to.Status == Cancelled:
			return tx.cancel(t, "")
		}
		_, _, err := tx.finish(Finish{Task: t.publicID, Status: to.Status})
		return err
	})
}

// moveToWork moves a task to one of its project's own columns, and reopens it first if it has ended.
func (tx *tx) moveToWork(t *task, to *column, m Move) error {
	if err := t.mustNotBeQuestionOnly(); err != nil {
		return err
	}
	if t.status == InputRequired {
		return Conflict.Errorf("%s is waiting for an answer. It goes back to %s by itself once its questions are settled.", t.key(), t.home.Name)
	}
	reopened := t.status.Ended()
	if reopened {
		if err := tx.reopen(t, ""); err != nil {
			return err
		}
	}
	e := store.Event{Kind: EventChanged, Field: PropColumn, Before: t.home.Name, After: to.Name}
	if to == t.home {
		e.Field, e.Before = PropPlace, ""
	}
	rank, err := tx.rankIn(to, t, m)
	if err != nil {
		return err
	}
	if !reopened || to != t.home {
		if err := tx.record(t, e); err != nil {
			return err
		}
	}
	from := t.home
	t.moveHome(to)
	t.rank = rank
	if err := tx.save(t); err != nil {
		return err
	}
	return tx.takeStepsAlong(t, from)
}

// moveAlong moves a task to another of its project's own columns because a relative has moved, and records and saves that.
func (tx *tx) moveAlong(t *task, to *column) error {
	if err := tx.recordChange(t, PropColumn, t.home.Name, to.Name); err != nil {
		return err
	}
	t.moveHome(to)
	return tx.save(t)
}

// moveHome puts a task in one of its project's own columns. Starting work on it, as a claim does, clears the
// note that was left for whoever came next.
func (t *task) moveHome(to *column) {
	if t.claim == nil && to.Stage == ActiveStage && t.home.Stage != ActiveStage {
		t.statusMessage = ""
	}
	t.home = to
}

// rankIn returns the rank that puts t in column c where m asks. A lower rank is higher in the column.
func (tx *tx) rankIn(c *column, t *task, m Move) (int64, error) {
	below, err := tx.cardBelow(c, t, m)
	if err != nil {
		return 0, err
	}
	if below == nil {
		return t.project.bottomRank(), nil
	}
	above, err := tx.nextPlace(c, t, placeAbove, below.rank, below.id)
	if err != nil {
		return 0, err
	}
	switch {
	case above == nil:
		return below.rank - rankGap, nil
	case below.rank-above.rank > 1:
		return above.rank + (below.rank-above.rank)/2, nil
	}
	// No rank is free between the two, so shift all the cards above. Those are few, since people arrange the top of a column.
	// The moved card is left out, since [tx.writeRow] assumes that its row has not changed since it was loaded.
	err = tx.Exec(`UPDATE tasks SET rank = rank - $4 WHERE column_id = $1 AND NOT archived AND (rank, id) < ($2, $3) AND id <> $5`,
		c.id, below.rank, below.id, rankGap, t.id)
	return below.rank - rankGap/2, err
}

// cardBelow finds the card that will be just below t after the move. It is nil if t goes last.
func (tx *tx) cardBelow(c *column, t *task, m Move) (*cardPlace, error) {
	// A board shows subtasks inside their parents' cards, so passing one would look like no move at all.
	peer := ""
	if t.parentID == 0 {
		peer = `parent_id IS NULL AND `
	}
	switch {
	case m.Up:
		if s, err := tx.nextPlace(c, t, peer+placeAbove, t.rank, t.id); s != nil || err != nil {
			return s, err
		}
		fallthrough
	case m.Top:
		return tx.nextPlace(c, t, `TRUE ORDER BY rank, id`)
	case m.Down:
		s, err := tx.nextPlace(c, t, peer+placeBelow, t.rank, t.id)
		if s == nil {
			return nil, err
		}
		return tx.nextPlace(c, t, placeBelow, s.rank, s.id)
	}
	for i, ref := range []string{m.Before, m.After} {
		id, err := tx.taskID(ref)
		if err != nil {
			return nil, err
		}
		switch s, err := tx.nextPlace(c, t, `id = $3`, id); {
		case err != nil, s != nil && i == 0:
			return s, err
		case s != nil:
			return tx.nextPlace(c, t, placeBelow, s.rank, s.id)
		}
	}
	return nil, nil
}

// nextPlace finds the first card of a column, other than t, that meets a condition. It is nil if there is none.
func (tx *tx) nextPlace(c *column, t *task, condition string, args ...any) (*cardPlace, error) {
	var s cardPlace
	err := tx.Row(`SELECT rank, id FROM tasks WHERE column_id = $1 AND NOT archived AND id <> $2 AND `+condition+` LIMIT 1`,
		slices.Concat([]any{c.id, t.id}, args)...).Scan(&s.rank, &s.id)
	if sqldb.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &s, nil
}
