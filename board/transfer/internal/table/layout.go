package table

import (
	"cmp"
	"slices"
	"strings"

	"docket/board/transfer/internal/source"
)

// field is what a column holds, or zero if Docket has no field for it. If a column's name fits two fields, the earlier field gets it.
type field int

const (
	title field = iota + 1
	id
	secondID // Jira's number, Linear's UUID
	description
	status
	list // a board's column, beside a status
	category
	resolution
	priority
	assignee
	creator
	due
	created
	updated
	started
	completed
	ended // the day of finishing, beside a column of ticks
	cancelled
	archived
	rank
	project
	checklist
	outcome
	result
	indent  // how deeply a task is nested under those above
	rowType // whether a row is a task, a note or a heading
	// These may have several columns.
	labels
	parent
	blockedBy
	blocks
	comment
	attachment
)

// vocabulary gives what a column's name may mean.
type vocabulary map[string][]meaning

type meaning struct {
	field field
	// rank is lower for the name that fits the field better.
	rank int
}

// newVocabulary takes lists that are separated by commas, with the best names first.
func newVocabulary(lists map[field]string) vocabulary {
	v := vocabulary{}
	for f, list := range lists {
		for rank, name := range strings.Split(list, ",") {
			v[heading(name)] = append(v[heading(name)], meaning{f, rank})
		}
	}
	return v
}

var numberSigns = strings.NewReplacer("#", " no ", "№", " no ")

func heading(name string) string { return source.Word(numberSigns.Replace(name)) }

// lookUp also tries a name without a remark in brackets, as in "Created (UTC)".
func (v vocabulary) lookUp(name string) []meaning {
	if strings.HasPrefix(name, sourcePrefix) || strings.HasSuffix(name, continuedSuffix) {
		return nil
	} else if all, ok := v[heading(name)]; ok {
		return all
	}
	before, _ := cutBracket(name)
	return v[heading(before)]
}

func cutBracket(name string) (before, inside string) {
	before, inside, _ = strings.Cut(strings.ReplaceAll(name, "（", "("), "(")
	return before, inside
}

// layout says what each column is called and what it holds.
type layout struct {
	names  []string
	fields []field
	bases  []Basis
}

// candidate is a column whose name fits a field.
type candidate struct{ column, rank int }

func byRank(a, b candidate) int { return cmp.Compare(a.rank, b.rank) }

func widthOf(header row, rows []row) int {
	width := header.last() + 1
	for _, r := range rows {
		width = max(width, r.last()+1)
	}
	return width
}

// newLayout decides which field each column holds, by what was chosen and then by the names in the header.
// If check is not nil, the cells must fit a name too.
func newLayout(header row, rows []row, v vocabulary, check *columnCheck, chosen choices) layout {
	width := widthOf(header, rows)
	l, filled := layout{make([]string, width), make([]field, width), make([]Basis, width)}, make([]int, width)
	for i, f := range chosen.columns {
		l.fields[i], l.bases[i] = f, ByChoice
	}
	for _, r := range rows {
		for _, c := range r.cells {
			filled[c.column]++
		}
	}
	if check != nil {
		check.names = l.names
	}
	candidates := map[field][]candidate{}
	for _, c := range header.cells {
		l.names[c.column] = line(c.text)
		for _, m := range v.lookUp(l.names[c.column]) {
			candidates[m.field] = append(candidates[m.field], candidate{int(c.column), m.rank})
		}
	}
	for f := title; f <= attachment; f++ {
		all := slices.DeleteFunc(candidates[f], func(c candidate) bool { return l.bases[c.column] != "" || chosen.settled[f] })
		if check != nil {
			all = check.narrow(f, all)
		}
		if f < labels && len(all) > 1 {
			// Templates come with columns that nobody fills.
			fullest := slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(filled[a.column], filled[b.column]) })
			all = slices.DeleteFunc(all, func(c candidate) bool { return filled[c.column]*10 < filled[fullest.column] })
			all = []candidate{slices.MinFunc(all, byRank)}
		}
		for _, c := range all {
			l.fields[c.column], l.bases[c.column] = f, ByName
		}
	}
	return l
}

func (l layout) has(fields ...field) bool {
	return !slices.ContainsFunc(fields, func(f field) bool { return !slices.Contains(l.fields, f) })
}

func (l layout) name(column int32) string {
	if l.names[column] == "" {
		return "Column " + letters(int(column))
	}
	return l.names[column]
}

func (l layout) nameOf(f field) string { return l.name(int32(slices.Index(l.fields, f))) }

// find gives a row's first filled cell of a field, or nil.
func (l layout) find(r row, f field) *cell {
	for i, c := range r.cells {
		if l.fields[c.column] == f {
			return &r.cells[i]
		}
	}
	return nil
}

// peek gives a field as one line.
func (l layout) peek(r row, f field) string {
	if c := l.find(r, f); c != nil {
		return line(c.text)
	}
	return ""
}
