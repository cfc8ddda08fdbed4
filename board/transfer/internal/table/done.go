package table

import (
	"slices"
	"strings"
)

// A column may say that a task is done with a tick, a date, a share or a circle. What one cell means can depend on the others: 1 is
// all of the work beside 0.5, and little of it beside 100.

// notation is how a column that has no plain ticks says that a task is done. The zero notation is none.
type notation struct {
	// whole is the number that means all of the work: 1 or 100.
	whole float64
	// signed says that a percent sign leaves no doubt that the numbers are shares.
	signed bool
	// circles says that a circle means yes and a cross no, as in Korea and Japan.
	circles bool
}

func isCircle(text string) bool {
	return slices.Contains([]string{"O", "o", "○", "◯", "〇", "⭕"}, text)
}

func isCross(text string) bool { return slices.Contains([]string{"X", "x", "×", "✕", "❌"}, text) }

func notationOf(name string, s sample) notation {
	upTo := func(limit float64) func(string) bool {
		return func(text string) bool { return percentage("%", text) >= 0 && percentage("%", text) <= limit }
	}
	signed := strings.ContainsAny(name, "%％") || s.any(isPercentage)
	switch {
	case s.any(isCircle) && s.all(func(text string) bool { return isCircle(text) || isCross(text) }):
		return notation{circles: true}
	case s.all(upTo(1)) && !s.any(isPercentage):
		return notation{whole: 1, signed: signed}
	case s.all(upTo(100)) || signed:
		return notation{whole: 100, signed: signed}
	}
	return notation{}
}

func (n notation) read(text string) (done, known bool) {
	if n.circles {
		return isCircle(text), true
	}
	share := percentage("%", text)
	return share == n.whole, n.whole > 0 && share >= 0
}

func (n notation) isDone(text string) bool {
	done, known := n.read(text)
	return done && known
}

func (t *table) hintsAtProgress(column int) bool {
	return hints(t.names[column], completed) || hints(t.names[column], status)
}

// guessProgress finds a column such as "% complete".
func (t *table) guessProgress() {
	for _, i := range t.free() {
		s := t.samples[i]
		_, remark := cutBracket(t.names[i])
		// Without a fraction, a 1 may as well be 1%.
		if n := notationOf(t.names[i], s); t.hintsAtProgress(i) && s.any(n.isDone) && !s.all(isMark) && (!isUnit(remark) || n.signed) {
			t.give(i, completed)
			return
		}
	}
}

// pairTicksAndDates handles a table with both "Completed" and "Completed at": the ticks say whether, and the dates when.
func (t *table) pairTicksAndDates(settled map[field]bool) {
	done := slices.Index(t.fields, completed)
	if done < 0 || settled[ended] {
		return
	}
	for _, i := range t.free() {
		switch {
		case !hints(t.names[i], completed):
		case t.samples[done].all(isMark) && t.samples[i].dates():
			t.give(i, ended)
			return
		case t.samples[i].all(isMark) && t.bases[done] != ByChoice && t.samples[done].count(isDate) == len(t.samples[done]):
			t.fields[done] = ended
			t.give(i, completed)
			return
		}
	}
}

// chooseNotation settles how the done column is read, and says so if it could be read another way.
func (t *table) chooseNotation() {
	i := slices.Index(t.fields, completed)
	if i < 0 {
		return
	}
	// All cells count, since the first 100 may come late.
	var cells sample
	for _, r := range t.rows {
		if text := t.peek(r, completed); text != "" && !isPlaceholder(text) {
			cells = append(cells, text)
		}
	}
	n, name := notationOf(t.names[i], cells), t.name(int32(i))
	switch {
	case n.circles:
		t.doubt("In the column %q, a circle is taken to mean done and a cross not. If it is the other way round, use --field status=HEADER and --column X=Done.", name)
	// Under a name such as Completed, numbers may be hours.
	case t.bases[i] == ByName && !n.signed:
		return
	case t.bases[i] == ByCells && n.whole > 0 && (n.whole == 1 || !n.signed) && cells.any(n.isDone):
		t.doubt("A %v in the column %q is taken to mean that the task is done. If it does not, give the column no role with --field none=HEADER.", n.whole, name)
	}
	t.notation = n
}

// saysMoreThanStatus reports whether a column that is named like a status has a value for a task without one, or has an open task at 100%.
func (t *table) saysMoreThanStatus(column int) bool {
	if !t.hintsAtProgress(column) || !t.fills(status) || t.fills(completed) {
		return false
	}
	n, words := notationOf(t.names[column], t.samples[column]), t.samples[column].categories()
	return slices.ContainsFunc(t.rows[:min(len(t.rows), linkRows)], func(r row) bool {
		text, state := line(r.at(int32(column))), t.peek(r, status)
		return n.isDone(text) && !isEnded(state) || words && state == "" && !isPlaceholder(text)
	})
}
