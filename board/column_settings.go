package board

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// Each operation here changes one column in the current list, rather than replacing the list, so that admins who edit
// at the same time do not undo each other's changes.

// ColumnPlan describes a working column to add, or what one should become.
type ColumnPlan struct {
	Name  string
	Stage Stage
	Limit int

	was string // the column's present name, which Name may replace
}

// Direction is the way that a column moves along its board.
type Direction string

// The directions.
const (
	Earlier Direction = "earlier"
	Later   Direction = "later"
)

// AddColumn puts a column after the last one of its stage. Only admins can.
func (b *Board) AddColumn(ctx context.Context, a Actor, key string, n ColumnPlan) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
		plans, place := p.columnPlans(), 0
		for i, plan := range plans {
			if plan.Stage == n.Stage {
				place = i + 1
			}
		}
		return tx.setColumns(p, slices.Insert(plans, place, n))
	})
}

// UpdateColumn edits a column. seen is the column as the editor saw it, and only the fields where wanted differs are
// changed. If somebody else has changed one of those meanwhile, that is a [Conflict] whose Fields name it: stage or
// limit. Only admins can.
func (b *Board) UpdateColumn(ctx context.Context, a Actor, key string, seen, wanted ColumnPlan) error {
	return b.editColumns(ctx, a, key, seen.Name, func(plans []ColumnPlan, i int) ([]ColumnPlan, error) {
		c := collisions{}
		plans[i].Name = wanted.Name
		merge(c, "stage", &plans[i].Stage, seen.Stage, wanted.Stage)
		merge(c, "limit", &plans[i].Limit, seen.Limit, wanted.Limit)
		return plans, c.refusal()
	})
}

// MoveColumn swaps a column with its neighbour. Only admins can.
func (b *Board) MoveColumn(ctx context.Context, a Actor, key, name string, d Direction) error {
	return b.editColumns(ctx, a, key, name, func(plans []ColumnPlan, i int) ([]ColumnPlan, error) {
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
	return b.editColumns(ctx, a, key, name, func(plans []ColumnPlan, i int) ([]ColumnPlan, error) {
		return slices.Delete(plans, i, i+1), nil
	})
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

// editColumns calls edit with a project's own columns and the index of the named one, and stores the result. The name
// must match exactly: columnNamed would read the old name of a renamed "Ready" as a stage, and find another column.
func (b *Board) editColumns(ctx context.Context, a Actor, key, name string, edit func([]ColumnPlan, int) ([]ColumnPlan, error)) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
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
	for _, c := range p.workingColumns() {
		plans = append(plans, ColumnPlan{Name: c.Name, Stage: c.Stage, Limit: c.Limit, was: c.Name})
	}
	return plans
}

// setColumns replaces a project's own columns, in order. The tasks of one that is left out move to the first of its stage.
func (tx *tx) setColumns(p *project, plans []ColumnPlan) error {
	before := p.describeColumns()
	if err := tx.arrangeColumns(p, plans); err != nil {
		return err
	}
	return tx.RecordSetting(p.ProjectRow, propColumns, before, p.describeColumns())
}

// arrangeColumns is setColumns without the entry in the project's history.
func (tx *tx) arrangeColumns(p *project, plans []ColumnPlan) error {
	if err := checkColumnPlans(p, plans); err != nil {
		return err
	}
	dropped := slices.Clone(p.workingColumns())
	fixed := p.columns[len(dropped):]
	var planned, restaged []*column
	for position, plan := range plans {
		c := &column{Column: Column{Status: Working, Stage: plan.Stage}}
		present := columnKey(cmp.Or(plan.was, plan.Name))
		if i := slices.IndexFunc(dropped, func(c *column) bool { return columnKey(c.Name) == present }); i >= 0 {
			c = dropped[i]
			dropped = slices.Delete(dropped, i, i+1)
		}
		if c.Stage != plan.Stage {
			restaged = append(restaged, c)
		}
		c.Name, c.Stage, c.Limit = plan.Name, plan.Stage, plan.Limit
		if err := tx.saveColumn(p, c, position); err != nil {
			return err
		}
		planned = append(planned, c)
	}
	// Dropped columns stay in the list, last, until their tasks have left.
	p.columns = slices.Concat(planned, fixed, dropped)
	if err := sliceutil.ForEach(restaged, func(c *column) error { return tx.refreshColumn(p, c) }); err != nil {
		return err
	}
	for _, c := range dropped {
		if err := tx.moveColumnTasks(c, p.firstColumn(c.Stage)); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM columns WHERE id = $1`, c.id); err != nil {
			return err
		}
	}
	p.columns = slices.Concat(planned, fixed)
	tx.Wake(wake.WorkReady)
	return nil
}

// checkColumnPlans checks a project's whole list of working columns: names are unique, and every stage has a column.
func checkColumnPlans(p *project, plans []ColumnPlan) error {
	if err := refusal.CheckCount("columns", len(plans), maxColumns); err != nil {
		return err
	}
	names, stages := map[string]bool{}, map[Stage]bool{}
	for i := range plans {
		plan := &plans[i]
		err := cmp.Or(
			refusal.CheckLine("column's name", &plan.Name, refusal.MaxName),
			refusal.CheckOneOf("stage", plan.Stage, BacklogStage, ReadyStage, ActiveStage),
		)
		if err != nil {
			return err
		}
		if c := p.columnNamed(plan.Name); names[columnKey(plan.Name)] || c != nil && c.Status != Working {
			return Invalid.Errorf("The name %s is taken by another column.", textutil.Quote(plan.Name))
		}
		if plan.Limit < 0 {
			return Invalid.Errorf("A column's limit cannot be negative.")
		}
		names[columnKey(plan.Name)], stages[plan.Stage] = true, true
	}
	if len(stages) < 3 {
		return Invalid.Errorf("A project needs a backlog, a ready and an active column. Add another of this stage first.")
	}
	return nil
}

func (tx *tx) saveColumn(p *project, c *column, position int) (err error) {
	if c.id == 0 {
		c.id, err = tx.insertColumn(p.ID, c.Column, position)
		return err
	}
	return tx.Exec(`UPDATE columns SET name = $2, stage = $3, wip_limit = $4, position = $5 WHERE id = $1`,
		c.id, c.Name, c.Stage, c.Limit, position)
}

// refreshColumn refreshes a column's open tasks after its stage has changed.
func (tx *tx) refreshColumn(p *project, c *column) error {
	_, err := tx.refreshReadiness(`SELECT id FROM tasks WHERE project_id = $1 AND status`+isOpen+` AND home_column_id = $2`, p.ID, c.id)
	return err
}

// moveColumnTasks moves every task whose working column is from to another of the same stage. Nothing else about them changes, so
// one statement does it.
func (tx *tx) moveColumnTasks(from, to *column) error {
	for _, t := range tx.tasks { // these must not miss the change
		if t.home != from {
			continue
		}
		t.home = to
		if err := tx.refresh(t); err != nil {
			return err
		}
	}
	if err := tx.Exec(`UPDATE tasks SET column_id = $2 WHERE column_id = $1 AND NOT archived`, from.id, to.id); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE tasks SET home_column_id = $2 WHERE home_column_id = $1`, from.id, to.id); err != nil {
		return err
	}
	return tx.addToColumnCounts(columnShare{column: to, tasks: from.Count, subtasks: from.subtasks, groups: from.groups}, 1)
}

// describeColumns lists a project's own columns as text, for its history.
func (p *project) describeColumns() string {
	var all []string
	for _, c := range p.workingColumns() {
		all = append(all, fmt.Sprintf("%s (%s, limit %d)", c.Name, c.Stage, c.Limit))
	}
	return textutil.Join(all)
}
