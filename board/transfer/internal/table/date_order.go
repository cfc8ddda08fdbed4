package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/board"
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
	// named says that a word names yearFirst's month (26-Mar-14), so that only the year's place is open.
	named bool
	// firstYears and lastYears are the years that such dates have, if read with the year first and with it last.
	firstYears, lastYears span
}

// span is a range of years.
type span struct{ from, to int }

func (s *span) add(year int) { s.from, s.to = min(cmp.Or(s.from, year), year), max(s.to, year) }

// isLikelierThan reports whether a plan's dates would rather have these years: at most three, against more than six.
func (s *span) isLikelierThan(other span) bool { return s.to-s.from < 3 && other.to-other.from >= 6 }

// chooseDateOrders decides for each column of dates whether the day or the month comes first. What the dates show overrules the given
// order. If neither settles it, the file is refused.
func (t *table) chooseDateOrders(given Order) error {
	t.orders = map[field]Order{}
	for _, f := range []field{due, created, updated, completed, ended, cancelled, comment} {
		if !t.has(f) {
			continue
		}
		err := t.chooseDateOrder(f, given)
		// A column that was only guessed at is no reason to refuse a file, unless it says what is finished.
		if i := slices.Index(t.fields, f); err != nil && t.bases[i] == ByCells && f != completed {
			t.fields[i] = 0
			t.doubt("%s Until then it is only kept as text.", board.ErrorOf(err).Message)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (t *table) chooseDateOrder(f field, given Order) error {
	e := t.dateEvidence(f)
	switch {
	case e.yearFirst == "" || e.yearLast:
	case given == YearFirst:
		t.orders[f] = YearFirst
		return nil
	case e.named && (given != 0 || t.Source == dialects[Jira].program || e.lastYears.isLikelierThan(e.firstYears)):
	case e.named:
		return source.Refuse("Day and year cannot be told apart in the column %q, as in %s. Say which comes first with --dates day-first or --dates year-first.", t.nameOf(f), e.yearFirst)
	case given == 0 || given == MonthFirst && e.dayFirst != "":
		t.Warn("", "Dates in the column %q are read with the year last, as in %s. If the year comes first, say so with --dates year-first.", t.nameOf(f), e.yearFirst)
	}
	switch {
	case e.unclear == "":
	case e.dayFirst != "" && e.monthFirst == "":
		t.useDateOrder(f, DayFirst, given, e.dayFirst)
	case e.monthFirst != "" && e.dayFirst == "":
		t.useDateOrder(f, MonthFirst, given, e.monthFirst)
	case given == DayFirst || given == MonthFirst:
		t.orders[f] = given
	case e.dayFirst != "":
		return source.Refuse("The column %q has the day first in %s and the month first in %s, so %s could be either. %s", t.nameOf(f), e.dayFirst, e.monthFirst, e.unclear, datesAdvice)
	default:
		return source.Refuse("Day and month cannot be told apart in the column %q, as in %s. %s", t.nameOf(f), e.unclear, datesAdvice)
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
			if d.valid() && d.shortYear {
				e.addShortYear(d, c.text, r)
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

func (e *evidence) addShortYear(d date, text string, r row) {
	if d.yearFirst.IsZero() {
		e.yearLast = true
		return
	}
	e.firstYears.add(d.yearFirst.Year())
	e.lastYears.add(d.in(DayFirst).Year())
	if e.yearFirst == "" && !d.yearFirst.Equal(d.in(DayFirst)) {
		e.yearFirst, e.named = fmt.Sprintf("%q (%s)", strings.TrimSpace(text), r.where()), d.named
		if !d.named {
			e.yearFirst += " for " + d.in(DayFirst).Format(time.DateOnly)
		}
	}
}

// takeDate takes a field as a date. A cell that is not a date is left to be kept as a source field.
func (r *record) takeDate(f field) date {
	c := r.find(r.row, f)
	if c == nil {
		return date{}
	}
	d := parseDate(c.text)
	if c.taken = d.valid(); !c.taken && !emptyWords[source.Word(c.text)] {
		r.warn("%s %.40q is not a date with a day, month and year. It is kept as a field.", r.name(c.column), c.text)
	} else if d.serial {
		r.warnOnce(r.task.Where, fmt.Sprintf("Numbers in the column %q are read as a spreadsheet's dates, which count days from 1900.", r.name(c.column)))
	}
	return d
}

func (r *record) takeTime(f field) time.Time {
	if d := r.takeDate(f); d.valid() {
		return d.at(r.orders[f], r.zoneOf(f))
	}
	return time.Time{}
}

// zoneOf gives the zone of a column's times, which a name such as "Created (UTC)" overrules.
func (t *table) zoneOf(f field) *time.Location {
	if strings.Contains(t.nameOf(f), "UTC") {
		return time.UTC
	}
	return t.zone
}

// takeDay gives the day on which a time falls in the table's zone. Midnight is how programs write a bare day, so that keeps its day.
func (r *record) takeDay(f field) string {
	d := r.takeDate(f)
	if !d.valid() {
		return ""
	}
	at := d.in(r.orders[f])
	if hour, minute, second := at.Clock(); hour+minute+second > 0 {
		at = d.at(r.orders[f], r.zoneOf(f)).In(r.zone)
	}
	return at.Format(time.DateOnly)
}

// written gives a date as the file has it. Origins use that, so that they stay the same when a project's zone changes.
func (r *record) written(f field) time.Time { return parseDate(r.value(f)).in(r.orders[f]) }
