package board

import (
	"maps"
	"slices"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/zone"
)

// TaskFilter says which tasks to list. Zero fields keep every task.
type TaskFilter struct {
	Project  string
	Status   Status
	Column   string
	Priority Priority
	Due      DueFilter
	Ready    *bool
	Blocked  bool
	// Archived keeps only archived tasks.
	Archived bool
	// Assignee and CreatedBy are a name, an email address, "me" or "owner".
	Assignee   string
	Unassigned bool
	CreatedBy  string
	Label      string
	Parent     string
	// Query is a task's key, or words to search for. They must all be in its title, description and labels, or all in
	// one of its comments.
	Query string
	// UpdatedSince is a time, a day, or a span before now such as 24h or 7d.
	UpdatedSince string
	// TopLevel leaves out subtasks. It is ignored for a task's token, which may see nothing else.
	TopLevel bool
	// EndedLately keeps only the tasks that ended in the last [FoldDays], the latest first.
	EndedLately bool
	// Row keeps the tasks of one row of a grouped board.
	Row RowFilter
	// OpenGroups keeps only the groups that have not ended.
	OpenGroups     bool
	IncludeResults bool
	// IncludeOutlines sets each card's Outline.
	IncludeOutlines bool
	// Sort replaces the list's usual order, and Reversed turns that round.
	Sort     Sort
	Reversed bool
	Paging
}

// DueFilter keeps tasks by their due date. Days are a person's own, and for an assistant each project's.
type DueFilter string

// The filters by due date. The first two keep only open tasks.
const (
	Overdue   DueFilter = "overdue"
	DueInWeek DueFilter = "week" // today or in the next seven days
	NotDue    DueFilter = "none"
)

// indexedFilter is a filter by label, assignee, creator or time of change. Each has an index, but may match a handful of tasks or
// nearly all: a worker's label ends up on all that it has ever done. SQLite cannot tell which, so [tx.isCommon] counts,
// and the query is written to suit.
type indexedFilter struct {
	// uses is the FROM and WHERE that select the matches from the index. task and project name the columns there that
	// hold their ids.
	uses, task, project string
	// checked and walked are the same condition on a task t, written two ways. checked is tested row by row, and walked
	// lets the query use the index. A label and a time have no walked, and those of [tx.narrowingFilters] have neither.
	checked, walked string
	values          []any
	projects        []store.RowID
}

// KeepsAll reports whether the filter asks nothing of a task but its project.
func (f TaskFilter) KeepsAll() bool {
	return f == TaskFilter{
		Project: f.Project, IncludeResults: f.IncludeResults, IncludeOutlines: f.IncludeOutlines,
		Sort: f.Sort, Reversed: f.Reversed, Paging: f.Paging,
	}
}

func (f TaskFilter) onlyReady() bool { return f.Ready != nil && *f.Ready }

// filter adds f's conditions to w, except for the search and the [indexedFilter] ones, which decide what index the
// query starts from. few says that another condition already narrows it to a few tasks.
func (tx *tx) filter(w *sqldb.Where, f TaskFilter, projects []*project, few bool) error {
	if f.Archived {
		w.And(`t.archived`)
	} else if f.Query == "" && f.Parent == "" {
		w.And(`NOT t.archived`)
	}
	if f.Priority != "" {
		w.And(`t.priority = ?`, f.Priority.order())
	}
	if f.TopLevel && tx.Me.TaskID == 0 {
		w.And(`t.parent_id IS NULL`)
	}
	if f.EndedLately {
		tx.keepEndedLately(w)
	}
	if err := f.Row.addTo(w); err != nil {
		return err
	}
	if f.OpenGroups {
		w.And(`t.is_group AND t.status` + isOpen)
	}
	if f.Blocked {
		w.And(`t.blocked`)
	}
	if f.Unassigned {
		w.And(`t.assignee_id IS NULL`)
	}
	if f.Status != "" {
		if err := refusal.CheckOneOf("status", f.Status, statuses...); err != nil {
			return err
		}
		w.And(`t.status = ?`, f.Status)
	}
	if f.onlyReady() {
		w.And(`t.ready`)
	} else if f.Ready != nil {
		w.And(`NOT t.ready`)
	}
	if f.Parent != "" {
		parent, err := tx.findTask(f.Parent)
		if err != nil {
			return err
		}
		w.And(`t.parent_id = ?`, parent.id)
	}
	if err := f.Priority.check(); err != nil {
		return err
	}
	if err := tx.byDue(w, f.Due, projects); err != nil {
		return err
	}
	if err := tx.byUpdateInEachZone(w, f.UpdatedSince, projects); err != nil {
		return err
	}
	return tx.inColumn(w, f.Column, projects, few)
}

// inColumn keeps the tasks that are in the named column of any of the projects. If few is set, it keeps SQLite off the
// index by column, since the query has a better one.
func (tx *tx) inColumn(w *sqldb.Where, name string, projects []*project, few bool) error {
	if name == "" || len(projects) == 0 {
		return nil
	}
	var ids []store.RowID
	for _, p := range projects {
		if c := p.columnNamed(name); c != nil {
			ids = append(ids, c.id)
		}
	}
	if len(ids) == 0 {
		return projects[0].noSuchColumn(name)
	}
	column := "t.column_id"
	if few {
		column = tx.Unindexed(column)
	}
	sqldb.In(w, column, ids)
	return nil
}

// perZone returns SQL for a value that depends on the zone in which the days of a task t are counted. zones is from [tx.zonesOf].
func perZone[T any](w *sqldb.Where, zones map[zone.Name][]store.RowID, sqlType string, value func(zone.Name) T) string {
	bound := func(z zone.Name) string { return w.Bind(`CAST(? AS `+sqlType+`)`, value(z)) }
	names := slices.Sorted(maps.Keys(zones))
	if len(names) == 1 {
		return bound(names[0])
	}
	var cases []string
	for _, z := range names {
		cases = append(cases, `WHEN `+sqldb.Among(w, "t.project_id", zones[z])+` THEN `+bound(z))
	}
	return `CASE ` + strings.Join(cases, " ") + ` END`
}

func (tx *tx) byDue(w *sqldb.Where, due DueFilter, projects []*project) error {
	day := func(fromToday int) string {
		return perZone(w, tx.zonesOf(projects), "TEXT", func(z zone.Name) string {
			return z.Day(tx.Now.Time()).AddDate(0, 0, fromToday).Format(time.DateOnly)
		})
	}
	switch due {
	case "":
	case Overdue:
		w.And(`t.due <> '' AND t.due < ` + day(0) + ` AND t.status` + isOpen)
	case DueInWeek:
		w.And(`t.due BETWEEN ` + day(0) + ` AND ` + day(7) + ` AND t.status` + isOpen)
	default:
		w.And(`t.due = ''`)
		return refusal.CheckOneOf("filter by due date", due, Overdue, DueInWeek, NotDue)
	}
	return nil
}

func labelFilter(name string, projects ...store.RowID) indexedFilter {
	const uses = `FROM labels l JOIN task_labels tl ON tl.label_id = l.id WHERE l.name_key = ?`
	return indexedFilter{
		uses: uses, task: "tl.task_id", project: "l.project_id",
		checked: `(SELECT count(*) ` + uses + ` AND tl.task_id = t.id) > 0`,
		values:  []any{textutil.NameKey(name)}, projects: projects,
	}
}

// whoFilter makes the filter for a column that holds an actor: assignee_id or created_by.
func (tx *tx) whoFilter(column, name string, projects []store.RowID) (indexedFilter, error) {
	who, err := tx.findWho(name, inProjects(projects...))
	return indexedFilter{
		uses: `FROM tasks u WHERE u.` + column + ` = ?`, task: "u.id", project: "u.project_id",
		checked: tx.Unindexed("t."+column) + ` = ?`, walked: "t." + column + ` = ?`,
		values: []any{who.ID}, projects: projects,
	}, err
}

func (tx *tx) updatedFilter(f TaskFilter, projects []*project) (indexedFilter, error) {
	since, err := tx.earliestSince(f.UpdatedSince, projects)
	if err != nil {
		return indexedFilter{}, Invalid.Errorf("updated_since: %s", err)
	}
	column := "t.updated_at"
	if f.Sort != ByUpdate {
		column = tx.Unindexed(column)
	}
	return indexedFilter{
		uses: `FROM tasks u WHERE u.updated_at >= ?`, task: "u.id", project: "u.project_id",
		checked: column + ` >= ?`, values: []any{instantOrFirst(since)}, projects: idsOf(projects),
	}, nil
}

// byUpdateInEachZone completes [tx.updatedFilter] for projects in several zones, where a day starts later for some than for others.
func (tx *tx) byUpdateInEachZone(w *sqldb.Where, text string, projects []*project) error {
	zones := tx.zonesOf(projects)
	if text == "" || len(zones) == 1 {
		return nil
	}
	starts, err := tx.sinceInEach(text, zones)
	if err != nil {
		return err
	}
	start := perZone(w, zones, "BIGINT", func(z zone.Name) store.Instant { return instantOrFirst(starts[z]) })
	w.And(tx.Unindexed("t.updated_at") + ` >= ` + start)
	return nil
}

// instantOrFirst converts a time, and avoids the zero Instant, which would be sent as NULL.
func instantOrFirst(at time.Time) store.Instant { return max(store.InstantOf(at), 1) }

func (tx *tx) indexedFilters(f TaskFilter, of ...*project) (all []indexedFilter, _ error) {
	projects := idsOf(of)
	all = tx.narrowingFilters(f, projects)
	if f.Label != "" {
		all = append(all, labelFilter(f.Label, projects...))
	}
	if f.UpdatedSince != "" {
		t, err := tx.updatedFilter(f, of)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	if f.Assignee != "" {
		t, err := tx.whoFilter("assignee_id", f.Assignee, projects)
		if err != nil {
			return nil, err
		}
		if f.onlyReady() && f.Sort == "" {
			t.checked = t.walked // each assignee's ready tasks have an index in that order
		}
		all = append(all, t)
	}
	if f.CreatedBy == "" {
		return all, nil
	}
	t, err := tx.whoFilter("created_by", f.CreatedBy, projects)
	return append(all, t), err
}

// narrowingFilters returns the indexes that hold all the matches of a condition which [tx.filter] adds. If one has few
// tasks, the query starts from those.
func (tx *tx) narrowingFilters(f TaskFilter, projects []store.RowID) (all []indexedFilter) {
	add := func(condition string, values ...any) {
		all = append(all, indexedFilter{uses: `FROM tasks u WHERE ` + condition, task: "u.id", project: "u.project_id", values: values, projects: projects})
	}
	if f.Priority != "" {
		add(`u.priority = ?`, f.Priority.order())
	}
	if f.Blocked {
		add(`u.blocked`)
	}
	if f.Archived {
		add(`u.archived`)
	}
	// These days are in UTC, from which no zone's day is more than one away.
	day := func(fromToday int) string { return tx.Now.Time().UTC().AddDate(0, 0, fromToday).Format(time.DateOnly) }
	const due = `u.due <> '' AND u.status` + isOpen + ` AND u.due BETWEEN ? AND ?`
	switch f.Due {
	case Overdue:
		add(due, "", day(0))
	case DueInWeek:
		add(due, day(-1), day(8))
	}
	switch id, _ := f.Row.stored(); { // tx.filter refuses a bad row
	case id == 0:
	case f.Row.By == ByLabel:
		all = append(all, indexedFilter{
			uses: `FROM labels l JOIN task_labels tl ON tl.label_id = l.id WHERE l.id = ?`, task: "tl.task_id", project: "l.project_id",
			values: []any{id}, projects: projects,
		})
	case f.Row.By == ByAssignee:
		add(`u.assignee_id = ?`, id)
	default:
		add(`u.parent_id = ?`, id)
		all[len(all)-1].project = tx.Unindexed("u.project_id")
	}
	return all
}

// rows returns the FROM and WHERE that select the filter's matches in its projects only, so that matches in other
// projects are neither counted nor read.
func (t indexedFilter) rows(w *sqldb.Where) string {
	return w.Bind(t.uses, t.values...) + ` AND ` + sqldb.Among(w, t.project, t.projects)
}

// isCommon reports whether a filter matches more than manyHits tasks, which is too many to read them all.
func (tx *tx) isCommon(t indexedFilter) (bool, error) {
	var w sqldb.Where
	rows := t.rows(&w)
	return tx.HasMore(rows, w.Args, manyHits)
}

// addTo adds the filter to a query. A rare filter makes the query start from its matches. A common one is tested on each
// task that the query reads.
func (t indexedFilter) addTo(w *sqldb.Where, common bool) {
	if !common {
		w.And(`t.id IN (SELECT ` + t.task + ` ` + t.rows(w) + `)`)
	} else if t.checked != "" {
		w.And(t.checked, t.values...)
	}
}

// addUsingIndex adds a common filter so that the query uses its index, if it can do so without first collecting every match.
func (t indexedFilter) addUsingIndex(w *sqldb.Where) {
	if t.walked == "" {
		t.addTo(w, true)
	} else {
		w.And(t.walked, t.values...)
	}
}
