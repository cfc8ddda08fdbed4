package board

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"docket/board/internal/terms"
)

func stringsOf[T ~string](words []T) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = string(w)
	}
	return all
}

func join[T ~string](words []T) string { return strings.Join(stringsOf(words), ", ") }

func oneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}

func excerpt(text string, characters int) string {
	for i := range text {
		if characters == 0 {
			return text[:i]
		}
		characters--
	}
	return text
}

// nameKey is the form in which two names or ids count as the same. Any database can compare it.
func nameKey(name string) string {
	return terms.Fold(oneLine(strings.ToValidUTF8(excerpt(name, 2*maxLine), "\uFFFD")))
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// finder gives the index of a text as written, or else in another letter case, or -1.
func finder(texts []string) func(string) int {
	keys := make([]string, len(texts))
	for i, text := range texts {
		keys[i] = nameKey(text)
	}
	return func(text string) int {
		if i := slices.Index(texts, text); i >= 0 {
			return i
		}
		return slices.Index(keys, nameKey(text))
	}
}
