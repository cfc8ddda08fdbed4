package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// No list of names is whole, so the fields that no name settled are looked for in the cells. Some cells speak for themselves, as Done
// and In progress do. Others, such as dates, fit several fields, and need a hint from a part of the column's name.

// evidenceRule says how a column's cells show a field.
type evidenceRule struct {
	field field
	// hinted is asked of a column whose name hints at the field, and alone, if it is set, of any other.
	hinted, alone func(sample) bool
}

// guess gives roles to the columns that have none yet, and doubts those that it leaves but that look important.
func (t *table) guess(settled map[field]bool) {
	if i := slices.Index(t.fields, status); i >= 0 && t.bases[i] != ByChoice && !t.has(completed) && (t.samples[i].all(isTick) || t.samples[i].all(isPercentage)) {
		t.fields[i], t.bases[i] = completed, ByCells
	}
	apply := func(rules ...evidenceRule) {
		for _, rule := range rules {
			if !settled[rule.field] && !t.fills(rule.field) {
				t.apply(rule)
			}
		}
	}
	apply(
		evidenceRule{rowType, sample.rowTypes, sample.rowTypes},
		evidenceRule{status, sample.mayBeStatuses, sample.statuses},
		evidenceRule{priority, sample.categories, sample.priorities},
		evidenceRule{indent, sample.levels, nil},
		evidenceRule{created, sample.dates, nil},
		evidenceRule{updated, sample.dates, nil},
		evidenceRule{completed, t.mayMarkDone, nil},
		evidenceRule{due, sample.datesOrSerials, nil},
		evidenceRule{assignee, sample.mayBePeople, nil},
		evidenceRule{labels, sample.prose, nil},
	)
	// Beside "End date", a bare "Date" is the start, so it comes last.
	if i := slices.IndexFunc(t.free(), func(i int) bool { return bareDateNames[heading(t.names[i])] && t.samples[i].datesOrSerials() }); i >= 0 && !settled[due] && !t.fills(due) {
		t.give(t.free()[i], due)
	}
	if i := slices.Index(t.fields, completed); i >= 0 && t.bases[i] == ByCells && t.samples[i].dates() && !t.fills(status) {
		t.doubt("A date in the column %q is taken to mean that the task is done. If it is a deadline, say so with --field due=HEADER.", t.names[i])
	}
	if !t.fills(status) && !t.fills(completed) && !settled[completed] {
		t.guessProgress()
	}
	t.pairTicksAndDates(settled)
	if !settled[title] {
		t.guessTitle()
	}
	if !settled[id] && !t.fills(id) {
		t.guessID()
	}
	links := t.linkTest()
	apply(evidenceRule{parent, links, nil}, evidenceRule{blockedBy, links, nil}, evidenceRule{description, sample.prose, nil})
	t.doubtPassedOver(settled, links)
	t.doubtOutlineNumbers(settled)
}

// free lists the filled columns that have no role, and that nobody has chosen to leave without one.
func (t *table) free() (columns []int) {
	for i, f := range t.fields {
		if f == 0 && t.bases[i] != ByChoice && len(t.samples[i]) > 0 && !strings.HasPrefix(t.names[i], sourcePrefix) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (t *table) apply(rule evidenceRule) {
	free, check := t.free(), columnCheck{names: t.names, samples: t.samples}
	at := slices.IndexFunc(free, func(i int) bool {
		return hints(t.names[i], rule.field) && rule.hinted(t.samples[i]) && check.mismatch(rule.field, i) == ""
	})
	if at < 0 && rule.alone != nil {
		at = slices.IndexFunc(free, func(i int) bool { return rule.alone(t.samples[i]) })
	}
	if at >= 0 {
		t.give(free[at], rule.field)
	}
}

// give moves a field to a column, from an empty or a worse one.
func (t *table) give(column int, f field) {
	if old := slices.Index(t.fields, f); old >= 0 {
		t.fields[old] = 0
	}
	t.fields[column], t.bases[column] = f, ByCells
}

// mayMarkDone reports whether cells are ticks or days of finishing. Dates in every row are more likely a plan.
func (t *table) mayMarkDone(s sample) bool {
	return s.all(isMark) || s.dates() && len(s) < min(len(t.rows), sampleSize)
}

// guessTitle looks for the titles if no name gave them, or only one that may also head descriptions.
func (t *table) guessTitle() {
	named := slices.Index(t.fields, title)
	if named >= 0 && len(t.samples[named]) > 0 && !mayDescribe(t.names[named]) {
		return
	}
	columns, fullest := t.free(), 0
	if i := slices.Index(t.fields, description); i >= 0 && t.bases[i] != ByChoice && (named < 0 || hints(t.names[i], title)) {
		columns = append(columns, i)
	}
	for _, s := range t.samples {
		fullest = max(fullest, len(s))
	}
	// A column that passes an earlier test beats any that fails it. Of equals, the leftmost wins.
	score := func(i int) (n int) {
		s := t.samples[i]
		for _, passes := range []bool{
			s.mostly(hasLetter) && titleMismatch(s) == "", len(s)*2 > fullest, s.distinct()*2 > len(s), hints(t.names[i], title), !s.people(),
			s.distinct()*10 >= len(s)*9,
		} {
			if n *= 2; passes {
				n++
			}
		}
		return n
	}
	const likely, hinted = 0b111000, 0b111100
	if len(columns) == 0 {
		return
	}
	best := slices.MaxFunc(columns, func(a, b int) int { return cmp.Compare(score(a), score(b)) })
	switch {
	case named < 0 || len(t.samples[named]) == 0 && score(best) >= likely:
		t.give(best, title)
		if score(best) < hinted {
			t.doubt("No column's name says that it has the titles, so they are read from %q. Choose another with --field title=HEADER.", t.name(int32(best)))
		}
	case score(best) >= hinted:
		t.give(best, title)
	default:
		return
	}
	if named >= 0 && mayDescribe(t.names[named]) && !t.fills(description) {
		t.give(named, description)
	}
}

// guessID takes a column of codes that all differ, such as AB-12. Bare numbers may be amounts, so they need a hint or the first column.
func (t *table) guessID() {
	fullest := -1
	for _, i := range t.free() {
		s, name := t.samples[i], t.names[i]
		// A few cells may be headings or totals.
		codes := s.count(isCode)*4 >= len(s)*3 && s.distinct() == len(s) && !s.any(isDate) && len(s)*10 >= min(len(t.rows), sampleSize)*7
		switch {
		case !codes || otherNames[heading(name)] || hints(name, parent) || hints(name, blockedBy):
		case hints(name, id) || i == 0 && len(s) > 1:
			t.give(i, id)
			return
		// A column of links has the same codes, but fewer.
		case len(s) > 1 && s.all(hasLetter) && (fullest < 0 || len(s) > len(t.samples[fullest])):
			fullest = i
		}
	}
	if fullest >= 0 {
		t.give(fullest, id)
	}
}

// linkRows is how many rows' ids and titles are searched to tell whether a column holds links.
const linkRows = 2000

// linkTest returns a test for cells that mostly name tasks of the table.
func (t *table) linkTest() func(sample) bool {
	known := map[string]bool{}
	for _, r := range t.rows[:min(len(t.rows), linkRows)] {
		known[idKey(t.peek(r, id))], known[idKey(t.peek(r, title))] = true, true
	}
	delete(known, "")
	isKnown := func(text string) bool { return known[idKey(text)] }
	return func(s sample) bool {
		n := s.count(func(text string) bool { return isKnown(text) || slices.ContainsFunc(t.items(text), isKnown) })
		return n > 0 && n*2 >= len(s)
	}
}

// doubtPassedOver names the columns without a role that look like people, links, due dates or statuses.
func (t *table) doubtPassedOver(settled map[field]bool, links func(sample) bool) {
	var people, linked, dates, statuses tally
	var perhapsPeople []string
	lacks := func(f field) bool { return !settled[f] && !t.fills(f) }
	wantsPeople := lacks(assignee)
	titles := t.samples[max(0, slices.Index(t.fields, title))]
	for _, i := range t.free() {
		s, name := t.samples[i], t.names[i]
		quoted, common := fmt.Sprintf("%.60q", t.name(int32(i))), otherNames[heading(name)]
		switch {
		// Small numbers, such as estimates, match ids by chance. But some task has no links, since they would else make a cycle.
		case links(s) && !slices.Equal(s, titles) && (!s.all(isAmount) || !common && len(s) < len(titles) && s.all(func(text string) bool { return links(sample{text}) })):
			if !hints(name, blocks) || lacks(blockedBy) {
				linked.add(quoted)
			}
		case !s.all(isMark) && (hints(name, parent) && lacks(parent) || hints(name, blockedBy) && lacks(blockedBy)):
			linked.add(quoted)
		case !settled[completed] && t.saysMoreThanStatus(i):
			statuses.add(quoted)
		case s.statuses() || s.all(isMark) && !s.all(isAmount):
			if lacks(completed) && lacks(status) || s.statuses() && s.any(isEnded) {
				statuses.add(quoted)
			}
		case wantsPeople && namesPerson(name) && s.mayBePeople():
			people.add(quoted)
		case wantsPeople && s.people() && !common:
			perhapsPeople = append(perhapsPeople, quoted)
		case s.mostly(isDate) && lacks(due):
			dates.add(quoted)
		}
	}
	for _, quoted := range perhapsPeople {
		people.add(quoted)
	}
	for _, passed := range []struct {
		columns     tally
		what, flags string
	}{
		{statuses, "whether a task is finished", "--field status=HEADER or --field done=HEADER"},
		{people, "people", "--field assignee=HEADER"},
		{linked, "links to other tasks", "--field parent=HEADER or --field blocked-by=HEADER"},
		{dates, "dates", "--field due=HEADER"},
	} {
		if passed.columns.count > 0 {
			t.doubt("%s may hold %s, but %s only kept as text. To use one, choose it with %s.", &passed.columns, passed.what, either(passed.columns.count > 1, "are", "is"), passed.flags)
		}
	}
}

// hints reports whether a part of a column's name points to the field, as "Current owner" does to the assignee.
func hints(name string, f field) bool {
	whole := heading(splitCamel.ReplaceAllString(name, "$1 $2"))
	has := func(stems map[string]bool) bool {
		for stem := range stems {
			first, _ := utf8.DecodeRuneInString(stem)
			// Chinese, Japanese and Korean join their words. Elsewhere a stem starts a word, and a short one is all of it.
			if isCJK(first) && strings.Contains(whole, stem) || strings.Contains(" "+whole+" ", " "+stem+either(len(stem) < 4, " ", "")) {
				return true
			}
		}
		return false
	}
	return (has(nameStems[f]) || f == completed && source.ColumnFor(name).Ends == board.Completed) && !has(otherStems[f])
}

func isCJK(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana)
}

var (
	splitCamel = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// namesPerson matches a Chinese, Japanese or Korean name for one who does something, such as 作業者.
	namesPerson = regexp.MustCompile(`.[者人員员자]$`).MatchString
	isLogin     = regexp.MustCompile(`^@?\pL[\pL\d._-]+$`).MatchString
	// isCaselessName matches a few words in an alphabet without capitals, as Arabic, Hebrew and Hindi have.
	isCaselessName = regexp.MustCompile(`^(?:[\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Bengali}\p{Tamil}\p{Thai}\p{Georgian}\pM]+(?: |$)){1,3}$`).MatchString
	// isCJKName matches a name in a script without capitals: "김민수" or "山田 太郎".
	isCJKName = regexp.MustCompile(`^[\p{Hangul}\p{Han}]{2,4}(?: \p{Han}{1,3})?$`).MatchString
)

func isEnded(text string) bool { return source.ColumnFor(text).Ends != "" }

// categories reports whether the cells are a few short words, over and over.
func (s sample) categories() bool {
	return s.mostly(hasLetter) && s.distinct() <= 12 && !s.mostly(isDate) && !s.mostly(func(text string) bool { return utf8.RuneCountInString(text) > 30 })
}

func (s sample) mayBeStatuses() bool {
	return s.categories() && !s.all(isTick) && (s.any(isStatus) || s.distinct()*2 <= len(s))
}

// statuses needs a word for waiting or ended work, since Testing and Review may be phases or teams.
func (s sample) statuses() bool {
	plain := func(text string) bool { return isStatus(text) && source.ColumnFor(text).Stage != board.ActiveStage }
	return s.categories() && (s.mostly(isStatus) && s.any(plain) || s.any(isEnded) && s.count(isStatus)*4 >= len(s))
}

func (s sample) priorities() bool {
	return s.all(source.IsPriority) && s.any(source.IsOnlyPriority)
}

func (s sample) rowTypes() bool {
	is := func(kinds ...rowKind) func(string) bool {
		return func(text string) bool { return slices.Contains(kinds, rowKinds[source.Word(text)]) }
	}
	unknown := func(text string) bool { return is(0)(text) && !totals[source.Word(text)] }
	return !s.any(unknown) && s.any(is(taskRow)) && s.any(is(noteRow, headingRow))
}

func (s sample) levels() bool { return s.all(isLevel) }

// datesOrSerials also counts the numbers as which a workbook holds dates.
func (s sample) datesOrSerials() bool {
	return s.dates() || s.mostly(func(text string) bool { return parseDate(text).serial })
}

func (s sample) dates() bool { return s.count(isDate)*3 >= len(s) }

func (s sample) prose() bool {
	return s.mostly(hasLetter) && !s.mostly(isDate) && !s.mostly(isCode) && !s.all(isMark)
}

// mayBePeople reports whether nothing in the cells speaks against people.
func (s sample) mayBePeople() bool {
	return s.prose() && !s.mostly(func(text string) bool {
		return isStatus(text) || isType(text) || source.IsPriority(text) || len(text) > 100
	})
}

func (s sample) people() bool {
	repeats := s.distinct() < len(s)
	return s.mayBePeople() && s.mostly(func(text string) bool {
		if all, ok := jsonList(text); ok && len(all) > 0 {
			text = all[0]
		}
		first, _, _ := strings.Cut(strings.ReplaceAll(text, ";", ","), ",")
		// A login has no capital, but shows itself by coming again.
		return isPersonal(first) || isCJKName(first) || isCaselessName(first) || isLogin(first) && repeats
	})
}
