package terms

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// baseSpelling gives what people type for a letter that Unicode does not split into a base and an accent. It lists small
// letters only, since case is folded first.
var baseSpelling = map[rune]string{
	'ı': "i", // Turkish: the small letter of I
	'đ': "d", 'ð': "d", 'ø': "o", 'ł': "l", 'ħ': "h", 'ŧ': "t", 'ǥ': "g", 'ƀ': "b", 'ƶ': "z", 'ɨ': "i", 'ʉ': "u",
	'ɓ': "b", 'ɗ': "d", 'ɖ': "d", 'ƒ': "f", 'ƙ': "k", 'ŋ': "n", 'ɲ': "n", 'ƴ': "y", 'ə': "e", 'ǝ': "e", 'ɛ': "e", 'ɔ': "o",
	'æ': "ae", 'œ': "oe", 'þ': "th",
	'\u06cc': "\u064a", '\u06a9': "\u0643", // Persian keyboards have their own yeh and kaf
	'\u0640': "", // the tatweel only stretches an Arabic word
}

// baseLetters returns a [Plain] word as search compares it: "łodz" becomes "lodz". The result can be empty.
func baseLetters(word string) string {
	if isASCII(word) {
		return word
	}
	var base strings.Builder
	for _, r := range norm.NFD.String(word) {
		if spelling, ok := baseSpelling[r]; ok {
			base.WriteString(spelling)
		} else if !isOptionalMark(r) {
			base.WriteRune(r)
		}
	}
	return norm.NFC.String(base.String())
}

// isOptionalMark reports whether r is a vowel point of Hebrew or Arabic, which most writers leave out, or the invisible
// selector that follows many emoji.
func isOptionalMark(r rune) bool {
	return 0x591 <= r && r <= 0x5c7 || 0x64b <= r && r <= 0x65f || r == 0x670 || unicode.Is(unicode.Variation_Selector, r)
}
