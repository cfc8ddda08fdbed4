package table

import (
	"slices"

	"docket/board/transfer/internal/source"
)

// otherNames head columns that have no home, and so only show that a row is a header.
var otherNames = source.WordSet("type, kind, category, area, team, sprint, week, day, date, start, end, start date, end date, finish, " +
	"duration, estimate, effort, hours, points, story points, size, cost, budget")

// naming is what a row would name if it were the header.
type naming struct {
	// known counts the different names of fields, and usual those and [otherNames].
	known, usual int
	// titleAt is a cell that names a title, or -1.
	titleAt int
	// paired says that it may be labels and their values, since no second cell is a name, or all have colons.
	paired bool
}

func namesIn(r row, rows []row) naming {
	n, seen, vague := naming{titleAt: -1, paired: true}, map[string]bool{}, false
	for i, c := range r.cells {
		if len(c.text) > 200 {
			continue
		}
		word := heading(c.text)
		if seen[word] {
			continue
		}
		seen[word] = true
		all := slices.Concat(spreadsheetNames.lookUp(c.text), jiraNames.lookUp(c.text), linearNames.lookUp(c.text))
		titles := slices.ContainsFunc(all, func(m meaning) bool { return m.field == title })
		// "Done" heads some columns, and fills many more.
		if len(all) == 0 && !otherNames[word] || !titles && isStatus(c.text) || titles && isAmongItsKind(r, c, rows) {
			continue
		}
		// A task's row can have a type and a status, so such words count once together.
		if titles && (isType(c.text) || isStatus(c.text)) {
			if vague {
				continue
			}
			vague = true
		}
		if len(all) > 0 {
			n.known++
		}
		if titles && n.titleAt < 0 {
			n.titleAt = i
		}
		n.usual++
		n.paired = n.paired && (i%2 == 0 || hasColon(c))
	}
	return n
}

// isAmongItsKind finds a word such as Task or To do in a column of types or statuses, where it is a value and no name.
func isAmongItsKind(r row, c cell, rows []row) bool {
	is := isType
	if isStatus(c.text) {
		is = isStatus
	} else if !isType(c.text) {
		return false
	}
	var others sample
	for _, other := range rows {
		if text := other.at(c.column); text != "" && other.number != r.number && !r.sameAs(other) {
			others = append(others, text)
		}
	}
	n := others.count(func(text string) bool { return len(text) <= 200 && is(text) })
	return n > 0 && n*2 >= len(others)
}
