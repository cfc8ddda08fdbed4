package board

import (
	"cmp"
	"fmt"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

// ColumnPlan is one of a project's own columns as it should be.
type ColumnPlan struct {
	Name  string
	Stage Stage
	Limit int

	was string // the column's present name, which Name may replace
}

func checkColumnPlans(p *project, plans []ColumnPlan) error {
	if err := refusal.CheckCount("columns", len(plans), maxColumns); err != nil {
		return err
	}
	names, stages := map[string]bool{}, map[Stage]bool{}
	for i := range plans {
		plan := &plans[i]
		err := cmp.Or(refusal.CheckLine("column's name", &plan.Name, refusal.MaxName), refusal.CheckOneOf("stage", plan.Stage, BacklogStage, ReadyStage, ActiveStage))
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

// setColumns replaces a project's own columns, in order. The tasks of one that is left out move to the first of its stage.
func (tx *tx) setColumns(p *project, plans []ColumnPlan) error {
	before := p.describeColumns()
	if err := tx.arrangeColumns(p, plans); err != nil {
		return err
	}
	return tx.RecordSetting(p.ProjectRow, propColumns, before, p.describeColumns())
}

func (tx *tx) arrangeColumns(p *project, plans []ColumnPlan) error {
	if err := checkColumnPlans(p, plans); err != nil {
		return err
	}
	dropped := slices.Clone(p.ownColumns())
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
	if err := sliceutil.ForEach(restaged, func(c *column) error { return tx.rehome(c, c) }); err != nil {
		return err
	}
	for _, c := range dropped {
		if err := tx.rehome(c, p.first(c.Stage)); err != nil {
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

func (tx *tx) saveColumn(p *project, c *column, position int) (err error) {
	if c.id == 0 {
		c.id, err = tx.insertColumn(p.ID, c.Column, position)
		return err
	}
	return tx.Exec(`UPDATE columns SET name = $2, stage = $3, wip_limit = $4, position = $5 WHERE id = $1`,
		c.id, c.Name, c.Stage, c.Limit, position)
}

func (tx *tx) rehome(from, to *column) error {
	tasks, err := store.LoadAll(tx.Tx, tx.task, `SELECT id FROM tasks WHERE home_column_id = $1`, from.id)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(tasks, func(t *task) error {
		t.home = to
		return tx.refresh(t)
	})
}

func (p *project) describeColumns() string {
	var all []string
	for _, c := range p.ownColumns() {
		all = append(all, fmt.Sprintf("%s (%s, limit %d)", c.Name, c.Stage, c.Limit))
	}
	return textutil.Join(all)
}
