package patch

import (
	"path"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// colourTime limits the time spent on one page's colours, since the lexers' patterns can backtrack. Later lines stay plain.
const colourTime = 2 * time.Second

// span is a stretch of a line in one colour.
type span struct {
	class class
	text  string
}

// class names a colour in diff.css.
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

// colour sets the spans of the files' lines, in the language that each file's name implies.
func colour(files []File) {
	deadline := time.Now().Add(colourTime)
	for _, f := range files {
		if len(f.Lines) == 0 || time.Now().After(deadline) {
			continue
		}
		lexer := lexerFor(path.Base(f.Path))
		if lexer == nil {
			continue
		}
		// The old and the new side of a hunk are each a stretch of real code, and their mixture is not.
		for _, side := range []Kind{Removed, Added} {
			var stretch []*Line
			for i, l := range f.Lines {
				if l.Kind == side || l.Kind == Unchanged {
					stretch = append(stretch, &f.Lines[i])
				}
				if l.Kind == Hunk || l.Omitted > 0 || i == len(f.Lines)-1 {
					colourStretch(lexer, stretch, deadline)
					stretch = nil
				}
			}
		}
	}
}

// lexerFor is [lexers.Match] without its search for backup suffixes such as .orig, which takes milliseconds for each file.
func lexerFor(name string) chroma.Lexer {
	matches := func(glob string) bool {
		ok, _ := path.Match(glob, name) // chroma has checked its patterns
		return ok
	}
	var found chroma.PrioritisedLexers
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		if slices.ContainsFunc(lexer.Config().Filenames, matches) {
			found = append(found, lexer)
		}
	}
	if len(found) == 0 {
		return nil
	}
	sort.Sort(found)
	return found[0]
}

// colourStretch gives a line its spans only if they spell that line, so that no lexer can change what is read.
func colourStretch(lexer chroma.Lexer, lines []*Line, deadline time.Time) {
	if len(lines) == 0 || time.Now().After(deadline) {
		return
	}
	defer func() { _ = recover() }() // chroma reports a lexer's failure by panicking, and the lines are readable without colours
	var source strings.Builder
	for _, l := range lines {
		source.WriteString(l.Text + "\n")
	}
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, source.String())
	if err != nil {
		return
	}
	var tokens []chroma.Token
	for t := next(); t != chroma.EOF && time.Now().Before(deadline); t = next() {
		tokens = append(tokens, t)
	}
	for i, row := range chroma.SplitTokensIntoLines(tokens) {
		if spans, text := spansOf(row); i < len(lines) && text == lines[i].Text {
			lines[i].spans = spans
		}
	}
}

// spansOf joins neighbouring tokens of one colour, and also returns their text.
func spansOf(row []chroma.Token) (spans []span, _ string) {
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
