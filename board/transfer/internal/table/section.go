package table

import (
	"regexp"
	"slices"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// Not every row is a task. Some head the rows below them, and some are notes on the task above.

// rowKind is what a column of row types says that a row is.
type rowKind int

const (
	taskRow rowKind = iota + 1
	noteRow
	headingRow
	settingRow
)

var rowKinds = source.Words(map[rowKind]string{taskRow: "task, subtask, sub-task", noteRow: "note, comment", headingRow: "section, heading", settingRow: "meta"})

// headingPattern matches what is marked out as a heading: "Design:", "-- Design --" or "Phase 1".
//
//nolint:misspell // several languages
var headingPattern = regexp.MustCompile(`(?i)[:：]$|^(?:[-=*#]{2}|[#■▶▼◆【])|^\[.*\]$|^\d+ ?(?:단계|주차)|` +
	`^(?:phase|fase|stage|etapa|étape|sprint|week|semana|semaine|woche|part|section|этап|フェーズ) ?(?:\d|[IVX]+\b)`)

// outline is what earlier rows say about the next.
type outline struct {
	// section is the last heading.
	section string
	// above holds the last task at each indent, outermost first.
	above []indented
	// filledRows says that most rows have more than a title, and wellFilled that they have at least three cells.
	filledRows, wellFilled bool
	// capitals says that most titles are in capitals, which then mark no heading.
	capitals bool
	// numbered says that the indents are outline numbers such as 1.2.1, and not levels.
	numbered bool
}

type indented struct {
	level int
	id    string
}

func (t *table) newOutline() *outline {
	head, filled, well := t.rows[:min(len(t.rows), sampleSize)], 0, 0
	var titles sample
	for _, r := range head {
		if len(r.cells) > 1 {
			filled++
			titles = append(titles, t.peek(r, title))
		}
		if len(r.cells) > 2 {
			well++
		}
	}
	i := slices.Index(t.fields, indent)
	return &outline{
		filledRows: filled*3 >= len(head), wellFilled: well*2 > len(head), capitals: titles.mostly(inCapitals),
		numbered: i >= 0 && t.samples[i].outlineNumbers(),
	}
}

var (
	isLevel         = regexp.MustCompile(`^\d(?:\.0)?$`).MatchString
	isOutlineNumber = regexp.MustCompile(`^\d+(?:\.\d+)*\.?$`).MatchString
)

// outlineKey evens out "2", "2." and "2.0".
func outlineKey(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "."), ".0") }

// outlineNumbers reports whether the cells number a hierarchy, in which 2.1 comes right after 2.
func (s sample) outlineNumbers() bool {
	if !s.mostly(isOutlineNumber) || s.distinct()*10 < len(s)*9 {
		return false
	}
	for i := range len(s) - 1 {
		if outlineKey(s[i+1]) == outlineKey(s[i])+".1" {
			return true
		}
	}
	return false
}

// doubtOutlineNumbers offers to nest tasks by their numbers. That is not done unasked, since a parent cannot end before its subtasks.
func (t *table) doubtOutlineNumbers(settled map[field]bool) {
	if t.fills(parent) || t.fills(indent) || settled[indent] {
		return
	}
	for i, f := range t.fields {
		if (f == 0 || f == id) && t.bases[i] != ByChoice && t.samples[i].outlineNumbers() {
			t.doubt("The column %q has outline numbers, but the tasks are not nested. To put 1.1 under 1, choose it with --field indent=HEADER.", t.name(int32(i)))
			return
		}
	}
}

func inCapitals(text string) bool {
	return text == strings.ToUpper(text) && text != strings.ToLower(text)
}

// takeAside reads the row if it is no task, and reports whether it did.
func (r *record) takeAside(last bool) bool {
	kind := rowKinds[source.Word(r.value(rowType))]
	switch {
	case kind == noteRow && len(r.Tasks) > 0 && r.value(title) != "":
		note := board.PortableComment{By: person(r.value(creator)), Body: strings.TrimSpace(r.text(title))}
		if d := parseDate(r.value(due)); d.valid() {
			note.At = d.at(r.orders[due], r.zoneOf(due))
		}
		task := &r.Tasks[len(r.Tasks)-1]
		task.Comments = append(task.Comments, note)
	case kind == noteRow || kind == settingRow:
		r.warn("Left out, since it is no task: %s.", r.excerpt())
	case r.repeatsHeader():
		r.warn("Left out, since it looks like the header again: %s.", r.excerpt())
	case kind == headingRow:
		r.startSection(r.value(title))
	case len(r.cells) > 1 || !r.outline.filledRows:
		return false
	case !last && r.isHeading(line(r.cells[0].text)):
		r.startSection(line(r.cells[0].text))
	default:
		if r.outline.wellFilled && r.value(title) != "" {
			r.warnRows("Rows that have only a title are read as tasks, though they may be headings")
		}
		return false
	}
	return true
}

// repeatsHeader reports whether most of the row's cells are their columns' names, as where each sprint has a header of its own.
func (r *record) repeatsHeader() bool {
	n := 0
	for _, c := range r.cells {
		if strings.EqualFold(c.text, r.names[c.column]) && hasLetter(c.text) && !isStatus(c.text) {
			n++
		}
	}
	return n > 1 && n*2 > len(r.cells)
}

func (r *record) isHeading(text string) bool {
	return headingPattern.MatchString(text) || inCapitals(text) && !isCode(text) && !r.outline.capitals || isStatus(text) && !r.has(status)
}

func (r *record) startSection(name string) {
	r.outline.section, r.outline.above = name, nil
	r.warn("%.60q is read as a heading, and not as a task. The tasks below it keep it as the field Section.", name)
}

// nest gives the task its section, and as its parent the nearest task above that is indented less.
func (r *record) nest() {
	o := r.outline
	source.Keep(&r.task, "Section", o.section)
	var level int
	switch text := r.value(indent); {
	case o.numbered && isOutlineNumber(text):
		level = strings.Count(outlineKey(text), ".")
	case !o.numbered && isLevel(text):
		level = number(r.take(indent)[:1])
	default:
		return
	}
	o.above = slices.DeleteFunc(o.above, func(other indented) bool { return other.level >= level })
	if len(o.above) > 0 && r.value(parent) == "" {
		r.task.Parent = o.above[len(o.above)-1].id
	}
	o.above = append(o.above, indented{level, r.task.ID})
}
