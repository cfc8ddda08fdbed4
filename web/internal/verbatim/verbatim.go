// Package verbatim shows a text so that what a person reads is exactly what is there.
package verbatim

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode"
)

// HTML is the text as the content of a pre element, a span to a line, with hidden characters named and a diff marked.
func HTML(text string) string {
	var b strings.Builder
	diff := IsDiff(text)
	for line := range strings.Lines(text) {
		if class := diffClasses[line[0]]; diff && class != "" {
			fmt.Fprintf(&b, `<span class="%s">%s</span>`, class, reveal(line))
		} else {
			fmt.Fprintf(&b, `<span>%s</span>`, reveal(line))
		}
	}
	return b.String()
}

var (
	diffHeader  = regexp.MustCompile(`(?m)^(@@ .*@@|diff --git |--- .*\n\+\+\+ )`)
	diffClasses = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
)

// Hides reports whether the text holds a character that HTML names, apart from the CR of a Windows line ending.
func Hides(text string) bool {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return MarkHidden(text) != text
}

// IsDiff reports whether the text is a patch, whose lines HTML marks.
func IsDiff(text string) bool { return diffHeader.MatchString(text) }

func reveal(text string) string { return MarkHidden(html.EscapeString(text)) }

// MarkHidden replaces each hidden character by its code, in text that is already escaped.
func MarkHidden(escaped string) string {
	if !strings.ContainsFunc(escaped, isHidden) {
		return escaped
	}
	var b strings.Builder
	at := 0
	for _, span := range append(emoji.FindAllStringIndex(escaped, -1), []int{len(escaped), len(escaped)}) {
		for _, r := range escaped[at:span[0]] {
			if isHidden(r) {
				fmt.Fprintf(&b, "<mark>%U</mark>", r)
			} else {
				b.WriteRune(r)
			}
		}
		b.WriteString(escaped[span[0]:span[1]])
		at = span[1]
	}
	return b.String()
}

const brailleBlank = '\u2800'

// isHidden is true of what draws nothing, passes for a space or changes the direction of its neighbours.
func isHidden(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	return !unicode.IsPrint(r) || r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
