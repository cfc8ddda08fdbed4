package patch

import (
	"path"
	"slices"
	"sort"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"docket/web/internal/syntax"
)

// colourTime limits the time spent on one page's colours, since the lexers' patterns can backtrack. Later lines stay plain.
const colourTime = 2 * time.Second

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

func colourStretch(lexer chroma.Lexer, lines []*Line, deadline time.Time) {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	for i, spans := range syntax.Colour(lexer, texts, deadline) {
		if spans != nil {
			lines[i].spans = spans
		}
	}
}
