package views

import (
	"strconv"
	"strings"
	"unicode"

	"docket/board"
)

// hues is the number of hue classes in parts.css. It is odd, so that each hue comes both pale and solid.
const hues = 7

// colourClasses hands out the colours in the order in which people and assistants were added, so that any 14 in a row differ.
// A hash of the name would give two of any five the same colour more often than not.
func colourClasses(w board.Who) string {
	return "hue-" + strconv.Itoa(int(w.ID%hues)) + If(w.ID%2 == 0, " solid", "")
}

// initials gives "AL" for "Ana Lindgren" and "W2" for "writer-2". Scripts such as Korean have wider letters, so they get one.
func initials(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) })
	if len(words) == 0 {
		return string(First([]rune(name), 1))
	}
	first, last := []rune(words[0])[0], []rune(words[len(words)-1])[0]
	isNarrow := func(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Digit) }
	if len(words) > 1 && isNarrow(first) && isNarrow(last) {
		return strings.ToUpper(string([]rune{first, last}))
	}
	return strings.ToUpper(string(first))
}
