// Package table reads tasks from rows: Jira's and Linear's exports, and anybody's spreadsheet. It also writes Docket's CSV.
//
// [Read] (CSV) and [ReadWorkbook] (XLSX) load the cells into a grid, and grid.read does the rest. It finds the header row, recognises
// which program wrote the file, decides which field each column holds and whether dates have the day or the month first, and makes a
// task of each row. Links between tasks are resolved last. A cell that fits no field is kept as a source field.
package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// Kind says whose table it is.
type Kind int

// The kinds. An Unknown one is recognised from its header.
const (
	Unknown Kind = iota
	Jira
	Linear
	Spreadsheet
)

// Order is that of a date's day and month. The zero Order is read from the dates themselves.
type Order int

// The orders.
const (
	DayFirst Order = iota + 1
	MonthFirst
)

// Options says how to read a table.
type Options struct {
	Kind  Kind
	Order Order
}

// dialect is what sets one kind of table apart.
type dialect struct {
	program string
	names   vocabulary
	read    func(*table) error
}

var dialects = map[Kind]dialect{
	Jira:        {"Jira", jiraNames, readJira},
	Linear:      {"Linear", linearNames, readLinear},
	Spreadsheet: {"Spreadsheet", spreadsheetNames, readSpreadsheet},
}

// table is the rows below a header, and the project that they are becoming.
type table struct {
	*source.Project
	layout
	links
	rows []row
	// tidy gives a cell as one line.
	tidy   func(string) string
	orders map[field]Order
	// ends maps each board column so far, by its name in lower case, to the status that it ends tasks with, or "".
	ends    map[string]board.Status
	warned  map[string]bool
	tallies map[string]*tally
	// marked says which fields' columns hold only yes-or-no marks.
	marked map[field]bool
}

// read turns the rows into a project.
func (g *grid) read(o Options) (none board.PortableProject, _ error) {
	at, score := findHeader(g.rows)
	if score == 0 {
		return none, refuseHeaderless(g.rows)
	}
	header, rows := g.rows[at], g.rows[at+1:]
	if o.Kind == Unknown {
		o.Kind = recognise(header)
	}
	d := dialects[o.Kind]
	t := &table{Project: source.New(d.program), links: newLinks(), tidy: line, ends: map[string]board.Status{}, warned: map[string]bool{}, tallies: map[string]*tally{}}
	t.Warnings = g.warnings
	for _, r := range g.rows[:at] {
		t.Warn(r.where(), "Left out, since it is above the header: %s.", r.excerpt())
	}
	t.rows = slices.DeleteFunc(rows, header.sameAs)
	t.layOut(header, o.Kind)
	switch {
	case !t.has(title):
		return none, source.Refuse("The header in %s is not that of a %s export. Leave out --format.", header.where(), d.program)
	case len(t.rows) == 0:
		return none, source.Refuse("The file has a header in %s, and no tasks below it.", header.where())
	case len(t.rows) > board.MaxImportTasks:
		return none, source.ErrTooMany
	}
	t.dropTotals()
	if err := t.checkHeader(header); err != nil {
		return none, err
	} else if err := t.checkWidths(header, g.unterminated, o.Kind != Spreadsheet); err != nil {
		return none, err
	} else if err := t.chooseDateOrders(o.Order); err != nil {
		return none, err
	}
	t.Tasks = make([]board.PortableTask, 0, len(t.rows))
	if err := d.read(t); err != nil {
		return none, err
	} else if len(t.Tasks) == 0 {
		return none, source.Refuse("No row has a title in the column %q.", t.nameOf(title))
	}
	t.flushTallies()
	t.sortColumns()
	return t.PortableProject, nil
}

func recognise(header row) Kind {
	jira, linear := newLayout(header, nil, jiraNames, nil), newLayout(header, nil, linearNames, nil)
	switch {
	// People copy Jira's names into sheets of their own, but not its numeric ids.
	case jira.has(id, title) && (jira.has(secondID) || len(addedColumns(header, jira)) == 0):
		return Jira
	case linear.has(id, project, title, status, created, cancelled):
		return Linear
	default:
		return Spreadsheet
	}
}

// addedColumns finds the columns that somebody added to an export by hand: those that supply a field which the export lacks, under a
// name that only the spreadsheet reader knows.
func addedColumns(header row, export layout) map[int]field {
	added := map[int]field{}
	for i, f := range newLayout(header, nil, spreadsheetNames, &columnCheck{}).fields {
		if export.fields[i] == 0 && slices.Contains([]field{description, status, priority, assignee, due, labels, parent, blockedBy}, f) && !export.has(f) {
			added[i] = f
		}
	}
	return added
}

// layOut decides which field each column holds. It trusts the names that a program wrote,
// and checks those that a person wrote against the cells below.
func (t *table) layOut(header row, kind Kind) {
	t.layout = newLayout(header, t.rows, dialects[kind].names, nil)
	switch {
	case kind == Jira:
		for i, f := range addedColumns(header, t.layout) {
			t.fields[i] = f
		}
	case kind == Spreadsheet && !isOwnExport(t.names):
		check := &columnCheck{}
		t.layout = newLayout(header, t.rows, spreadsheetNames, check)
		check.findTicks(t.fields)
		check.warnOfOtherTitles(t.fields)
		t.Warnings = append(t.Warnings, check.warnings...)
	}
}

// warnOnce gives a warning only for the first row that it applies to.
func (t *table) warnOnce(where, message string) {
	if !t.warned[message] {
		t.warned[message] = true
		t.Warn(where, "%s", message)
	}
}

// commonValue returns a field's value if it is the same in every row that has one, and otherwise "".
func (t *table) commonValue(f field) (value string) {
	for _, r := range t.rows {
		if v := t.peek(r, f); value == "" {
			value = v
		} else if v != "" && v != value {
			return ""
		}
	}
	return value
}

var totals = source.WordSet("total, totals, grand total, sum, summe, gesamt, totaal, totale, 합계, 合計, итого")

// dropTotals leaves out a last row that adds up the others.
func (t *table) dropTotals() {
	last := t.rows[len(t.rows)-1]
	says := func(c cell) bool { return totals[source.Word(c.text)] }
	// A task can be called Total too, but would have a status.
	other := func(c cell) bool {
		return !says(c) && slices.Contains([]field{title, status, list}, t.fields[c.column])
	}
	if len(t.rows) > 1 && slices.ContainsFunc(last.cells, says) && !slices.ContainsFunc(last.cells, other) {
		t.Warn(last.where(), "Left out, since it holds totals: %s.", last.excerpt())
		t.rows = t.rows[:len(t.rows)-1]
	}
}

// tally counts the places for which one warning holds, so that it need not be repeated for each.
type tally struct {
	count int
	first []string
}

func (t *tally) add(place string) {
	if t.count++; t.count <= 5 {
		t.first = append(t.first, place)
	}
}

func (t *tally) String() string {
	places := strings.Join(t.first, ", ")
	if rest := t.count - len(t.first); rest > 0 {
		return fmt.Sprintf("%s and %d more", places, rest)
	}
	return places
}

// warnRows counts the row towards a warning that [table.flushTallies] gives.
func (r *record) warnRows(message string) {
	if r.tallies[message] == nil {
		r.tallies[message] = &tally{}
	}
	r.tallies[message].add(r.task.Where)
}

func (t *table) flushTallies() {
	for _, message := range slices.Sorted(maps.Keys(t.tallies)) {
		t.Warn("", "%s: %s.", message, t.tallies[message])
	}
}
