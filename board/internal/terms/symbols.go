package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word with a symbol, such as C++, C#, .NET or R&D, is indexed both with and without it. A query that has the symbol asks
// only for the first, so "C++" does not find "C", and "net" still finds ".NET".

// fullWidth spells the symbols in terms. Both databases take these forms for letters, and no folded text has them.
var fullWidth = strings.NewReplacer("+", "＋", "#", "＃", ".", "．", "&", "＆", "/", "／")

// queryTerms returns the terms that a query's word asks for.
func (w word) queryTerms() []string {
	var all []string
	// A dot inside a name only separates, so that "Node.js" finds "Node JS".
	if last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(w.before, ".")); !isInWord(last) && w.withDot() != "" {
		all = append(all, w.withDot())
	}
	if term := w.withSuffix(); term != "" {
		all = append(all, term)
	}
	if all == nil {
		return []string{baseLetters(w.text)}
	}
	return all
}

// withDot returns the term for a word after a single dot, as in .NET or ASP.NET. It is empty for any other word.
func (w word) withDot() string {
	if !strings.HasSuffix(w.before, ".") || strings.HasSuffix(w.before, "..") || !startsWithLetter(w.text) {
		return ""
	}
	return fullWidth.Replace("." + baseLetters(w.text))
}

// withSuffix returns the term for a word with the symbols that follow it. It is empty if they only separate it from the next
// word, as in Ctrl+C, issue#12 or and/or.
func (w word) withSuffix() string {
	rest := strings.TrimLeft(w.after, "+#&/")
	symbols := w.after[:len(w.after)-len(rest)]
	if symbols == "" {
		return ""
	}
	next := firstWord(rest)
	var suffix string
	switch {
	case strings.HasPrefix(symbols, "++"):
		suffix = "++"
	case symbols[0] == '#' && (next == "" || isOneLetter(w.text)):
		suffix = "#"
	case symbols[0] == '+' && (next == "" || len(symbols) > 1):
		suffix = "+"
	case symbols == "&" && next != "", symbols == "/" && isOneLetter(w.text) && isOneLetter(next):
		suffix = symbols + next
	default:
		return ""
	}
	return fullWidth.Replace(baseLetters(w.text + suffix))
}

// firstWord returns the word at the very start of text, unless that is in a paired script.
func firstWord(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return isInWord(r) && !isPaired(r) })
	return text[:len(text)-len(rest)]
}

func startsWithLetter(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(r)
}

func isOneLetter(text string) bool {
	return utf8.RuneCountInString(text) == 1 && startsWithLetter(text)
}
