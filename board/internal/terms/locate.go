package terms

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// How many characters [Mark] keeps of a long line: before its first match, and in all.
const (
	leadLength   = 40
	windowLength = 200
)

// Piece is a stretch of a line, which either matches a word of a query or lies between matches.
type Piece struct {
	Text    string
	Matches bool
}

// BestLine returns the first of the lines of text that hold the most of a query's words, and how many that is.
func BestLine(text string, query []AnyOf) (best string, most int) {
	for line := range strings.Lines(text) {
		terms, n := " "+Index(line)+" ", 0
		for _, forms := range query {
			if slices.ContainsFunc(forms, func(p Phrase) bool { return p.isIn(terms) }) {
				n++
			}
		}
		if n > most {
			best, most = line, n
		}
		if most == len(query) {
			break
		}
	}
	return best, most
}

// isIn takes terms with a space on each side.
func (p Phrase) isIn(terms string) bool {
	wanted := " " + strings.Join(p.Terms, " ")
	if !p.Prefix {
		wanted += " "
	}
	return strings.Contains(terms, wanted)
}

// Mark splits a line at its matches. A long line is cut to the part around the first, with an ellipsis at each cut.
func Mark(line string, query []AnyOf) (pieces []Piece) {
	line = strings.Join(strings.Fields(line), " ")
	phrases := slices.Concat(query...)
	add := func(text string, matches bool) {
		if text != "" {
			pieces = append(pieces, Piece{text, matches})
		}
	}
	done, end := 0, -1 // line[:done] is in pieces or left out, and line[end:] is left out
	for m := range matchesIn(line, phrases) {
		if end < 0 {
			done, end = windowAround(line, m.start)
			add(ellipsisIf(done > 0)+line[done:m.start], false)
			done = m.start
		}
		if m.start >= end {
			break
		}
		if m.start >= done {
			add(line[done:m.start], false)
			done = min(m.stop, end)
			add(line[m.start:done], true)
		}
	}
	if end < 0 {
		_, end = windowAround(line, 0)
	}
	add(line[done:end]+ellipsisIf(end < len(line)), false)
	return pieces
}

func ellipsisIf(cut bool) string {
	if cut {
		return "…"
	}
	return ""
}

// windowAround returns the part of a line to keep, whose first match is at the given byte. It starts at a word if it can.
func windowAround(line string, match int) (start, end int) {
	if utf8.RuneCountInString(line) <= windowLength {
		return 0, len(line)
	}
	start = match
	for range leadLength {
		_, size := utf8.DecodeLastRuneInString(line[:start])
		start -= size
	}
	if start > 0 {
		start += strings.IndexByte(line[start:match], ' ') + 1
	}
	end = start
	for range windowLength {
		_, size := utf8.DecodeRuneInString(line[end:])
		end += size
	}
	return start, end
}

// stretch is line[start:stop].
type stretch struct{ start, stop int }

// matchesIn gives the matches in a line, by their starts. It splits the line itself into words, since [Plain] changes lengths.
func matchesIn(line string, phrases []Phrase) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		start, paired := -1, false
		for i, r := range line + " " {
			inWord := isInWord(r)
			if start >= 0 && (!inWord || paired != isPaired(r)) {
				find := matchOfWord
				if paired {
					find = matchesWithinWord
				}
				for _, m := range find(line, stretch{start, i}, phrases) {
					if !yield(m) {
						return
					}
				}
				start = -1
			}
			if start < 0 && inWord {
				start, paired = i, isPaired(r)
			}
		}
	}
}

// matchOfWord gives the whole word if it matches, with its symbols if the query has those.
func matchOfWord(line string, at stretch, phrases []Phrase) []stretch {
	w := word{before: line[:at.start], text: Plain(line[at.start:at.stop]), after: Plain(line[at.stop:min(len(line), at.stop+leadLength)])}
	matches := func(term string) bool {
		return term != "" && slices.ContainsFunc(phrases, func(p Phrase) bool { return p.isIn(" " + term + " ") })
	}
	switch {
	case matches(Index(w.text)):
	case matches(w.withDot()):
		at.start--
	case matches(w.withSuffix()):
		rest := strings.TrimLeft(line[at.stop:], "+#&/")
		at.stop = len(line) - len(rest) + len(firstWord(rest))
	default:
		return nil
	}
	return []stretch{at}
}

// matchesWithinWord is for a word in a script that is indexed in pairs. It gives all of a word that is not in its plain form.
func matchesWithinWord(line string, at stretch, phrases []Phrase) (found []stretch) {
	written := line[at.start:at.stop]
	plain := Plain(written)
	for _, p := range phrases {
		var joined strings.Builder
		joined.WriteString(p.Terms[0])
		for _, pair := range p.Terms[1:] {
			_, size := utf8.DecodeRuneInString(pair)
			joined.WriteString(pair[size:])
		}
		wanted := joined.String()
		switch i := strings.Index(plain, wanted); {
		case i < 0:
		case plain != written:
			return []stretch{at}
		default:
			found = append(found, stretch{at.start + i, at.start + i + len(wanted)})
		}
	}
	slices.SortFunc(found, func(a, b stretch) int { return cmp.Or(a.start-b.start, b.stop-a.stop) })
	return found
}
