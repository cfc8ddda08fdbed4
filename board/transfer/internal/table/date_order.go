package table

import (
	"fmt"
	"strings"
	"time"

	"docket/board/transfer/internal/source"
)

const datesAdvice = "Say which comes first with --dates day-first or --dates month-first."

// evidence is what a column's dates show about their order. Each string is the first example found, with its row: one that must be day
// first (25/01/2026), one that must be month first (01/25/2026), and one that could be either (01/02/2026).
type evidence struct {
	dayFirst, monthFirst, unclear string
	// yearFirst is the first date that could also start with a two-digit year (26/01/02). yearLast says that another date rules that out.
	yearFirst string
	yearLast  bool
}

// chooseDateOrders decides for each column of dates whether the day or the month comes first. What the dates show overrules the given
// order. If neither settles it, the file is refused.
func (t *table) chooseDateOrders(given Order) error {
	t.orders = map[field]Order{}
	for _, f := range []field{due, created, updated, completed, cancelled, comment} {
		e := t.dateEvidence(f)
		if e.yearFirst != "" && !e.yearLast && (given == 0 || given == MonthFirst && e.dayFirst != "") {
			t.Warn("", "Dates in the column %q are read with the year last, as in %s. If the year comes first, write it with four digits.", t.nameOf(f), e.yearFirst)
		}
		switch {
		case e.unclear == "":
		case e.dayFirst != "" && e.monthFirst == "":
			t.useDateOrder(f, DayFirst, given, e.dayFirst)
		case e.monthFirst != "" && e.dayFirst == "":
			t.useDateOrder(f, MonthFirst, given, e.monthFirst)
		case given != 0:
			t.orders[f] = given
		case e.dayFirst != "":
			return source.Refuse("The column %q has the day first in %s and the month first in %s, so %s could be either. %s", t.nameOf(f), e.dayFirst, e.monthFirst, e.unclear, datesAdvice)
		default:
			return source.Refuse("Day and month cannot be told apart in the column %q, as in %s. %s", t.nameOf(f), e.unclear, datesAdvice)
		}
	}
	return nil
}

func (t *table) useDateOrder(f field, shown, given Order, example string) {
	if t.orders[f] = shown; given != 0 && given != shown {
		t.Warn("", "The column %q is read in the order of %s, and not as --dates says.", t.nameOf(f), example)
	}
}

func (t *table) dateEvidence(f field) (e evidence) {
	for _, r := range t.rows {
		for _, c := range r.cells {
			if t.fields[c.column] != f {
				continue
			}
			if f == comment {
				c.text, _, _ = cutComment(c.text)
			}
			d, first := parseDate(c.text), &e.unclear
			if d.valid() && d.shortYear && !d.yearFirst {
				e.yearLast = true
			} else if d.valid() && d.yearFirst && e.yearFirst == "" {
				e.yearFirst = fmt.Sprintf("%q (%s) for %s", strings.TrimSpace(c.text), r.where(), d.in(DayFirst).Format(time.DateOnly))
			}
			switch {
			case d.dayFirst.Equal(d.monthFirst):
				continue
			case d.monthFirst.IsZero():
				first = &e.dayFirst
			case d.dayFirst.IsZero():
				first = &e.monthFirst
			}
			if *first == "" {
				*first = fmt.Sprintf("%q (%s)", strings.TrimSpace(c.text), r.where())
			}
		}
	}
	return e
}

// takeDate takes a field as a date. A cell that is not a date is left to be kept as a source field.
func (r *record) takeDate(f field) time.Time {
	c := r.find(r.row, f)
	if c == nil {
		return time.Time{}
	}
	d := parseDate(c.text)
	if c.taken = d.valid(); !c.taken && !emptyWords[source.Word(c.text)] {
		r.warn("%s %.40q is not a date with a day, month and year. It is kept as a field.", r.name(c.column), c.text)
	} else if d.serial {
		r.warnOnce(r.task.Where, fmt.Sprintf("Numbers in the column %q are read as a spreadsheet's dates, which count days from 1900.", r.name(c.column)))
	}
	return d.in(r.orders[f])
}

func (r *record) takeTime(f field) time.Time { return r.takeDate(f).UTC() }

// takeDay gives the day as it was written, whatever its zone.
func (r *record) takeDay(f field) string {
	if at := r.takeDate(f); !at.IsZero() {
		return at.Format(time.DateOnly)
	}
	return ""
}
