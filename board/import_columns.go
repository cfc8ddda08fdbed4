package board

import (
	"cmp"
	"maps"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// ColumnMatch says where the tasks of one of a file's columns go.
type ColumnMatch struct {
	From  string `json:"from"`
	Tasks int    `json:"tasks"`
	// Archived counts those of the tasks that are archived in the file, and so will not show on the board.
	Archived int    `json:"archived,omitempty"`
	To       string `json:"to"`
	// Status is that of the column To. Stage is set only if that is [Working].
	Status Status `json:"status"`
	Stage  Stage  `json:"stage,omitempty"`
	// New is set if the project lacks that column.
	New bool `json:"new,omitempty"`

	source PortableColumn
	asked  string // the column that the admin chose, if any
}

// planColumns chooses a column for each of the file's columns, and works out the project's new list of columns.
func (im *importer) planColumns() error {
	matches, err := im.countColumns()
	if err != nil {
		return err
	}
	asked := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(im.how.Columns)) {
		if !slices.ContainsFunc(matches, func(m *ColumnMatch) bool { return textutil.NameKey(m.From) == textutil.NameKey(from) }) {
			return Invalid.Errorf("The file has no column %s. Its columns are: %s.", textutil.Quote(from), listColumns(matches))
		}
		asked[textutil.NameKey(from)] = im.how.Columns[from]
	}
	byName := map[string]*ColumnMatch{}
	for _, m := range slices.Backward(matches) {
		m.asked = asked[textutil.NameKey(m.From)]
		byName[columnKey(m.From)] = m
	}
	// New columns go into a draft of the project, where later names can match them.
	draft := &project{ProjectRow: &store.ProjectRow{Key: im.into.Key}, columns: slices.Clone(im.into.columns)}
	if im.isExport && im.report.NewProject {
		if err := im.draftExported(draft); err != nil {
			return damaged("the project's columns", err)
		}
	}
	// Columns with tasks come first, in case there is no room for all.
	emptyLast := func(a, b *ColumnMatch) int { return min(b.Tasks, 1) - min(a.Tasks, 1) }
	for _, m := range slices.SortedStableFunc(slices.Values(matches), emptyLast) {
		if err := im.match(draft, m, byName); err != nil {
			return err
		}
	}
	im.report.Columns = []ColumnMatch{}
	for _, m := range matches {
		im.report.Columns = append(im.report.Columns, *m)
	}
	for _, c := range slices.Concat(im.arrange(draft, matches), draft.columns[len(draft.workingColumns()):]) {
		im.report.ProjectColumns = append(im.report.ProjectColumns, Column{Name: c.Name, Status: c.Status, Stage: c.Stage})
		if c.Status == Working {
			im.columnPlans = append(im.columnPlans, ColumnPlan{Name: c.Name, Stage: c.Stage, Limit: c.Limit})
		}
	}
	return nil
}

func listColumns(matches []*ColumnMatch) string {
	var names []string
	for _, m := range matches[:min(len(matches), refusal.MaxFields)] {
		names = append(names, m.From)
	}
	return textutil.QuoteAll(names)
}

// countColumns starts a match for each of the file's columns, and counts the new tasks in each.
func (im *importer) countColumns() ([]*ColumnMatch, error) {
	var matches []*ColumnMatch
	im.targets = map[string]*ColumnMatch{}
	for _, c := range im.from.Columns {
		if im.targets[c.Name] == nil {
			im.targets[c.Name] = &ColumnMatch{From: c.Name, source: c}
			matches = append(matches, im.targets[c.Name])
		}
	}
	for _, n := range im.newTasks {
		n.target = im.targets[n.Column]
		if n.target == nil {
			return nil, damaged(im.where(n), Invalid.Errorf("The project has no column %s.", textutil.Quote(n.Column)))
		}
		if !im.isExport || !n.Status.Ended() {
			n.target.Tasks++
		}
		if !im.isExport && n.Archived {
			n.target.Archived++
		}
	}
	return matches, nil
}

// draftExported replaces the draft's own columns with those of an export.
func (im *importer) draftExported(draft *project) error {
	var plans []ColumnPlan
	for _, c := range im.from.Columns {
		plans = append(plans, ColumnPlan{Name: c.Name, Stage: c.Stage, Limit: c.Limit})
	}
	if err := checkColumnPlans(draft, plans); err != nil {
		return err
	}
	draft.columns = draft.columns[len(draft.workingColumns()):]
	for i, plan := range plans {
		draft.columns = slices.Insert(draft.columns, i, &column{Column: Column{Name: plan.Name, Status: Working, Stage: plan.Stage, Limit: plan.Limit}})
	}
	return nil
}

// match chooses the column for one of the file's, and adds it to the draft if it is new. byName holds all of the file's
// columns, by [columnKey].
func (im *importer) match(draft *project, m *ColumnMatch, byName map[string]*ColumnMatch) error {
	asked := m.asked
	name := importedColumnName(cmp.Or(asked, m.From))
	// A column that the file also has keeps its own spelling, stage and limit, whatever is sent to it.
	model := m
	if target := byName[columnKey(name)]; asked != "" && target != nil && target != m {
		model, name = target, importedColumnName(target.From)
	}
	c, stage := draft.columnNamed(name), BacklogStage
	if model.source.Stage == ActiveStage || im.isExport && model.source.Stage == ReadyStage {
		stage = model.source.Stage
	}
	switch {
	case asked == "" && m.source.Ends.Ended():
		c = draft.fixedColumn(m.source.Ends)
	case c == nil && model.asked == "" && model.source.Ends.Ended():
		c = draft.fixedColumn(model.source.Ends)
	case c != nil && (c.Status == InputRequired || im.isExport && c.Status != Working):
		if asked != "" {
			return Invalid.Errorf("The tasks of %s cannot be put in %s. Choose another column.", textutil.Quote(m.From), c.Name)
		}
		c = draft.firstColumn(stage)
	case c == nil && (name == "" || len(draft.workingColumns()) == maxColumns):
		c = draft.firstColumn(stage)
		if m.Tasks > 0 && name != "" {
			im.warn(nil, "A project has at most %d columns of its own, so the tasks of %s go to %s.", maxColumns, textutil.Quote(m.From), c.Name)
		}
	case c == nil:
		c = &column{Column: Column{Name: name, Status: Working, Stage: stage, Limit: max(0, model.source.Limit)}}
		draft.columns = slices.Insert(draft.columns, len(draft.workingColumns()), c)
	case im.report.NewProject && !im.isExport && c.Status == Working && columnKey(model.From) == columnKey(c.Name):
		// The file's column has the name of one that every new project starts with.
		c.Limit = max(0, model.source.Limit)
	}
	// Workers would start on tasks in a ready column, so tasks go there only if the admin chose it,
	// or if they are from an export and the project has no workers.
	if c.Stage == ReadyStage && asked == "" && (!im.isExport || im.hasWorkers) {
		c = draft.firstColumn(BacklogStage)
		if m.Tasks > 0 {
			im.warn(nil, "The tasks of %s go to %s, since workers would start on them in a ready column. Choose that column for them if they may.",
				textutil.Quote(m.From), c.Name)
		}
	}
	m.To, m.Status, m.Stage = c.Name, c.Status, c.Stage
	m.New = im.into.columnWhere(func(have *column) bool { return have.Name == c.Name }) == nil
	return nil
}

func importedColumnName(name string) string {
	return textutil.Excerpt(textutil.OneLine(cleanText(name)), refusal.MaxName)
}

// arrange returns the project's own columns in their final order. In an existing project, each new column goes after the
// last one of its stage. A new project takes the file's order, plus a default column for any stage that the file lacks.
func (im *importer) arrange(draft *project, matches []*ColumnMatch) []*column {
	var order []*column
	switch {
	case !im.report.NewProject:
		order = slices.Clone(im.into.workingColumns())
	case im.isExport:
		order = draft.workingColumns()
	}
	// A column that stays itself also keeps its place, even if an earlier one is sent to it.
	staying := map[string]*ColumnMatch{}
	for _, m := range slices.Backward(matches) {
		if columnKey(m.From) == columnKey(m.To) {
			staying[m.To] = m
		}
	}
	for _, m := range matches {
		c := draft.columnNamed(m.To)
		if c.Status != Working || slices.Contains(order, c) || cmp.Or(staying[m.To], m) != m {
			continue
		}
		at := len(order)
		for !im.report.NewProject && order[at-1].Stage != c.Stage {
			at--
		}
		order = slices.Insert(order, at, c)
	}
	for _, stage := range []Stage{ActiveStage, BacklogStage, ReadyStage} {
		if !slices.ContainsFunc(order, func(c *column) bool { return c.Stage == stage }) {
			firstActive := slices.IndexFunc(order, func(c *column) bool { return c.Stage == ActiveStage })
			at := map[Stage]int{BacklogStage: 0, ReadyStage: firstActive, ActiveStage: len(order)}[stage]
			order = slices.Insert(order, at, draft.firstColumn(stage))
		}
	}
	return order
}
