package table

import (
	"regexp"
	"strings"
	"unicode"

	"docket/board"
	"docket/board/transfer/internal/source"
)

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

// sampleColumns passes over what stands for an empty cell, and cuts prose short.
func sampleColumns(rows []row, width int) []sample {
	samples := make([]sample, width)
	for _, r := range rows {
		for _, c := range r.cells {
			if s := &samples[c.column]; len(*s) < sampleSize {
				if text := line(strings.ToValidUTF8(c.text[:min(len(c.text), 200)], "")); !nothing[source.Word(text)] || isMark(text) {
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
	// waitingWords are the statuses that [source.ColumnFor] has no need to know, since any other name means the same.
	waitingWords = source.WordSet("to do, todo, backlog, open, new, not started, planned, pending, waiting, blocked, on hold, ready, next, " +
		"à faire, por hacer, pendiente, a fazer, offen, 할 일")

	isCode   = regexp.MustCompile(`^#?(?:\pL{1,10}[-_]?)?\d+(?:[.-]\d+)*\.?$`).MatchString
	isAmount = regexp.MustCompile(`^-?[\d.,]+ ?%?$`).MatchString
	// isPersonal fits "Ann", "Ann Lee" and an address, and cannot tell them from "Login Page".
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

// isTick leaves out the marks that mean a yes only under a heading such as Done: x, 1 and Done itself.
func isTick(text string) bool { return len(text) > 1 && isMark(text) && !isStatus(text) }

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
