package markup

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var (
	// comparisonOrFace matches ">= 5", ">100 ms" and ">_<", which start no quotation.
	comparisonOrFace = regexp.MustCompile(`^\s*>([=\d]|[_.]<)`)
	// spacedDate matches "2027. 3. 14." and "14. 3. 2027", which are not lists within lists.
	spacedDate = regexp.MustCompile(`^\s*\d+\. +\d+\. +\d`)
)

// exceptLines is a parser that opens no block on the lines that match a pattern.
type exceptLines struct {
	parser.BlockParser
	pattern *regexp.Regexp
}

func (p exceptLines) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); p.pattern.Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}
