package markup

import (
	"strings"

	"golang.org/x/text/unicode/bidi"
)

// Direction is the way in which a text is read, as HTML's dir attribute names it.
type Direction string

// The directions. A text without letters has none, which is "".
const (
	LeftToRight Direction = "ltr"
	RightToLeft Direction = "rtl"
)

// DirectionOf is the direction of a text's first letter.
func DirectionOf(text string) Direction {
	for _, r := range text {
		if d := directionOfRune(r); d != "" {
			return d
		}
	}
	return ""
}

// HasRightToLeft reports whether any letter of a text is read from the right, as in Arabic and Hebrew.
func HasRightToLeft(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return directionOfRune(r) == RightToLeft })
}

func directionOfRune(r rune) Direction {
	properties, _ := bidi.LookupRune(r)
	switch properties.Class() {
	case bidi.L:
		return LeftToRight
	case bidi.R, bidi.AL:
		return RightToLeft
	default:
		return ""
	}
}
