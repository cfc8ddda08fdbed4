package table

import (
	"slices"
	"strconv"
	"strings"

	"docket/board/transfer/internal/source"
)

var marks = source.Words(map[bool]string{
	true:  "yes, y, true, x, done, complete, completed, oui, vrai, sí, sim, verdadero, ja, wahr",
	false: "no, n, false, not yet, not done, non, faux, não, falso, nein, nee, falsch",
})

// readMark reads a mark: a cell that means yes or no, such as "x", "✓" or "false".
func readMark(text string) (yes, known bool) {
	// The text itself is compared, since source.Word would also turn "1%" and "-1" into "1".
	if text == "1" || text == "0" {
		return text == "1", true
	} else if strings.ContainsAny(text, "✓✔✅☑") {
		return true, true
	}
	yes, known = marks[source.Word(text)]
	return yes, known
}

// onlyMarks reports whether a field's column holds nothing but marks. Only then does a 1 mean yes; among other numbers it is an amount.
func (t *table) onlyMarks(f field) bool {
	return t.has(f) && !slices.ContainsFunc(t.rows, func(r row) bool {
		text := t.peek(r, f)
		return !isMark(text) && !emptyWords[source.Word(text)]
	})
}

// takeMark reads a yes or a no, and leaves anything else to be kept.
func (r *record) takeMark(f field) (yes, known bool) {
	text := r.value(f)
	if text == "" {
		return false, false
	} else if yes, known = readMark(text); known && (r.marked[f] || !isAmount(text)) {
		r.take(f)
		return yes, true
	}
	if !emptyWords[source.Word(text)] && (f != completed || !parseDate(text).valid()) {
		r.warnRows("The column " + strconv.Quote(r.nameOf(f)) + " holds something that is not plainly a yes or a no, and is kept as a field")
	}
	return false, false
}
