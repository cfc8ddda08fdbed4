// Package terms turns text into search terms: [Index] for the text that is stored, and
// [Query] for a search. Both ignore letter case and accents.
//
// SQLite's tokenizers cannot split scripts that are written without spaces, or Korean words with their particles, so those become
// overlapping pairs of characters: 東京都 is indexed as 東京, 京都 and 都.
//
// A change to what [Index] returns needs a migration that fills the table search_backlog, so that stored texts are indexed again.
// [Fold] and [Plain] make stored keys, and must not change.
package terms

import (
	"iter"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns text in the form in which names are compared: compatibility characters and case folded.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))
}

// Plain is [Fold] without accents.
func Plain(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return withoutAccents(Fold(text))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// Index returns the terms to store for text, separated by spaces.
func Index(text string) string {
	var all strings.Builder
	all.Grow(len(text) + 1)
	add := func(term string) {
		if term != "" {
			all.WriteString(truncate(term))
			all.WriteByte(' ')
		}
	}
	for w := range words(text) {
		if w.paired {
			runes := []rune(w.text)
			for _, pair := range pairs(runes) {
				add(pair)
			}
			// The last character begins no pair, so it stands alone for one-character queries.
			add(string(runes[len(runes)-1]))
			continue
		}
		add(baseLetters(w.text))
		add(w.withDot())
		add(w.withSuffix())
	}
	return strings.TrimSuffix(all.String(), " ")
}

// Phrase is terms that must follow each other.
type Phrase struct {
	Terms []string
	// Prefix says that the phrase has one term, which also matches longer words that start with it.
	Prefix bool
}

// AnyOf is the forms of one word of a query. A text must have one of them.
type AnyOf []Phrase

// Query returns what a text must have for each word of query. Set reindexing while some texts have an earlier release's terms,
// which lack symbols and keep letters such as ø. The query then finds all that it found in that release.
func Query(query string, reindexing bool) []AnyOf {
	var all []AnyOf
	for w := range words(query) {
		switch base := baseLetters(w.text); {
		case w.paired && len(all) > 0 && w.isAttachedParticle():
		case w.paired:
			all = append(all, withAnyParticle(w.text))
		case base == "":
		case reindexing && base != w.text:
			all = append(all, AnyOf{startingWith(base), startingWith(w.text)})
		case reindexing:
			all = append(all, AnyOf{startingWith(base)})
		default:
			for _, term := range w.queryTerms() {
				all = append(all, AnyOf{startingWith(term)})
			}
		}
	}
	return all
}

func startingWith(term string) Phrase { return Phrase{[]string{truncate(term)}, true} }

// containing matches characters of a paired script anywhere in a word.
func containing(text string) Phrase {
	if runes := []rune(text); len(runes) > 1 {
		return Phrase{Terms: pairs(runes)}
	}
	return startingWith(text)
}

// truncate cuts a word to 250 bytes, since PostgreSQL does not index very long ones.
func truncate(word string) string {
	const most = 250 // bytes
	if len(word) <= most {
		return word
	}
	return strings.ToValidUTF8(word[:most], "")
}

// word is a run of letters and digits, with all the text on each side of it.
type word struct {
	before, text, after string
	// paired is set for a script that is indexed in pairs.
	paired bool
}

// words gives the words of text, in their [Plain] form.
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		text, start, paired := Plain(text)+" ", -1, false
		for i, r := range text {
			inWord := isInWord(r)
			if start >= 0 && (!inWord || paired != isPaired(r)) {
				if !yield(word{text[:start], text[start:i], text[i:], paired}) {
					return
				}
				start = -1
			}
			if start < 0 && inWord {
				start, paired = i, isPaired(r)
			}
		}
	}
}

func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r > unicode.MaxLatin1 && unicode.IsMark(r)
}

// withoutAccents drops only the marks of European alphabets: in other scripts a mark makes another letter.
func withoutAccents(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(text)))
}

func isPaired(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r,
		unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func pairs(runes []rune) []string {
	all := make([]string, 0, len(runes))
	for i := 1; i < len(runes); i++ {
		all = append(all, string(runes[i-1:i+1]))
	}
	return all
}
