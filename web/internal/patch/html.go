package patch

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"docket/web/internal/verbatim"
)

// HTML is the line's text with its syntax colours as classes. A line that hides something has marks instead of colours.
func (l Line) HTML() string {
	if l.spans == nil || hides(l.Text) {
		return Reveal(l.Text)
	}
	return l.spans.HTML()
}

// Reveal is a line or a path as HTML. Invisible characters, line breaks and bytes that are not UTF-8 are shown by their codes.
func Reveal(text string) string {
	var b strings.Builder
	for text = html.EscapeString(text); text != ""; {
		r, width := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && width == 1:
			fmt.Fprintf(&b, "<mark>0x%02X</mark>", text[0])
		case r == '\n':
			fmt.Fprintf(&b, "<mark>%U</mark>", r)
		default:
			b.WriteString(text[:width])
		}
		text = text[width:]
	}
	return verbatim.MarkHidden(b.String())
}

func hides(text string) bool {
	// Most lines are plain ASCII, and the full check is too slow for every line of a large diff.
	unusual := strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' })
	return unusual && (!utf8.ValidString(text) || strings.Contains(text, "\n") || verbatim.Hides(text))
}
