package verbatim

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// contextLines is how many unchanged lines are shown on each side of a change.
const contextLines = 2

// Changes is the content of a pre element that shows how one text became another. It has the lines that differ, with the words
// that went and came marked, and leaves out long runs of lines that stayed.
func Changes(before, after string) string {
	var b strings.Builder
	old, now := linesOf(before), linesOf(after)
	at := 0
	for i, d := range lcs.DiffLines(old, now) {
		writeUnchanged(&b, old[at:d.Start], i > 0, true)
		writeWords(&b, strings.Join(old[d.Start:d.End], ""), strings.Join(now[d.ReplStart:d.ReplEnd], ""))
		at = d.End
	}
	writeUnchanged(&b, old[at:], true, false)
	return b.String()
}

// linesOf ends every line alike, so that adding a line at the end does not count as changing the last one.
func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return slices.Collect(strings.Lines(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"))
}

func writeUnchanged(b *strings.Builder, lines []string, followsChange, precedesChange bool) {
	start, end := 0, len(lines)
	if followsChange {
		start += contextLines
	}
	if precedesChange {
		end -= contextLines
	}
	if end-start < 2 {
		b.WriteString(reveal(strings.Join(lines, "")))
		return
	}
	b.WriteString(reveal(strings.Join(lines[:start], "")))
	fmt.Fprintf(b, "<i>%d unchanged lines</i>", end-start)
	b.WriteString(reveal(strings.Join(lines[end:], "")))
}

var word = regexp.MustCompile(`\S+|\s`)

func writeWords(b *strings.Builder, before, after string) {
	old, now := word.FindAllString(before, -1), word.FindAllString(after, -1)
	at := 0
	for _, d := range joinNeighbours(lcs.DiffLines(old, now), old) {
		b.WriteString(reveal(strings.Join(old[at:d.Start], "")))
		writeMarked(b, "del", old[d.Start:d.End])
		writeMarked(b, "ins", now[d.ReplStart:d.ReplEnd])
		at = d.End
	}
	b.WriteString(reveal(strings.Join(old[at:], "")))
}

// joinNeighbours makes one change of those that only a space separates, so that a rewritten phrase reads as a phrase.
func joinNeighbours(diffs []lcs.Diff, old []string) (joined []lcs.Diff) {
	for _, d := range diffs {
		if last := len(joined) - 1; last >= 0 && d.Start == joined[last].End+1 && old[d.Start-1] == " " {
			joined[last].End, joined[last].ReplEnd = d.End, d.ReplEnd
		} else {
			joined = append(joined, d)
		}
	}
	return joined
}

func writeMarked(b *strings.Builder, tag string, words []string) {
	if len(words) > 0 {
		fmt.Fprintf(b, "<%s>%s</%[1]s>", tag, reveal(strings.Join(words, "")))
	}
}
