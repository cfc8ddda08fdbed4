// Package syntax colours source code, for diffs and for Markdown's fenced blocks. Colours are classes, which text.css defines.
package syntax

import (
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
)

// Line is a line of code in its colours.
type Line []span

// span is a stretch of a line in one colour.
type span struct {
	class class
	text  string
}

type class string

func classOf(t chroma.TokenType) class {
	switch {
	case t.InCategory(chroma.Keyword), t == chroma.NameTag, t == chroma.OperatorWord, t.InSubCategory(chroma.CommentPreproc):
		return "keyword"
	case t.InCategory(chroma.Comment):
		return "comment"
	case t.InSubCategory(chroma.LiteralString):
		return "string"
	case t.InCategory(chroma.Literal), t == chroma.NameConstant, t == chroma.NameAttribute, t.InSubCategory(chroma.NameBuiltin):
		return "constant"
	case t.InSubCategory(chroma.NameFunction), t == chroma.NameClass, t == chroma.GenericHeading, t == chroma.GenericSubheading:
		return "name"
	}
	return ""
}

// Colour returns each of lines in its colours, or nil for one that must stay plain. A line has colours only if they spell that
// line, so that no lexer can change what is read. It stops at the deadline, since the lexers' patterns can backtrack.
func Colour(lexer chroma.Lexer, lines []string, deadline time.Time) (coloured []Line) {
	coloured = make([]Line, len(lines))
	if len(lines) == 0 || time.Now().After(deadline) {
		return coloured
	}
	defer func() { _ = recover() }() // chroma reports a lexer's failure by panicking, and the lines are readable without colours
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, strings.Join(lines, "\n")+"\n")
	if err != nil {
		return coloured
	}
	var tokens []chroma.Token
	for t := next(); t != chroma.EOF && time.Now().Before(deadline); t = next() {
		tokens = append(tokens, t)
	}
	for i, row := range chroma.SplitTokensIntoLines(tokens) {
		if spans, text := spansOf(row); i < len(lines) && text == lines[i] {
			coloured[i] = spans
		}
	}
	return coloured
}

// spansOf joins neighbouring tokens of one colour, and also returns their text.
func spansOf(row []chroma.Token) (spans Line, _ string) {
	var whole strings.Builder
	for _, t := range row {
		s := span{classOf(t.Type), strings.TrimSuffix(t.Value, "\n")}
		whole.WriteString(s.text)
		if last := len(spans) - 1; last >= 0 && spans[last].class == s.class {
			spans[last].text += s.text
		} else if s.text != "" {
			spans = append(spans, s)
		}
	}
	return spans, whole.String()
}

// HTML is the line's text, escaped, with its colours as classes.
func (l Line) HTML() string {
	var b strings.Builder
	for _, s := range l {
		if s.class == "" {
			b.WriteString(html.EscapeString(s.text))
		} else {
			fmt.Fprintf(&b, `<span class="%s">%s</span>`, s.class, html.EscapeString(s.text))
		}
	}
	return b.String()
}
