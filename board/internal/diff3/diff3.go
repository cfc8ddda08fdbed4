// Package diff3 merges two edits of one text. It compares sentences and lines, since merging words could make a
// sentence that neither writer meant.
package diff3

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Merge applies to base the changes that made each of a and b. It reports false if they overlap.
func Merge(base, a, b string) (string, bool) {
	parts := split(base)
	edits := slices.Concat(editsOf(parts, a), editsOf(parts, b))
	slices.SortFunc(edits, func(x, y edit) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.end, y.end)) })
	var merged strings.Builder
	last := edit{start: -1}
	for _, e := range slices.Compact(edits) {
		// Two insertions at one place overlap too, since nothing says which comes first.
		if e.start < last.end || e.start == last.start && e.end == last.end {
			return "", false
		}
		merged.WriteString(strings.Join(parts[last.end:e.start], ""))
		merged.WriteString(e.text)
		last = e
	}
	return merged.String() + strings.Join(parts[last.end:], ""), true
}

// edit replaces the base's parts from start up to end.
type edit struct {
	start, end int
	text       string
}

func editsOf(base []string, text string) []edit {
	parts := split(text)
	var edits []edit
	for _, d := range lcs.DiffLines(base, parts) {
		edits = append(edits, edit{d.Start, d.End, strings.Join(parts[d.ReplStart:d.ReplEnd], "")})
	}
	return edits
}

// gaps matches a line break, or the end of a sentence. Its groups hold the white space.
var gaps = regexp.MustCompile(`(\n)|[.!?]( +)|[。！？]( *)`)

// split gives the sentences and lines, and as parts of their own the gaps between them. So adding a line at the end
// does not count as changing the last one.
func split(text string) []string {
	var parts []string
	at := 0
	for _, m := range gaps.FindAllStringSubmatchIndex(text, -1) {
		gap := max(m[2], m[4], m[6])
		parts, at = append(parts, text[at:gap], text[gap:m[1]]), m[1]
	}
	return slices.DeleteFunc(append(parts, text[at:]), func(part string) bool { return part == "" })
}
