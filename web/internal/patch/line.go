package patch

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/sourcegraph/go-diff/diff"

	"docket/web/internal/syntax"
)

// maxLineBytes is how much of one line is shown.
const maxLineBytes = 2000

// Line is one row of a file's changes.
type Line struct {
	// Index counts the file's rows from 0.
	Index int
	Kind  Kind
	// Old and New are the line's numbers before and after the change, or 0 where it has none.
	Old, New int
	// Text has neither the sign nor the line ending, and may hold any bytes.
	Text string
	// Omitted is how many bytes were cut from the end of Text.
	Omitted int
	CRLF    bool

	spans syntax.Line
}

// Kind says what a row is. The pages use it as a class.
type Kind string

// The kinds of row.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Unchanged Kind = "unchanged"
	Hunk      Kind = "hunk"
	// Remark is text that is no line of the file, such as a commit's message.
	Remark Kind = "remark"
)

const noNewline = "No newline at end of file"

func linesOf(parsed *diff.FileDiff) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		index := 0
		emit := func(l Line) bool {
			l.Index = index
			index++
			l.Text, l.CRLF = strings.CutSuffix(l.Text, "\r")
			l.Text, l.Omitted = cut(l.Text)
			return yield(l)
		}
		remarks, _ := splitHeaders(parsed)
		for _, text := range remarks {
			if !emit(Line{Kind: Remark, Text: text}) {
				return
			}
		}
		for _, h := range parsed.Hunks {
			if !emitHunk(h, emit) {
				return
			}
		}
	}
}

func emitHunk(h *diff.Hunk, emit func(Line) bool) bool {
	header := fmt.Sprintf("@@ -%d,%d +%d,%d @@ %s", h.OrigStartLine, h.OrigLines, h.NewStartLine, h.NewLines, h.Section)
	if !emit(Line{Kind: Hunk, Text: strings.TrimSpace(header)}) {
		return false
	}
	before, after, offset := int(h.OrigStartLine), int(h.NewStartLine), 0
	for raw := range strings.Lines(string(h.Body)) {
		offset += len(raw)
		text, ended := strings.CutSuffix(raw, "\n")
		var l Line
		switch raw[0] {
		case '+':
			l = Line{Kind: Added, New: after, Text: text[1:]}
			after++
		case '-':
			l = Line{Kind: Removed, Old: before, Text: text[1:]}
			before++
		case '\\':
			l = Line{Kind: Remark, Text: text}
		default:
			l = Line{Kind: Unchanged, Old: before, New: after, Text: strings.TrimPrefix(text, " ")}
			before++
			after++
		}
		if !emit(l) {
			return false
		}
		// The parser drops git's marker, and records it in one way for the old file and in another for the new.
		if (!ended || offset == int(h.OrigNoNewlineAt)) && !emit(Line{Kind: Remark, Text: noNewline}) {
			return false
		}
	}
	return true
}

// cut shortens a text to maxLineBytes without splitting a character, and says how many bytes that leaves out.
func cut(text string) (kept string, omitted int) {
	if len(text) <= maxLineBytes {
		return text, 0
	}
	end := maxLineBytes
	for end > maxLineBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], len(text) - end
}
