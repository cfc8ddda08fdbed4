// Package terms turns text into search terms: [Index] for the text that is stored, and
// [Query] for a search. Both ignore letter case and accents.
//
// SQLite's tokenizers cannot split scripts that are written without spaces, or Korean words with their particles, so those become
// overlapping pairs of characters: 東京都 is indexed as 東京, 京都 and 都.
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
	for word, paired := range words(text) {
		if paired {
			// The last character begins no pair, so it stands alone for one-character queries.
			runes := []rune(word)
			word = strings.Join(append(pairs(runes), string(runes[len(runes)-1])), " ")
		} else {
			word = truncate(word)
		}
		all.WriteString(word)
		all.WriteByte(' ')
	}
	return strings.TrimSuffix(all.String(), " ")
}

// Phrase is terms that must follow each other.
type Phrase struct {
	Terms []string
	// Prefix says that the phrase has one term, which also matches longer words that start with it.
	Prefix bool
}

// Query returns a phrase for each word of query.
func Query(query string) []Phrase {
	var all []Phrase
	for word, paired := range words(query) {
		if runes := []rune(word); paired && len(runes) > 1 {
			all = append(all, Phrase{Terms: pairs(runes)})
		} else {
			all = append(all, Phrase{[]string{truncate(word)}, true})
		}
	}
	return all
}

// truncate cuts a word to 250 bytes, since PostgreSQL does not index very long ones.
func truncate(word string) string {
	const most = 250 // bytes
	if len(word) <= most {
		return word
	}
	return strings.ToValidUTF8(word[:most], "")
}

// words gives each run of letters and digits, and whether it is in a script that is indexed in pairs.
func words(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		text, start, paired := Plain(text)+" ", -1, false
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsNumber(r) || r > unicode.MaxLatin1 && unicode.IsMark(r)
			if start >= 0 && (!inWord || paired != isPaired(r)) {
				if !yield(text[start:i], paired) {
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
