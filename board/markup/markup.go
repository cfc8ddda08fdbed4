// Package markup parses the Markdown that people and assistants write. The board asks it who is mentioned, and the pages
// render its tree, so the two cannot disagree: an @name that is shown as code or as part of a link tells nobody.
//
// It is goldmark with GitHub's extensions, changed so that ordinary text in any language keeps its characters.
package markup

import (
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// There are no rules for HTML, which therefore stays visible as text, and none for link
// references, with which a short text could repeat a long address without limit.
var fullParser = newParser(
	parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser(), parser.NewEmphasisParser())...),
	parser.WithInlineParsers(
		util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
		util.Prioritized(addressParser{}, 10), // before mentions and emphasis, since an address can hold @ and _
		util.Prioritized(mentionParser{}, 20),
		util.Prioritized(literalParser{}, 150), // after a task list's box, and before links
		util.Prioritized(strictDelimiters{parser.NewEmphasisParser()}, 500),
		util.Prioritized(strictDelimiters{extension.NewStrikethroughParser()}, 500),
	),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
)

// newParser returns a parser of blocks, with further options.
func newParser(more ...parser.Option) parser.Parser {
	list, quotation := parser.NewListParser(), parser.NewBlockquoteParser()
	return parser.NewParser(append(more,
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser(), list, quotation)...),
		parser.WithBlockParsers(
			util.Prioritized(exceptLines{list, spacedDate}, 300),
			util.Prioritized(numberedItems{parser.NewListItemParser()}, 350), // after lists, and before their items
			util.Prioritized(exceptLines{quotation, comparisonOrFace}, 800),
		),
		parser.WithParagraphTransformers(
			util.Prioritized(extension.NewTableParagraphTransformer(), 200),
			util.Prioritized(paragraphSplitter{}, 300), // after tables, whose cells are parsed one by one
		),
	)...)
}

func without[P comparable](parsers []util.PrioritizedValue, unwanted ...P) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool {
		return slices.ContainsFunc(unwanted, func(u P) bool { return p.Value == u })
	})
}

// Parse returns the tree of source, in which each of names is a [Mention] where it follows an @.
// It returns nil for a text that would take too long to parse, which is to be shown as it was typed.
func Parse(source []byte, names []string) ast.Node {
	if tooCostly(source, blockParser) {
		return nil
	}
	context := parser.NewContext()
	context.Set(namesKey, newNameSet(names))
	document := fullParser.Parse(text.NewReader(source), parser.WithContext(context))
	flattenLinkWords(document, source, false)
	for _, node := range Nodes(document) {
		keepDropped(node, source)
	}
	return document
}

// Nodes lists a tree's nodes in reading order. Unlike a walk, a loop over them may replace a node.
func Nodes(root ast.Node) (nodes []ast.Node) {
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			nodes = append(nodes, n)
		}
		return ast.WalkContinue, nil
	})
	return nodes
}

// flattenLinkWords makes plain text of the addresses and mentions in a link's words, as in [@al](https://example.com/al).
func flattenLinkWords(parent ast.Node, source []byte, inLink bool) {
	inLink = inLink || parent.Kind() == ast.KindLink || parent.Kind() == ast.KindImage
	for child := parent.FirstChild(); child != nil; {
		next := child.NextSibling()
		if mention, ok := child.(*Mention); ok && inLink {
			parent.ReplaceChild(parent, child, Literal([]byte("@"+mention.Name)))
		} else if address, ok := child.(*ast.AutoLink); ok && inLink {
			parent.ReplaceChild(parent, child, Literal(address.Label(source)))
		} else {
			flattenLinkWords(child, source, inLink)
		}
		child = next
	}
}
