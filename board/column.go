package board

import (
	"math"
	"slices"
	"strings"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/internal/wake"
)

const maxColumns = 20

// Stage says what a column of working tasks means to assistants.
type Stage string

// The stages.
const (
	BacklogStage Stage = "backlog" // not to be picked up
	ReadyStage   Stage = "ready"
	ActiveStage  Stage = "active"
)

// Column is one column of a board.
type Column struct {
	Name string
	// Status is [Working] for the project's own columns, which alone have a Stage and a Limit.
	Status Status
	Stage  Stage
	// Limit is the work-in-progress limit, or zero. It stops assistants from starting more work, and never stops people.
	// Groups do not count against it.
	Limit int
	// Count is the number of its tasks that the actor sees, archived ones aside.
	Count int
}

type column struct {
	Column
	id               store.RowID
	subtasks, groups int // how many of Count are such
}

// columnShare is what tasks add to a column's stored counts. The zero columnShare, of an archived task, adds nothing.
type columnShare struct {
	column                  *column
	tasks, subtasks, groups int
}

func (t *task) columnShare() columnShare {
	if t.archived {
		return columnShare{}
	}
	n := columnShare{column: t.column, tasks: 1}
	if t.parentID != 0 {
		n.subtasks = 1
	}
	if t.group {
		n.groups = 1
	}
	return n
}

// defaultColumns are the columns of a new project.
var defaultColumns = []Column{
	{Name: "Backlog", Status: Working, Stage: BacklogStage},
	{Name: "Ready", Status: Working, Stage: ReadyStage},
	{Name: "In progress", Status: Working, Stage: ActiveStage},
	{Name: "Needs input", Status: InputRequired},
	{Name: "Done", Status: Completed},
	{Name: "Failed", Status: Failed},
	{Name: "Cancelled", Status: Cancelled},
}

var columnSeparators = strings.NewReplacer("_", " ", "-", " ")

// howToEnter says how a task gets into each fixed column.
var howToEnter = map[Status]struct{ withTools, plain string }{
	InputRequired: {"call ask_human", "ask a question"},
	Completed:     {"call finish_task with outcome completed", "complete it"},
	Failed:        {"call finish_task with outcome failed", "mark it failed"},
	Cancelled:     {"call cancel_task", "cancel it"},
}

// addDefaultColumns gives a new project its columns. The fixed ones get positions past maxColumns, so that they always sort last.
func (tx *tx) addDefaultColumns(projectID store.RowID) error {
	for i, c := range defaultColumns {
		if c.Status != Working {
			i += maxColumns
		}
		if _, err := tx.insertColumn(projectID, c, i); err != nil {
			return err
		}
	}
	return nil
}

func (tx *tx) insertColumn(projectID store.RowID, c Column, position int) (store.RowID, error) {
	return tx.QueryID(`INSERT INTO columns (project_id, name, status, stage, wip_limit, position) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
		projectID, c.Name, c.Status, c.Stage, c.Limit, position)
}

func (tx *tx) loadColumns(p *project) error {
	columns, err := sqldb.All(tx.SQL, func(r sqldb.Row) (c column, err error) {
		err = r.Scan(&c.id, &c.Name, &c.Status, &c.Stage, &c.Limit, &c.Count, &c.subtasks, &c.groups)
		return c, err
	}, `SELECT id, name, status, stage, wip_limit, task_count, subtask_count, group_count FROM columns WHERE project_id = $1 ORDER BY position`, p.ID)
	p.columns = make([]*column, len(columns))
	for i := range columns {
		p.columns[i] = &columns[i]
	}
	return err
}

// showColumns lists a project's columns. For a token for one task, the counts cover only that task and its descendants.
func (tx *tx) showColumns(p *project) ([]Column, error) {
	return sliceutil.Map(p.columns, func(c *column) (shown Column, err error) {
		shown = c.Column
		if tx.Me.TaskID != 0 {
			shown.Count, err = tx.Count(`SELECT count(*) FROM lineage l JOIN tasks t ON t.id = l.task_id
				WHERE l.ancestor_id = $1 AND t.column_id = $2 AND NOT t.archived`, tx.Me.TaskID, c.id)
		}
		return shown, err
	})
}

// addToColumnCounts adds n to its column's stored counts, times over: -1 takes it away. Counts are stored so that showing a
// large board need not count its tasks.
func (tx *tx) addToColumnCounts(n columnShare, times int) error {
	c := n.column
	if c == nil {
		return nil
	}
	tasks, subtasks, groups := n.tasks*times, n.subtasks*times, n.groups*times
	c.Count, c.subtasks, c.groups = c.Count+tasks, c.subtasks+subtasks, c.groups+groups
	if tasks < groups && c.Limit > 0 {
		tx.Wake(wake.WorkReady)
	}
	return tx.Exec(`UPDATE columns SET task_count = task_count + $2, subtask_count = subtask_count + $3, group_count = group_count + $4
		WHERE id = $1`, c.id, tasks, subtasks, groups)
}

// load is the number of the column's tasks that count against its limit.
func (c *column) load() int { return c.Count - c.groups }

func (c *column) full() bool { return c.room() == 0 }

// room is how many more tasks the column's limit allows.
func (c *column) room() int {
	if c.Limit == 0 {
		return math.MaxInt
	}
	return max(c.Limit-c.load(), 0)
}

func (p *project) columnWhere(is func(*column) bool) *column {
	if i := slices.IndexFunc(p.columns, is); i >= 0 {
		return p.columns[i]
	}
	return nil
}

// workingColumns returns the working columns, which admins can edit. It leaves out the fixed ones, such as Done, which come last.
func (p *project) workingColumns() []*column {
	return p.columns[:len(p.columns)-(len(statuses)-1)]
}

func (p *project) columnByID(id store.RowID) *column {
	return p.columnWhere(func(c *column) bool { return c.id == id })
}

// firstColumn returns the project's first column of a stage. A project always has one of each.
func (p *project) firstColumn(s Stage) *column {
	return p.columnWhere(func(c *column) bool { return c.Stage == s })
}

// fixedColumn returns the column for a status other than [Working], such as Done for [Completed].
func (p *project) fixedColumn(s Status) *column {
	return p.columnWhere(func(c *column) bool { return c.Status == s })
}

// columnNamed finds a column by its name, ignoring case and reading "_" and "-" as spaces, as in "in_progress". Failing that it
// tries a stage, such as "active", or a fixed column's status, such as "completed". It returns nil if nothing matches.
func (p *project) columnNamed(name string) *column {
	key := columnKey(name)
	if c := p.columnWhere(func(c *column) bool { return columnKey(c.Name) == key }); c != nil {
		return c
	}
	return p.columnWhere(func(c *column) bool {
		return c.Status == Working && string(c.Stage) == key || c.Status != Working && columnKey(string(c.Status)) == key
	})
}

func columnKey(name string) string {
	return columnSeparators.Replace(textutil.NameKey(name))
}

func (p *project) noSuchColumn(name string) error {
	var names []string
	for _, c := range p.columns {
		names = append(names, c.Name)
	}
	return Invalid.Errorf("%s has no column %s. Its columns are: %s.", p.Key, textutil.Quote(name), textutil.Join(names))
}

// workingColumn finds a column that the caller can put t in. It refuses the fixed columns and, for an assistant, an
// active column that is at its limit, unless t is a group.
func (tx *tx) workingColumn(t *task, name string) (*column, error) {
	c := t.project.columnNamed(name)
	if c == nil {
		return nil, t.project.noSuchColumn(name)
	}
	// Otherwise an assistant could get round the limit by moving a task there and then claiming it.
	if tx.Me.IsAssistant() && c.Stage == ActiveStage && c != t.home && !t.group && c.full() {
		return nil, Conflict.Errorf("%s is at its limit of %d tasks. Try again when one has left it.", c.Name, c.Limit)
	}
	if c.Status == Working {
		return c, nil
	}
	way := howToEnter[c.Status]
	return nil, Invalid.Errorf("A task cannot be moved to %s directly: %s.", c.Name, way.plain).WithToolAdvice(way.plain, way.withTools)
}
