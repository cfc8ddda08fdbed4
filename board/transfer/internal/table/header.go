package table

import (
	"slices"
	"strings"

	"docket/board/transfer/internal/source"
)

// headRows is how many filled rows are searched for the header.
const headRows = 50

// bannerRows is how many are searched for one that has no known name.
const bannerRows = 10

// The scores of headers. One that is found by its names scores shapeScore, and one more for each name.
const (
	shapeScore = 1
	givenScore = 1 << 20
)

// findHeader returns the index of the header, or -1 if the table starts with a task. The score is zero if it cannot be told.
func findHeader(rows []row, o Options) (at, score int) {
	switch {
	case len(rows) == 0:
		return 0, 0
	case o.Header == NoHeader:
		return -1, givenScore
	case o.Header > 0:
		if at = slices.IndexFunc(rows, func(r row) bool { return r.number == o.Header }); at < 0 {
			return 0, 0
		}
		return at, givenScore
	}
	rows = rows[:min(len(rows), headRows)]
	at, score = likeliestHeader(rows)
	// A column that was chosen by its name shows where the header is.
	for _, c := range o.Choices {
		names := func(r row) bool { return r.columnNamed(c.Header) >= 0 }
		if score > 0 && at >= 0 && names(rows[at]) {
			return at, givenScore + score
		} else if i := slices.IndexFunc(rows, names); i >= 0 && !isPlace(c.Header) {
			return i, givenScore
		}
	}
	return at, score
}

// likeliestHeader goes by a name for titles, or else by other names, or else by the rows' shape.
func likeliestHeader(rows []row) (at, score int) {
	at, known := headerWithTitle(rows)
	titled := known > 0
	for i, r := range rows {
		if titled && i >= at {
			break
		}
		n := matchHeader(r, rows)
		if n.known > max(known, 1) && !isLabelled(r) && (!titled || !n.paired && len(r.cells) >= len(rows[at].cells)) && isWide(rows, i) {
			at, known, titled = i, n.known, false
		}
	}
	if known > 0 {
		return at, shapeScore + known
	}
	at, score = headerByShape(rows)
	// A row of bare numbers, such as a plan's weeks, is no first task.
	if score == 0 || at < 0 && !slices.ContainsFunc(rows[0].cells, func(c cell) bool { return hasLetter(c.text) }) {
		if i := slices.IndexFunc(rows[:min(len(rows)-1, bannerRows)], hintsAtHeader); i >= 0 {
			return i, shapeScore
		}
	}
	return at, score
}

// hintsAtHeader reports whether a row starts with names, of which one hints at titles and another at some other field.
func hintsAtHeader(r row) bool {
	first := r.cells[:min(len(r.cells), 5)]
	return hintsAtFields(r) && slices.ContainsFunc(first, func(c cell) bool { return hints(c.text, title) }) &&
		!slices.ContainsFunc(first, func(c cell) bool { return len(c.text) > 60 || isDate(c.text) || isAmount(c.text) })
}

// isBanner reports whether the next row is the better header: it is wider, and names a column of numbers or dates that this one does not.
func isBanner(rows []row, at int) bool {
	next := rows[at+1]
	return len(next.cells) > len(rows[at].cells) && hasHeaderShape(rows, at+1) && slices.ContainsFunc(next.cells, func(c cell) bool {
		var below sample
		for _, r := range rows[at+2:] {
			if text := r.at(c.column); text != "" {
				below = append(below, text)
			}
		}
		return rows[at].at(c.column) == "" && hasLetter(c.text) && len(below) > 1 && (below.all(isAmount) || below.all(isDate))
	})
}

func headerByShape(rows []row) (at, score int) {
	for i, r := range rows[:min(len(rows)-1, bannerRows)] {
		switch {
		case !isWide(rows, i) || isLabelled(r) || isBanner(rows, i):
		case hasHeaderShape(rows, i):
			return i, shapeScore
		case i == 0 && len(r.cells) > 1:
			return -1, shapeScore
		default:
			return 0, 0
		}
	}
	return 0, 0
}

// hintsAtFields reports whether at least two of a row's cells have a part of a field's name, which bears out that it is a header.
func hintsAtFields(r row) bool {
	n := 0
	for _, c := range r.cells[:min(len(r.cells), headRows)] {
		for f := range nameStems {
			if hints(c.text, f) {
				n++
				break
			}
		}
	}
	return n > 1
}

// isWide reports whether a row has cells in most of the columns that the rows below it use.
func isWide(rows []row, at int) bool {
	used := map[int32]bool{}
	for _, r := range rows[at+1:] {
		for _, c := range r.cells {
			used[c.column] = true
		}
	}
	return len(rows[at].cells)*2 > len(used)
}

// hasHeaderShape reports whether a row's cells are short names, unlike the values below them.
func hasHeaderShape(rows []row, at int) bool {
	r := rows[at]
	if len(r.cells) == 1 {
		return at == 0 && len(r.cells[0].text) <= 60 && isOneColumn(rows, at)
	}
	// The first few are enough, since a plan may go on with a column for each day.
	return !slices.ContainsFunc(r.cells[:min(len(r.cells), 5)], func(c cell) bool {
		recurs := func(other row) bool { return !r.sameAs(other) && other.at(c.column) == c.text }
		return len(c.text) > 120 || isDate(c.text) || isAmount(c.text) || isTypeOrStatusValue(r, c, rows) || slices.ContainsFunc(rows[at+1:], recurs)
	})
}

// headerWithTitle returns the first row that names a column of titles, unless that is only a banner above a better one.
// known is how many field names it has, or zero if there is no such row.
func headerWithTitle(rows []row) (at, known int) {
	var best headerMatch
	for i, r := range rows {
		n := matchHeader(r, rows)
		if n.titleAt < 0 || isLabelled(r) || n.known <= 2 && !looksLikeHeader(rows, i, r.cells[n.titleAt], n.known) {
			continue
		}
		wider := len(r.cells) > len(rows[at].cells) && n.known >= best.known
		if best.known == 0 || wider || best.paired && n.usual > best.usual && n.usual*2 > len(r.cells) {
			at, best = i, n
		}
	}
	return at, best.known
}

// isLabelled reports whether a row is a label with its value, such as "Name:" and "Q1
// plan". Some headers have colons too, but then after every name.
func isLabelled(r row) bool {
	return hasColon(r.cells[0]) && slices.ContainsFunc(r.cells, func(c cell) bool { return !hasColon(c) })
}

func hasColon(c cell) bool {
	text := strings.TrimSpace(c.text)
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// looksLikeHeader judges a row by its shape, for when few of its names are known.
func looksLikeHeader(rows []row, at int, heading cell, known int) bool {
	r := rows[at]
	// "Task" is also what a column of types holds.
	recurs := func(other row) bool {
		return other.number != r.number && !r.sameAs(other) && slices.Contains(other.cells, heading)
	}
	switch {
	case len(r.cells) == 1:
		return at < 3 && isOneColumn(rows, at)
	case slices.ContainsFunc(rows, recurs):
		return false
	case known > 1 || matchHeader(r, rows).usual == len(r.cells):
		return true
	default:
		return !slices.ContainsFunc(rows[:at], func(o row) bool { return len(o.cells) >= len(r.cells) && !isLabelled(o) }) &&
			!slices.ContainsFunc(r.cells, func(c cell) bool { return !hasLetter(c.text) && strings.ContainsAny(c.text, "0123456789") })
	}
}

// isOneColumn reports whether the rows are a plain list, and not a wider table or one that was split at the wrong separator.
func isOneColumn(rows []row, at int) bool {
	heading, below := rows[at].cells[0], rows[at+1:]
	for _, separator := range separators {
		lacks := func(r row) bool { return !strings.ContainsRune(r.cells[0].text, separator) }
		if !lacks(rows[at]) || len(below) > 1 && !slices.ContainsFunc(below, lacks) {
			return false
		}
	}
	return !slices.ContainsFunc(rows, func(r row) bool { return len(r.cells) > 1 || r.cells[0].column != heading.column })
}

func refuseHeaderless(rows []row, o Options) error {
	if len(rows) == 0 {
		return source.Refuse("The file has only empty cells.")
	} else if o.Header > 0 {
		return source.Refuse("Row %d is empty, so it cannot be the header. Give another with --header.", o.Header)
	}
	return source.Refuse("The file seems to have no header row. It begins %s. Give the header's row number, or none, with --header.", rows[0].excerpt())
}

// checkHeader refuses a sheet that has a column for each status, and warns where a task and a header may have been mixed up.
func (t *table) checkHeader(header row) error {
	if len(header.cells) == 0 {
		return nil
	}
	head := t.rows[:min(len(t.rows), headRows)]
	n := matchHeader(header, head)
	word := header.cells[max(n.titleAt, 0)].text
	lanes := slices.DeleteFunc(slices.Clone(header.cells), func(c cell) bool { return !isStatus(c.text) })
	switch {
	case isStatus(word) && len(lanes) > 1 && !t.onlyMarks(completed) && !t.has(status) && t.bases[slices.Index(t.fields, title)] != ByChoice:
		return source.Refuse("The header in %s has a column for each status: %s. Give each task a row, under Title and Status.", header.where(), header.excerpt())
	case n.usual == 1 && n.titleAt > 0 && (isType(word) || isStatus(word)):
		t.Warn(header.where(), "Taken for the header: %s. If it is a task, give none with --header.", header.excerpt())
	}
	for _, r := range head {
		if other := matchHeader(r, head); other.titleAt >= 0 && other.usual > 2 && other.usual*2 > len(r.cells) {
			t.Warn(r.where(), "It looks like another header, but is read as a task under that in %s: %s.", header.where(), r.excerpt())
		}
	}
	return nil
}

// otherNames are common headings that match no field. They only help to show that a row is a header.
var otherNames = source.WordSet("type, kind, category, area, team, sprint, week, day, date, start, end, start date, end date, finish, " +
	"duration, estimate, effort, hours, points, story points, size, cost, budget")

// headerMatch says how much a row looks like a header.
type headerMatch struct {
	// known counts the cells that name a field. usual also counts those in [otherNames]. A repeated name counts once.
	known, usual int
	// titleAt is the index of the first cell that names a column of titles, or -1.
	titleAt int
	// paired says that the row may be labels alternating with their values ("Project", "Website", "Owner", "Ann"), and not a header.
	paired bool
}

func matchHeader(r row, rows []row) headerMatch {
	n, seen, vague := headerMatch{titleAt: -1, paired: true}, map[string]bool{}, false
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
		if len(all) == 0 && !otherNames[word] || !titles && isStatus(c.text) || titles && isTypeOrStatusValue(r, c, rows) {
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

// isTypeOrStatusValue reports whether a word such as Task or To do stands in a column of
// other types or statuses, which makes it a value and not a heading.
func isTypeOrStatusValue(r row, c cell, rows []row) bool {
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
