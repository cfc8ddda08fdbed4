package table

import (
	"fmt"
	"slices"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// Sheet says how a table was read, so that a person can check it and correct it.
type Sheet struct {
	// HeaderRow is zero if the table has no header.
	HeaderRow int `json:"header_row"`
	// Fields leaves out the columns that are empty, unless they were chosen.
	Fields []Field `json:"fields"`
	// Roles are those that a column of this table can be given.
	Roles  []Role `json:"roles"`
	Counts Counts `json:"counts"`
	// Doubts are what a person should settle before the tasks are stored, such as that no column gave a status.
	Doubts []string `json:"doubts"`
	// byColumn counts the tasks of each board column, for [Sheet.Recount].
	byColumn map[string]columnCount
}

// Field is a column of the table, and what it became.
type Field struct {
	// Letter is the column's place, as a spreadsheet shows it.
	Letter string `json:"letter"`
	Header string `json:"header"`
	Role   Role   `json:"role"`
	Basis  Basis  `json:"basis,omitempty"`
	// Samples are its first few different values, shortened.
	Samples []string `json:"samples"`
}

// Basis says why a column has its role.
type Basis string

// The bases.
const (
	ByName   Basis = "name"
	ByCells  Basis = "cells"
	ByChoice Basis = "choice"
)

// Counts are of all the table's tasks, including any that an earlier import added.
type Counts struct {
	Open int `json:"open"`
	Done int `json:"done"`
	// Cancelled also counts those that failed.
	Cancelled int `json:"cancelled"`
	Assigned  int `json:"assigned"`
	// Linked counts those whose parent or blocker is in the table.
	Linked int `json:"linked"`
}

func (c Counts) String() string {
	cancelled := either(c.Cancelled > 0, fmt.Sprintf(", %d cancelled", c.Cancelled), "")
	return fmt.Sprintf("%d open, %d done%s, %d assigned, %d linked", c.Open, c.Done, cancelled, c.Assigned, c.Linked)
}

type columnCount struct {
	ends            board.Status
	tasks, archived int
}

// Recount counts open and ended tasks again, by where an import sends each of the table's statuses.
func (s *Sheet) Recount(matches []board.ColumnMatch) {
	for _, m := range matches {
		if c, ok := s.byColumn[m.From]; ok && m.Tasks > 0 {
			c.ends = m.Status
			s.byColumn[m.From] = c
		}
	}
	s.Counts.Open, s.Counts.Done, s.Counts.Cancelled = 0, 0, 0
	for _, c := range s.byColumn {
		switch {
		case c.ends == board.Completed:
			s.Counts.Done += c.tasks
		case c.ends.Ended():
			s.Counts.Cancelled += c.tasks
		default:
			s.Counts.Open += c.tasks - c.archived
			s.Counts.Cancelled += c.archived
		}
	}
}

func (t *table) doubt(format string, args ...any) {
	t.doubts = append(t.doubts, fmt.Sprintf(format, args...))
}

func (t *table) describe(header row, d dialect, o Options) Sheet {
	s := Sheet{HeaderRow: header.number, Fields: []Field{}, Roles: d.roles(), Doubts: append([]string{}, t.doubts...), byColumn: map[string]columnCount{}}
	for i, f := range t.fields {
		if len(t.samples[i]) == 0 && t.bases[i] != ByChoice {
			continue
		}
		field := Field{Letter: letters(i), Header: t.name(int32(i)), Role: roles[f], Samples: t.samples[i].examples()}
		if f != 0 || t.bases[i] == ByChoice {
			field.Basis = t.bases[i]
		}
		s.Fields = append(s.Fields, field)
	}
	for _, c := range t.Columns {
		if to := o.sentTo(c.Name); to != "" {
			c.Ends = source.ColumnFor(to).Ends
		}
		s.byColumn[c.Name] = columnCount{ends: c.Ends}
	}
	inTable := func(id string) bool {
		_, ok := t.byID[idKey(id)]
		return ok
	}
	for i := range t.Tasks {
		task := &t.Tasks[i]
		c := s.byColumn[task.Column]
		if c.tasks++; task.Archived {
			c.archived++
		}
		s.byColumn[task.Column] = c
		if task.Assignee.String() != "" {
			s.Counts.Assigned++
		}
		if inTable(task.Parent) || slices.ContainsFunc(task.BlockedBy, func(b board.PortableBlocker) bool { return inTable(b.Task) }) {
			s.Counts.Linked++
		}
	}
	s.Recount(nil)
	return s
}

// sentTo returns the other column to which a status is sent, or "".
func (o Options) sentTo(status string) string {
	for from, to := range o.Sent {
		if strings.EqualFold(from, status) && !strings.EqualFold(to, status) {
			return to
		}
	}
	return ""
}

// doubtStatuses says where finished work may have been read as open.
func (t *table) doubtStatuses(o Options) {
	var unknown tally
	for _, c := range t.Columns {
		if c.Ends == "" && !isStatus(c.Name) && o.sentTo(c.Name) == "" {
			unknown.add(fmt.Sprintf("%.40q", c.Name))
		}
	}
	switch {
	case len(t.Columns) == 1 && t.Columns[0].Name == "Backlog" && !t.fills(status) && !t.fills(list) && !t.fills(completed):
		t.doubt("No column gave a status, so every task is open. If one says what is finished, choose it with --field status=HEADER or --field done=HEADER.")
	case unknown.count > 0 && !t.fills(category) && t.Source != dialects[Linear].program:
		t.doubt("These statuses are not known, so their tasks are open: %s. If one means finished, send it to Done with --column FROM=Done.", &unknown)
	}
}

// doubtRows says where rows were left out or left open, though they may be tasks or finished.
func (t *table) doubtRows() {
	if t.untitled.count > 1 {
		t.doubt("Rows are left out that have no title in the column %q, but text in another: %s. If that has the titles, choose it with --field title=HEADER.", t.nameOf(title), &t.untitled)
	}
	if t.openButDated.count > 0 {
		t.doubt("Tasks with a date in the column %q stay open, since their status says so: %s. To go by the dates, give the status to no column with --field status=.", t.nameOf(completed), &t.openButDated)
	}
}
