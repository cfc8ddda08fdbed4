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

func Strings[T ~string](words []T) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = string(w)
	}
	return all
}

func Join[T ~string](words []T) string { return strings.Join(Strings(words), ", ") }

func OneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}

func Excerpt(text string, characters int) string {
	for i := range text {
		if characters == 0 {
			return text[:i]
		}
		characters--
	}
	return text
}

// NameKey is the form in which two names or ids count as the same. Any database can compare it.
func NameKey(name string) string {
	return terms.Fold(OneLine(strings.ToValidUTF8(Excerpt(name, maxKeyLength), "\uFFFD")))
}

func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Finder gives the index of a text as written, or else in another letter case, or -1.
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

// maxKeyLength is how many characters of a name are compared. It is longer than any name that can be stored.
const maxKeyLength = 2000

var LineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func EmailKey(email string) string {
	return strings.ToLower(OneLine(email))
}

func IsEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text && len(text) <= 254
}

func QuoteAll(options []string) string {
	quoted := make([]string, len(options))
	for i, option := range options {
		quoted[i] = Quote(option)
	}
	return Join(quoted)
}

// Quote shows a caller's text in a message, short enough that a huge argument makes no huge error.
func Quote(text string) string {
	if short := Excerpt(text, 80); short != text {
		text = short + "…"
	}
	return fmt.Sprintf("%q", text)
}
