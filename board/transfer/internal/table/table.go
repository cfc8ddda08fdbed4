// Package table reads tasks from rows: Jira's and Linear's exports, and anybody's spreadsheet. It also writes Docket's CSV.
//
// [Read] (CSV) and [ReadWorkbook] (XLSX) load the cells into a grid, and grid.read does the rest. It finds the header row, recognises
// which program wrote the file, decides which field each column holds (by a person's choice, its name, or its cells) and whether dates have the day or the month first, and makes a
// task of each row. Links between tasks are resolved last. A cell that fits no field is kept as a source field.
package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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
	// YearFirst is for dates with a year of two digits, such as 26-03-14.
	YearFirst
)

// NoHeader is the [Options.Header] of a table that starts with a task.
const NoHeader = -1

// Options says how to read a table.
type Options struct {
	Kind  Kind
	Order Order
	// Zone is that of times that name none. Nil is UTC.
	Zone *time.Location
	// Header is the number of the header's row, or [NoHeader]. It is looked for if this is zero.
	Header  int
	Choices []Choice
	// Sent names the board's columns to which the import will send some statuses. The [Sheet] takes them as settled.
	Sent map[string]string
	// OnSheet, if set, is told how the columns were read, even if the table is then refused.
	OnSheet func(Sheet)
}

// dialect is what sets one kind of table apart.
type dialect struct {
	program string
	names   vocabulary
	read    func(*table) error
	// unnamed are fields that it reads, but that no whole name stands for.
	unnamed []field
}

var dialects = map[Kind]dialect{
	Jira:        {"Jira", jiraNames, readJira, nil},
	Linear:      {"Linear", linearNames, readLinear, nil},
	Spreadsheet: {"Spreadsheet", spreadsheetNames, readSpreadsheet, []field{ended, indent, rowType}},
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
	// notation is that of the done column.
	notation notation
	samples  []sample
	doubts   []string
	// untitled are the rows that were left out, though they have text in a column without a role. openButDated are those with an
	// open status and a date in the done column.
	untitled, openButDated tally
	zone                   *time.Location
	// outline is nil in a program's export, where every row is a task.
	outline *outline
}

// read turns the rows into a project.
func (g *grid) read(o Options) (none board.PortableProject, _ error) {
	at, score := findHeader(g.rows, o)
	if score == 0 {
		return none, refuseHeaderless(g.rows, o)
	}
	var header row
	if at >= 0 {
		header = g.rows[at]
	}
	if o.Kind == Unknown {
		o.Kind = recognise(header)
	}
	d := dialects[o.Kind]
	t := &table{Project: source.New(d.program), links: newLinks(), tidy: line, ends: map[string]board.Status{}, warned: map[string]bool{}, tallies: map[string]*tally{}}
	t.Warnings, t.zone = g.warnings, cmp.Or(o.Zone, time.UTC)
	for _, r := range g.rows[:max(at, 0)] {
		t.Warn(r.where(), "Left out, since it is above the header: %s.", r.excerpt())
	}
	if score == shapeScore && at < 0 {
		t.doubt("The file seems to have no header, so its first row is read as a task: %s. If it has one, give its row with --header.", g.rows[0].excerpt())
	} else if score == shapeScore && (!hintsAtFields(header) || !hasHeaderShape(g.rows[:min(len(g.rows), headRows)], at)) {
		t.doubt("Row %d is taken for the header, though few of its names are known: %s. If it is not, give the right row, or none, with --header.", header.number, header.excerpt())
	}
	t.rows = slices.DeleteFunc(g.rows[at+1:], header.sameAs)
	// A choice that cannot be followed is refused only once the columns are known, so that the person can choose again.
	chosen, wrongChoice := d.resolve(o.Choices, header, widthOf(header, t.rows))
	t.layOut(header, o.Kind, chosen)
	if o.OnSheet != nil {
		defer func() { o.OnSheet(t.describe(header, d, o)) }()
	}
	switch {
	case wrongChoice != nil:
		return none, wrongChoice
	case len(t.rows) == 0:
		return none, source.Refuse("The file has a header in %s, and no tasks below it.", header.where())
	case !t.has(title) && o.Kind != Spreadsheet:
		return none, source.Refuse("The header in %s is not that of a %s export. Leave out --format, or choose the titles with --field title=HEADER.", header.where(), d.program)
	case !t.has(title):
		return none, source.Refuse("No column has titles. Choose one with --field title=HEADER.")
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
		return none, source.Refuse("No row has a title in the column %q. Choose another with --field title=HEADER.", t.nameOf(title))
	}
	t.doubtStatuses(o)
	t.doubtRows()
	t.flushTallies()
	t.sortColumns()
	return t.PortableProject, nil
}

func recognise(header row) Kind {
	jira, linear := newLayout(header, nil, jiraNames, nil, choices{}), newLayout(header, nil, linearNames, nil, choices{})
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
	for i, f := range newLayout(header, nil, spreadsheetNames, &columnCheck{samples: make([]sample, len(export.fields))}, choices{}).fields {
		if export.fields[i] == 0 && slices.Contains([]field{description, status, priority, assignee, due, labels, parent, blockedBy}, f) && !export.has(f) {
			added[i] = f
		}
	}
	return added
}

// layOut decides which field each column holds. It trusts the names that a program wrote. Those that
// a person wrote are checked against the cells below, which also stand in for names that are not known.
func (t *table) layOut(header row, kind Kind, chosen choices) {
	t.samples = sampleColumns(t.rows, widthOf(header, t.rows))
	t.layout = newLayout(header, t.rows, dialects[kind].names, nil, chosen)
	switch {
	case kind == Jira:
		for i, f := range addedColumns(header, t.layout) {
			if t.bases[i] != ByChoice && !chosen.settled[f] {
				t.fields[i], t.bases[i] = f, ByName
			}
		}
		t.findJiraBlocks(chosen.settled)
	case kind == Spreadsheet && !isOwnExport(t.names):
		check := &columnCheck{samples: t.samples, misfits: map[int]string{}}
		t.layout = newLayout(header, t.rows, spreadsheetNames, check, chosen)
		t.guess(chosen.settled)
		t.Warnings = append(t.Warnings, check.warningsFor(t.layout)...)
	}
}

// fills reports whether a field has a column with something in it.
func (t *table) fills(f field) bool {
	for i, held := range t.fields {
		if held == f && len(t.samples[i]) > 0 {
			return true
		}
	}
	return false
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
