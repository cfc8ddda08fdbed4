package table

import (
	"slices"

	"docket/board/transfer/internal/source"
)

var totals = source.WordSet("total, totals, grand total, sum, summe, gesamt, totaal, totale, 합계, 合計, итого")

// dropTotals leaves out a last row that adds up the others.
func (t *table) dropTotals() {
	last := t.rows[len(t.rows)-1]
	says := func(c cell) bool { return totals[source.Word(c.text)] }
	// A task can be called Total too, but would have a status.
	other := func(c cell) bool {
		return !says(c) && slices.Contains([]field{title, status, list}, t.fields[c.column])
	}
	if len(t.rows) > 1 && slices.ContainsFunc(last.cells, says) && !slices.ContainsFunc(last.cells, other) {
		t.Warn(last.where(), "Left out, since it holds totals: %s.", last.excerpt())
		t.rows = t.rows[:len(t.rows)-1]
	}
}
