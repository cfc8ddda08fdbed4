package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// stepOrder is the order of a parent's subtasks. A new one takes the last one's step_rank, and follows it by its id. So the ranks
// are all zero until somebody rearranges the steps.
const stepOrder = `step_rank, id`

func (tx *tx) lastStepRank(parentID store.RowID) (int64, error) {
	return sqldb.Value[int64](tx.SQL, `SELECT COALESCE(max(step_rank), 0) FROM tasks WHERE parent_id = $1`, parentID)
}

// editPlace puts a task next to another step of its parent, or else next to a card of its column.
func (tx *tx) editPlace(t *task, c *TaskChange) error {
	ref, below := c.Before+c.After, c.After != "" // at most one is given
	if ref == "" {
		return nil
	}
	other, err := tx.findTask(ref)
	switch {
	case err != nil:
		return err
	case other == t:
		return Invalid.Errorf("%s cannot be placed next to itself. Name another task.", t.key())
	case t.id == tx.Me.TaskID:
		return Forbidden.Errorf("A task's own token cannot change its place among the others.")
	case t.parentID != 0 && t.parentID == other.parentID:
		return tx.placeStep(t, other, below)
	case t.status != Working || other.status != Working || other.home != t.home:
		return Conflict.Errorf("%s and %s are neither steps of one parent nor at work in one column. Give the parent or the column too.", t.key(), other.key())
	}
	t.rank, err = tx.rankNextTo(t, other, below)
	if err != nil {
		return err
	}
	return tx.recordChange(t, PropPlace, "", t.home.Name)
}

// rankNextTo returns the rank that puts t just above or below another task of its working column.
func (tx *tx) rankNextTo(t, other *task, below bool) (int64, error) {
	if below {
		return tx.rankIn(t.home, t, Move{After: other.publicID})
	}
	return tx.rankIn(t.home, t, Move{Before: other.publicID})
}

// placeStep puts a step just above or below a sibling.
func (tx *tx) placeStep(t, sibling *task, below bool) error {
	// Make room by moving the steps on that side away. The moved one is left out, since [tx.writeRow] assumes that its row has not
	// changed since it was loaded. The ranks of other loaded steps go stale, but nothing writes or reads them afterwards.
	e, side, direction := store.Event{Kind: EventChanged, Field: PropStepOrder, After: sibling.key()}, `<`, int64(-1)
	if below {
		e.Before, e.After, side, direction = e.After, "", `>`, 1
	}
	err := tx.Exec(`UPDATE tasks SET step_rank = step_rank + $4 WHERE parent_id = $1 AND (step_rank, id) `+side+` ($2, $3) AND id <> $5`,
		t.parentID, sibling.stepRank, sibling.id, 2*direction, t.id)
	if err != nil {
		return err
	}
	t.stepRank = sibling.stepRank + direction
	if err := tx.rankAmongSteps(t); err != nil {
		return err
	}
	return tx.record(t, e)
}

// rankAmongSteps moves a step's card next to its nearest sibling in the same column, so that the steps are claimed in their order.
func (tx *tx) rankAmongSteps(t *task) error {
	if t.status != Working {
		return nil
	}
	for _, nearest := range []struct {
		condition string
		below     bool
	}{{`> ($3, $4) ORDER BY step_rank, id`, false}, {`< ($3, $4) ORDER BY step_rank DESC, id DESC`, true}} {
		siblings, err := tx.tasksFrom(`SELECT id FROM tasks WHERE parent_id = $1 AND `+tx.Unindexed("column_id")+` = $2 AND id <> $4
			AND (step_rank, id) `+nearest.condition+` LIMIT 1`, t.parentID, t.home.id, t.stepRank, t.id)
		if err != nil {
			return err
		}
		if len(siblings) > 0 {
			t.rank, err = tx.rankNextTo(t, siblings[0], nearest.below)
			return err
		}
	}
	return nil
}
