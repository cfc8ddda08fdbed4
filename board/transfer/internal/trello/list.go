package trello

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"docket/board"
	"docket/board/transfer/internal/source"
)

type list struct {
	ID, Name       string
	Closed         bool
	Pos, SoftLimit number

	column board.PortableColumn
	ends   bool   // whether its name means that its cards have ended
	added  string // its column's name, once a card is in it
}

// readLists gives each list a column of its own. That of an archived list is added only when a card needs it.
func (r *reader) readLists(lists []list) {
	slices.SortStableFunc(lists, func(a, b list) int { return cmp.Compare(a.Pos, b.Pos) })
	r.lists = map[string]*list{}
	uses := map[string]int{}
	// Open lists go first, so that they keep their names.
	for _, closed := range []bool{false, true} {
		for _, l := range lists {
			if l.Closed != closed {
				continue
			}
			name := cmp.Or(strings.Join(strings.Fields(l.Name), " "), "Unnamed list")
			l.column = r.columnFor(name, closed)
			for key := strings.ToLower(name); uses[strings.ToLower(l.column.Name)] > 0; {
				uses[key]++
				l.column.Name = fmt.Sprintf("%s (%d)", name, uses[key])
			}
			uses[strings.ToLower(l.column.Name)]++
			switch {
			case l.column.Ends != "":
				l.ends = true
			case closed:
				l.column.Stage, l.column.Ends = "", board.Cancelled
			case l.SoftLimit >= 1 && l.SoftLimit < 1e6:
				l.column.Limit = int(l.SoftLimit)
			}
			if r.lists[l.ID] = &l; !closed {
				r.Column(l.column)
			}
		}
	}
}

// Boards that are in use for long keep a list for each period, such as "Done - March" or "Sprint 12 done".
var (
	periodWords = source.WordSet(`january, february, march, april, may, june, july, august, september, october, november, december,
		jan, feb, mar, apr, jun, jul, aug, sep, sept, oct, nov, dec, spring, summer, autumn, fall, winter,
		today, yesterday, day, week, wk, month, quarter, year, sprint, iteration, cycle, this, last, previous, of, in, on`)
	// conditionWords follow a word such as "Done" in a name that says when or how, and not that it has happened.
	conditionWords = source.WordSet("by, before, when, if, soon, criteria")
	nameParts      = regexp.MustCompile(`\s-|-\s|[–—:|/,()\[\]]`)
)

// columnFor reads what a list's name means. The cards of an archived list have ended one way or the other, so there a part of
// the name is enough to tell which.
func (r *reader) columnFor(name string, archived bool) board.PortableColumn {
	column := source.ColumnFor(name)
	if column.Ends != "" {
		return column
	}
	ends := endingWithoutPeriod(name)
	if ends == "" {
		ends = endingOfPart(name)
		if ends != "" && !archived {
			r.Warn("", "The cards of the list %.60q are taken as open. If they are %s, send the list to that column.", name, ends)
			return column
		}
	}
	if ends != "" {
		column.Stage, column.Ends = "", ends
	}
	return column
}

// endingWithoutPeriod reads a name without its dates and numbers.
func endingWithoutPeriod(name string) board.Status {
	words := slices.DeleteFunc(strings.Fields(source.Word(name)), func(word string) bool {
		return periodWords[word] || strings.ContainsFunc(word, unicode.IsDigit)
	})
	return source.ColumnFor(strings.Join(words, " ")).Ends
}

// endingOfPart reads a name such as "Website: done" or "Erledigt März".
func endingOfPart(name string) board.Status {
	for _, part := range nameParts.Split(name, -1) {
		if ends := endingWithoutPeriod(part); ends != "" {
			return ends
		}
	}
	words := strings.Fields(source.Word(name))
	if len(words) < 2 || conditionWords[words[1]] {
		return ""
	}
	return source.ColumnFor(words[0]).Ends
}

// place sets the card's column, and reports whether its list alone would end it.
// The cards of an archived list do not say themselves that they are archived.
func (r *reader) place(t *board.PortableTask, listID string, complete bool) (endedByList bool) {
	l := r.lists[listID]
	if l == nil || listID == "" {
		l = &list{column: source.ColumnFor("Backlog")}
		r.Warn(t.Where, "Its list is not in the file.")
	}
	t.Archived = t.Archived || l.Closed
	if complete && l.column.Ends != board.Completed {
		source.Keep(t, "List", l.Name)
		t.Column = r.Column(board.PortableColumn{Name: "Marked complete", Ends: board.Completed})
		return false
	}
	if l.added == "" {
		l.added = r.Column(l.column)
	}
	t.Column = l.added
	return l.ends
}
