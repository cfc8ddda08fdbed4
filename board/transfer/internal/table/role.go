package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"docket/board/transfer/internal/source"
)

// Role is what a column holds, by the name that people use to choose it.
type Role string

// NoRole is that of a column whose cells are kept as source fields.
const NoRole Role = "none"

// roles names every field. The order in which they are offered is that of the fields.
var roles = map[field]Role{
	0: NoRole, title: "title", id: "id", secondID: "second-id", description: "description", status: "status", list: "column",
	category: "status-category", resolution: "resolution", priority: "priority", assignee: "assignee", creator: "creator",
	due: "due", created: "created", updated: "updated", started: "started", completed: "done", ended: "ended", cancelled: "cancelled", archived: "archived",
	rank: "position", project: "project", checklist: "checklist", outcome: "outcome", result: "result", indent: "indent", rowType: "row-type",
	labels: "labels", parent: "parent", blockedBy: "blocked-by", blocks: "blocks", comment: "comment", attachment: "attachment",
}

// Choice is a person's word on a column, which overrules what its name and cells suggest.
type Choice struct {
	Role Role
	// Header is the column's name, or its letter as in "C" or "Column C". If it is empty, no column has the role.
	Header string
}

// choices are [Choice]s whose columns have been found.
type choices struct {
	columns map[int]field
	// settled are the fields that no other column may take.
	settled map[field]bool
}

// offered lists the fields that the dialect's reader uses.
func (d dialect) offered() []field {
	all := append([]field{blockedBy, blocks}, d.unnamed...)
	for _, meanings := range d.names {
		for _, m := range meanings {
			all = append(all, m.field)
		}
	}
	slices.Sort(all)
	return append(slices.Compact(all), 0)
}

func (d dialect) roles() (all []Role) {
	for _, f := range d.offered() {
		all = append(all, roles[f])
	}
	return all
}

// resolve finds the columns that the choices name.
func (d dialect) resolve(all []Choice, header row, width int) (choices, error) {
	found, offered := choices{map[int]field{}, map[field]bool{}}, d.offered()
	for _, c := range all {
		at := slices.IndexFunc(offered, func(f field) bool { return source.Word(string(roles[f])) == source.Word(string(c.Role)) })
		if at < 0 {
			return choices{}, source.Refuse("--field takes one of the roles %s, not %.40q.", d.roles(), c.Role)
		}
		f := offered[at]
		if blank(c.Header) {
			found.settled[f] = true
			continue
		}
		column := header.columnNamed(c.Header)
		// "Column C" is always the third, since the import page names columns so.
		if column < 0 || strings.HasPrefix(c.Header, "Column ") && isPlace(c.Header) && columnLettered(c.Header) >= 0 && columnLettered(c.Header) < width {
			column = columnLettered(c.Header)
		}
		if column < 0 || column >= width {
			return choices{}, source.Refuse("The file has no column %.60q. Its header is %s.", c.Header, header.excerpt())
		}
		earlier, again := found.columns[column]
		if again && earlier != f {
			return choices{}, source.Refuse("The column %.60q cannot be both %s and %s.", c.Header, roles[earlier], roles[f])
		} else if !again && f != 0 && found.settled[f] {
			return choices{}, source.Refuse("Only one column can have the role %s. Give the other one another role.", roles[f])
		}
		found.columns[column], found.settled[f] = f, found.settled[f] || f < labels
	}
	return found, nil
}

// columnNamed returns the first column that has this name in any letter case, or -1.
func (r row) columnNamed(name string) int {
	for _, c := range r.cells {
		if len(c.text) < 1000 && strings.EqualFold(line(c.text), line(name)) {
			return int(c.column)
		}
	}
	return -1
}

// isPlace matches what more likely gives a column's letter than its name, and so says nothing of where the header is.
var isPlace = regexp.MustCompile(`^(?i:column [a-z]+|[a-z])$`).MatchString

// columnLettered returns the column that "C" or "Column C" names, or -1.
func columnLettered(name string) int {
	n, err := excelize.ColumnNameToNumber(strings.TrimPrefix(strings.ToLower(line(name)), "column "))
	if err != nil {
		return -1
	}
	return n - 1
}

func letters(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1)
	return name
}
