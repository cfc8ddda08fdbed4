package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// columnCheck compares the column names of a hand-made sheet with the cells below them, since a name can have several meanings: Item
// may hold titles or ids, and Assigned people or dates.
type columnCheck struct {
	names   []string
	samples []sample
	// titles are the columns that could hold the titles.
	titles   []candidate
	warnings []string
}

// narrow gives the candidates that can hold the field.
func (s *columnCheck) narrow(f field, all []candidate) []candidate {
	fit := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return s.mismatch(f, c.column) != "" })
	switch {
	case f == title && len(fit) == 0 && len(all) > 0:
		c := slices.MinFunc(all, byRank)
		s.warn("Titles are read from the column %q, though it holds %s. If another has the titles, name it Title.", s.names[c.column], s.mismatch(f, c.column))
		return []candidate{c}
	case f == title:
		s.titles = slices.Clone(fit)
		// A Name column that seems to hold people loses to another column of titles, unless that one is empty or may be the description.
		if slices.ContainsFunc(fit, func(c candidate) bool {
			return !s.mayBePeople(c.column) && !s.mayDescribe(c.column) && len(s.samples[c.column]) > 0
		}) {
			return slices.DeleteFunc(fit, func(c candidate) bool { return s.mayBePeople(c.column) })
		}
	case len(fit) == 0:
		for _, c := range all {
			if what := s.mismatch(f, c.column); f != id && !looseStatusNames[heading(s.names[c.column])] {
				s.warn("The column %q holds %s, so it is only kept as a field.", s.names[c.column], what)
			}
		}
	}
	return fit
}

// mismatch says what a column holds instead of the field, such as "dates". It is "" if the column fits.
func (s *columnCheck) mismatch(f field, column int) string {
	name, cells := s.names[column], s.samples[column]
	before, remark := cutBracket(name)
	switch {
	case strings.ContainsAny(name, "%％") && !cells.mostly(hasLetter):
		return "percentages"
	case f == title && !plainTitleNames[heading(before)]:
		return titleMismatch(cells)
	case f == id && looseIDNames[heading(before)] && !cells.mostly(isCode):
		return "no ids"
	case f == status && looseStatusNames[heading(before)] && (!cells.any(isStatus) || !cells.mostly(hasLetter)):
		return "no statuses"
	case (f == assignee || f == creator) && cells.mostly(isDate):
		return "dates and not people"
	case (f == assignee || f == creator) && cells.mostly(isMark):
		return "marks and not people"
	case f == completed && isUnit(remark) && cells.any(isAmount):
		return "amounts and not ticks"
	}
	return ""
}

func titleMismatch(cells sample) string {
	switch {
	case cells.mostly(isDate):
		return "dates"
	case cells.mostly(isCode) || cells.mostly(isAmount):
		return "numbers or ids"
	case cells.mostly(isType):
		return "types"
	// Testing and Review are tasks too.
	case cells.all(isStatus) && cells.any(func(text string) bool { return source.ColumnFor(text).Stage != board.ActiveStage }), cells.all(isTick):
		return "statuses"
	}
	return ""
}

// isUnit reports whether the bracketed part of a heading is a unit, as in "Completed (hours)" but not "Done (1/0)" or "Completed (date)".
func isUnit(remark string) bool {
	return remark != "" && !strings.Contains(remark, "1") && !strings.Contains(source.Word(remark), "date")
}

func (s *columnCheck) mayBePeople(column int) bool {
	return personNames[heading(s.names[column])] && s.samples[column].mostly(isPersonal)
}

func (s *columnCheck) mayDescribe(column int) bool {
	return slices.ContainsFunc(spreadsheetNames.lookUp(s.names[column]), func(m meaning) bool { return m.field == description })
}

// findTicks treats a Status column that holds only check boxes as a Done column.
func (s *columnCheck) findTicks(fields []field) {
	if i := slices.Index(fields, status); i >= 0 && !slices.Contains(fields, completed) && s.samples[i].all(isTick) {
		fields[i] = completed
	}
}

// warnOfOtherTitles warns if the titles could also have come from a column that is not used for anything else.
func (s *columnCheck) warnOfOtherTitles(fields []field) {
	chosen := slices.Index(fields, title)
	if chosen < 0 || plainTitleNames[heading(s.names[chosen])] {
		return
	}
	var rivals tally
	for _, c := range s.titles {
		if c.column != chosen && len(s.samples[c.column]) > 0 && (fields[c.column] == 0 || s.mayBePeople(chosen)) {
			rivals.add(fmt.Sprintf("%q", s.names[c.column]))
		}
	}
	if rivals.count > 0 {
		s.warn("Titles are read from the column %q, and not from %s. To choose another, name it Title.", s.names[chosen], &rivals)
	}
}

func (s *columnCheck) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// sampleSize is how many cells show what a column holds.
const sampleSize = 200

// sample is the first filled cells of a column.
type sample []string

func (s sample) count(is func(string) bool) (n int) {
	for _, text := range s {
		if is(text) {
			n++
		}
	}
	return n
}

func (s sample) any(is func(string) bool) bool { return s.count(is) > 0 }

func (s sample) all(is func(string) bool) bool { return len(s) > 0 && s.count(is) == len(s) }

func (s sample) mostly(is func(string) bool) bool { return s.count(is)*2 > len(s) }

// sampleColumns takes a sample of each column. It skips placeholders such as "n/a", and cuts each cell to 200 bytes.
func sampleColumns(rows []row, width int) []sample {
	samples := make([]sample, width)
	for _, r := range rows {
		for _, c := range r.cells {
			if s := &samples[c.column]; len(*s) < sampleSize {
				if text := line(strings.ToValidUTF8(c.text[:min(len(c.text), 200)], "")); !emptyWords[source.Word(text)] || isMark(text) {
					*s = append(*s, text)
				}
			}
		}
	}
	return samples
}

var (
	typeWords = source.WordSet("task, sub-task, subtask, bug, defect, story, user story, epic, feature, issue, chore, spike, improvement, " +
		"enhancement, new feature, requirement, action, action item, activity, deliverable, milestone, decision, risk, product backlog item, " +
		"tâche, tarea, tarefa, aufgabe, taak, historia, historia de usuario, história, fehler, error")
	// waitingWords are the statuses of work that has not started. [source.ColumnFor] does not list them, since they are its default.
	waitingWords = source.WordSet("to do, todo, backlog, open, new, not started, planned, pending, waiting, blocked, on hold, ready, next, " +
		"à faire, por hacer, pendiente, a fazer, offen, 할 일")

	isCode   = regexp.MustCompile(`^#?(?:\pL{1,10}[-_]?)?\d+(?:[.-]\d+)*\.?$`).MatchString
	isAmount = regexp.MustCompile(`^-?[\d.,]+ ?%?$`).MatchString
	// isPersonal matches what looks like a person: "Ann", "Ann Lee" or an email address. It also matches "Login Page".
	isPersonal = regexp.MustCompile(`^(?:\p{Lu}[\pL.'’-]*(?:[ ,/&]+\p{Lu}[\pL.'’-]*){0,2}|\S+@\S+)$`).MatchString
)

func isType(text string) bool { return typeWords[source.Word(text)] }

func isStatus(text string) bool {
	return source.ColumnFor(text).Stage != board.BacklogStage || waitingWords[source.Word(text)]
}

func isDate(text string) bool {
	d := parseDate(text)
	return d.valid() && !d.serial
}

func isMark(text string) bool {
	_, known := readMark(text)
	return known
}

// isTick reports whether text is a check box's value, such as yes, false or ✓. It is stricter than isMark: x, 1 and Done mean a yes
// only under a heading such as Done.
func isTick(text string) bool { return len(text) > 1 && isMark(text) && !isStatus(text) }

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
