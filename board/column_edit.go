package board

import (
	"context"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

// Each operation here changes one column of the list as it stands, so that admins who edit at once undo nothing of each other's.

// AddColumn puts a column after the last one of its stage. Only admins can.
func (b *Board) AddColumn(ctx context.Context, a Actor, key string, n ColumnPlan) error {
	return b.administer(ctx, a, key, func(tx *tx, p *project) error {
		plans, place := p.columnPlans(), 0
		for i, plan := range plans {
			if plan.Stage == n.Stage {
				place = i + 1
			}
		}
		return tx.setColumns(p, slices.Insert(plans, place, n))
	})
}

// UpdateColumn changes the column that the editor saw as seen, in the fields where wanted differs. Only admins can.
// If somebody else has changed one of those, it is a [Conflict] whose Fields name it: stage or limit.
func (b *Board) UpdateColumn(ctx context.Context, a Actor, key string, seen, wanted ColumnPlan) error {
	return b.replan(ctx, a, key, seen.Name, func(plans []ColumnPlan, i int) ([]ColumnPlan, error) {
		c := collisions{}
		plans[i].Name = wanted.Name
		merge(c, "stage", &plans[i].Stage, seen.Stage, wanted.Stage)
		merge(c, "limit", &plans[i].Limit, seen.Limit, wanted.Limit)
		return plans, c.refusal()
	})
}

// Direction is the way that a column moves along its board.
type Direction string

// The directions.
const (
	Earlier Direction = "earlier"
	Later   Direction = "later"
)

// MoveColumn swaps a column with its neighbour. Only admins can.
func (b *Board) MoveColumn(ctx context.Context, a Actor, key, name string, d Direction) error {
	return b.replan(ctx, a, key, name, func(plans []ColumnPlan, i int) ([]ColumnPlan, error) {
		other := min(i+1, len(plans)-1)
		if d == Earlier {
			other = max(i-1, 0)
		}
		plans[i], plans[other] = plans[other], plans[i]
		return plans, refusal.CheckOneOf("direction", d, Earlier, Later)
	})
}

// RemoveColumn moves a column's tasks to the first other one of its stage, and removes it. Only admins can.
func (b *Board) RemoveColumn(ctx context.Context, a Actor, key, name string) error {
	return b.replan(ctx, a, key, name, func(plans []ColumnPlan, i int) ([]ColumnPlan, error) {
		return slices.Delete(plans, i, i+1), nil
	})
}

// replan finds a column by its exact name, so that a stale one is never read as a stage.
func (b *Board) replan(ctx context.Context, a Actor, key, name string, edit func([]ColumnPlan, int) ([]ColumnPlan, error)) error {
	return b.administer(ctx, a, key, func(tx *tx, p *project) error {
		plans := p.columnPlans()
		i := slices.IndexFunc(plans, func(plan ColumnPlan) bool { return plan.Name == name })
		if i < 0 {
			return NotFound.Errorf("%s has no column %s of its own. Somebody may have just renamed or removed it.", p.Key, textutil.Quote(name))
		}
		plans, err := edit(plans, i)
		if err != nil {
			return err
		}
		return tx.setColumns(p, plans)
	})
}

func (p *project) columnPlans() []ColumnPlan {
	var plans []ColumnPlan
	for _, c := range p.ownColumns() {
		plans = append(plans, ColumnPlan{Name: c.Name, Stage: c.Stage, Limit: c.Limit, was: c.Name})
	}
	return plans
}

// ColumnAfterRemoving is the column that takes a column's tasks if [Board.RemoveColumn] removes it: the first other
// one of its stage. Without such a column, the removal is refused.
func (p Project) ColumnAfterRemoving(removed Column) (Column, bool) {
	for _, c := range p.Columns {
		if c.Stage == removed.Stage && c.Name != removed.Name {
			return c, true
		}
	}
	return Column{}, false
}
