package markup

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isOneOf(r rune, set string) bool { return strings.ContainsRune(set, r) }

func isLatinOrDigit(r rune) bool { return unicode.Is(unicode.Latin, r) || unicode.IsDigit(r) }

// isUnspaced reports whether r is a letter of a script that puts no space after a name, an address or bold text.
func isUnspaced(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// isFullWidth reports whether r is from the blocks that hold the punctuation of Chinese and Japanese, such as 。 and ：.
func isFullWidth(r rune) bool {
	return 0x3001 <= r && r <= 0x303f || r == '・' || 0xff01 <= r && r <= 0xff65
}

// firstRune returns the first character of text, or a space if there is none.
func firstRune(text []byte) rune {
	if len(text) == 0 {
		return ' '
	}
	r, _ := utf8.DecodeRune(text)
	return r
}
