package table

import (
	"slices"
	"strconv"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

var marks = source.Words(map[bool]string{
	true:  "yes, y, true, x, done, complete, completed, oui, vrai, sí, sim, verdadero, ja, wahr, evet, tak, да, 예, 네, はい, 是, 済",
	false: "no, n, false, not yet, not done, non, faux, não, falso, nein, nee, falsch, hayır, nie, нет, 아니오, 아니요, いいえ, 否",
})

// readMark reads a mark: a cell that means yes or no, such as "x", "✓" or "false".
func readMark(text string) (yes, known bool) {
	// The text itself is compared, since source.Word would also turn "1%" and "-1" into "1".
	switch {
	case text == "1" || text == "0":
		return text == "1", true
	case strings.ContainsAny(text, "✓✔✅☑"):
		return true, true
	case len(text) > 1 && (isCircle(text) || isCross(text)):
		return false, true // unless the column has the [notation] of circles
	}
	yes, known = marks[source.Word(text)]
	if !known && len(text) < 40 && source.ColumnFor(text).Ends == board.Completed {
		return true, true
	}
	return yes, known
}

// percentage reads a number that it or its column's name marks as a percentage. It returns -1 for anything else.
func percentage(name, text string) float64 {
	if !strings.ContainsAny(name, "%％") && !strings.ContainsAny(text, "%％") {
		return -1
	}
	share, err := strconv.ParseFloat(strings.Replace(strings.TrimRight(text, " %％"), ",", ".", 1), 64)
	if err != nil {
		return -1
	}
	return share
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
	} else if yes, known = r.notation.read(text); known && f == completed && (r.notation.circles || !r.marked[f]) {
		return yes, true // the cell is kept, since 40% says more than no
	} else if yes, known = readMark(text); known && (r.marked[f] || !isAmount(text)) {
		r.take(f)
		return yes, true
	}
	if !emptyWords[source.Word(text)] && (f != completed || !parseDate(text).valid()) {
		r.warnRows("The column " + strconv.Quote(r.nameOf(f)) + " holds something that is not plainly a yes or a no, and is kept as a field")
	}
	return false, false
}
