package views

import (
	"hash/crc32"
	"strconv"
	"strings"
	"unicode"
)

// hues is the number of hue classes in parts.css.
const hues = 8

// hueClass picks a colour from a name, so that it is the same on every page.
func hueClass(name string) string {
	return "hue-" + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(name))%hues))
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
