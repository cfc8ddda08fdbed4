package markup

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	htmlComment = regexp.MustCompile(`(?s)<!--(?:-?>|.*?(?:-->|$))`)
	// otherTag matches a line that starts with a tag other than a comment's.
	otherTag = regexp.MustCompile(`^\s*<([^!]|![^-])`)

	commentBlocks = parser.WithBlockParsers(util.Prioritized(exceptLines{parser.NewHTMLBlockParser(), otherTag}, 900))

	commentBlockParser = newParser(commentBlocks)
	commentParser      = newParser(commentBlocks, parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(onlyComments{parser.NewRawHTMLParser()}, 400),
	))
)

const commentStart = "<!--"

// onlyComments is a parser of HTML within a line that leaves other tags alone.
type onlyComments struct{ parser.InlineParser }

func (p onlyComments) Parse(parent ast.Node, reader text.Reader, context parser.Context) ast.Node {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(line, []byte(commentStart)) {
		return nil
	}
	return p.InlineParser.Parse(parent, reader, context)
}

// WithoutComments puts a space in place of each HTML comment, for text from a site that hides them, as GitHub does.
// A "<!--" in code, or after a backslash, starts no comment. In a text that would take too long to parse, every one does.
func WithoutComments(source []byte) []byte {
	space := []byte(" ")
	// A comment that is never closed is searched to the end of its paragraph.
	if int64(bytes.Count(source, []byte(commentStart)))*int64(len(source)) > maxScan || tooCostly(source, commentBlockParser) {
		return htmlComment.ReplaceAll(source, space)
	}
	var kept []byte
	var done int
	for _, node := range Nodes(commentParser.Parse(text.NewReader(source))) {
		start, stop := htmlExtent(node)
		if start >= done && bytes.HasPrefix(bytes.TrimSpace(source[start:stop]), []byte(commentStart)) {
			kept = append(kept, source[done:start]...)
			kept = append(kept, htmlComment.ReplaceAll(source[start:stop], space)...) // a block includes the rest of its last line
			done = stop
		}
	}
	return append(kept, source[done:]...)
}

// htmlExtent gives the place in the source of a node that is HTML, and zeros for any other.
func htmlExtent(node ast.Node) (start, stop int) {
	switch n := node.(type) {
	case *ast.RawHTML:
		return n.Segments.At(0).Start, n.Segments.At(n.Segments.Len() - 1).Stop
	case *ast.HTMLBlock:
		lines := n.Lines()
		return lines.At(0).Start, max(lines.At(lines.Len()-1).Stop, n.ClosureLine.Stop)
	}
	return 0, 0
}
