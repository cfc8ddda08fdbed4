// Package textutil has small helpers for names, excerpts and random secrets.
package textutil

import (
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"docket/board/internal/terms"
)

// maxKeyLength is how many characters of a name are compared. It is longer than any name that can be stored.
const maxKeyLength = 2000

// LineEnds replaces Windows and old Mac line endings with "\n".
var LineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Strings converts a slice of any string type to a []string.
func Strings[T ~string](words []T) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = string(w)
	}
	return all
}

// Join lists words with commas between them: "a, b, c".
func Join[T ~string](words []T) string { return strings.Join(Strings(words), ", ") }

// OneLine replaces each run of line breaks and other control characters with a space, and trims the result.
func OneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}

// Excerpt returns the start of text, up to that many characters.
func Excerpt(text string, characters int) string {
	for i := range text {
		if characters == 0 {
			return text[:i]
		}
		characters--
	}
	return text
}

// NameKey normalises a name or an id for comparison, so that "Ana" and " ANA " are the same. Doing this in Go makes SQLite and
// PostgreSQL agree on which names match.
func NameKey(name string) string {
	return terms.Fold(OneLine(strings.ToValidUTF8(Excerpt(name, maxKeyLength), "\uFFFD")))
}

// Plural counts a noun whose plural ends in s: "1 task", "2 tasks".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Quote puts a caller's text in quotation marks for a message. It keeps only 80 characters, so that a huge argument makes no
// huge error.
func Quote(text string) string {
	if short := Excerpt(text, 80); short != text {
		text = short + "…"
	}
	return fmt.Sprintf("%q", text)
}

// QuoteAll applies [Quote] to each option, and lists them with commas.
func QuoteAll(options []string) string {
	quoted := make([]string, len(options))
	for i, option := range options {
		quoted[i] = Quote(option)
	}
	return Join(quoted)
}

// Finder returns a function that gives the index of a text in texts, or -1. It prefers an exact match, and otherwise compares
// by [NameKey].
func Finder(texts []string) func(string) int {
	keys := make([]string, len(texts))
	for i, text := range texts {
		keys[i] = NameKey(text)
	}
	return func(text string) int {
		if i := slices.Index(texts, text); i >= 0 {
			return i
		}
		return slices.Index(keys, NameKey(text))
	}
}

// EmailKey returns an email address as it is stored and compared: trimmed, and in lower case.
func EmailKey(email string) string {
	return strings.ToLower(OneLine(email))
}

// IsEmail reports whether text is one bare email address, with no display name, of at most 254 bytes.
func IsEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text && len(text) <= 254
}

// Commas separate labels. They are the commas of Latin, Chinese, Japanese and Arabic text.
const Commas = ",，、،"
