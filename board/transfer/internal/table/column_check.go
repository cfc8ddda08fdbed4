package table

import (
	"fmt"
	"maps"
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
	titles []candidate
	// misfits are the columns whose cells do not fit their names, with what they hold instead.
	misfits map[int]string
}

// narrow gives the candidates that can hold the field.
func (s *columnCheck) narrow(f field, all []candidate) []candidate {
	fit := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return s.mismatch(f, c.column) != "" })
	switch {
	case f == title && len(fit) == 0 && len(s.names) == 1:
		return all
	case f == title:
		s.titles = slices.Clone(fit)
		// A Name column that seems to hold people loses to another column of titles, unless that one is empty or may be the description.
		if slices.ContainsFunc(fit, func(c candidate) bool {
			return !s.mayBePeople(c.column) && !mayDescribe(s.names[c.column]) && len(s.samples[c.column]) > 0
		}) {
			return slices.DeleteFunc(fit, func(c candidate) bool { return s.mayBePeople(c.column) })
		}
	case len(fit) == 0:
		for _, c := range all {
			if what := s.mismatch(f, c.column); f != id && !looseStatusNames[heading(s.names[c.column])] {
				s.misfits[c.column] = what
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

func mayDescribe(name string) bool {
	return slices.ContainsFunc(spreadsheetNames.lookUp(name), func(m meaning) bool { return m.field == description })
}

// warningsFor names the misfits that got no role, and any column without a role that the titles could also have come from.
func (s *columnCheck) warningsFor(l layout) (warnings []string) {
	fields := l.fields
	for _, i := range slices.Sorted(maps.Keys(s.misfits)) {
		if fields[i] == 0 {
			warnings = append(warnings, fmt.Sprintf("The column %q holds %s, so it is only kept as a field.", s.names[i], s.misfits[i]))
		}
	}
	chosen := slices.Index(fields, title)
	if chosen < 0 || plainTitleNames[heading(s.names[chosen])] {
		return warnings
	}
	var rivals tally
	for _, c := range s.titles {
		if c.column != chosen && len(s.samples[c.column]) > 0 && (fields[c.column] == 0 || s.mayBePeople(chosen)) {
			rivals.add(fmt.Sprintf("%q", s.names[c.column]))
		}
	}
	if rivals.count > 0 {
		warnings = append(warnings, fmt.Sprintf("Titles are read from the column %q, and not from %s. Choose another with --field title=HEADER.", s.names[chosen], &rivals))
	}
	return warnings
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

func (s sample) distinct() int { return len(slices.Compact(slices.Sorted(slices.Values(s)))) }

// examples gives the first three different cells, shortened.
func (s sample) examples() []string {
	all := []string{}
	for _, text := range s {
		if short := fmt.Sprintf("%.40s", text); short != text {
			text = short + "…"
		}
		if len(all) < 3 && !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return all
}

// sampleColumns takes a sample of each column. It skips placeholders such as "n/a", and cuts each cell to 200 bytes.
func sampleColumns(rows []row, width int) []sample {
	samples := make([]sample, width)
	for _, r := range rows {
		for _, c := range r.cells {
			if s := &samples[c.column]; len(*s) < sampleSize {
				if text := line(strings.ToValidUTF8(c.text[:min(len(c.text), 200)], "")); !isPlaceholder(text) {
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
	//nolint:misspell // several languages
	waitingWords = source.WordSet("to do, todo, backlog, open, new, not started, planned, pending, waiting, blocked, on hold, ready, next, " +
		"not done, incomplete, not yet started, ready to start, upcoming, scheduled, paused, deferred, draft, triage, reopened, " +
		"à faire, en attente, non commencé, por hacer, tareas por hacer, pendiente, no iniciado, sin iniciar, a fazer, pendente, não iniciado, offen, geplant, da fare, te doen, " +
		"do zrobienia, yapılacak, новая, открыта, не начато, к выполнению, 할 일, 대기, 예정, 미완료, 미착수, 시작 전, 시작전, 진행 전, 진행전, 계획, não iniciada, no iniciada, 보류, 未着手, 未対応, 未完了, 保留, 未开始, 待办, 未完成")

	isCode   = regexp.MustCompile(`^#?(?:\pL{1,10}|(?:\pL[\pL\d]{0,9}[-_]){1,2})?\d+(?:[.-]\d+)*\.?$`).MatchString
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

// isPlaceholder reports whether text stands for an empty cell, as "n/a" and a dash do.
func isPlaceholder(text string) bool {
	return emptyWords[source.Word(text)] && !isMark(text)
}

func isPercentage(text string) bool { return percentage("", text) >= 0 }

func isMark(text string) bool {
	_, known := readMark(text)
	return known
}

// isTick reports whether text is a check box's value, such as yes, false or ✓. It is stricter than isMark: x, 1 and Done mean a yes
// only under a heading such as Done.
func isTick(text string) bool { return len(text) > 1 && isMark(text) && !isStatus(text) }

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
