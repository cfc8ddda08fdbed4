// Package markdown renders text that anybody may have written as HTML that is safe in a page.
package markdown

import (
	"fmt"
	"io"
	"net/url"
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The parser has no rules for HTML, which therefore stays visible as text, and none for link
// references, with which a short text could repeat a long address without limit.
var converter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithBlockParsers(util.Prioritized(numberedItems{parser.NewListItemParser()}, 350)), // after lists, and before their items
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithInlineParsers(
			util.Prioritized(mentionParser{}, 0),
			util.Prioritized(literalParser{}, 150), // after a task list's box, and before links
			util.Prioritized(strictDelimiters{parser.NewEmphasisParser()}, 0),
			util.Prioritized(strictDelimiters{extension.NewStrikethroughParser()}, 0),
		),
		parser.WithASTTransformers(util.Prioritized(tamer{}, 0)),
	)),
	goldmark.WithExtensions(
		extension.Linkify, extension.Strikethrough, extension.TaskList,
		// The default is a style attribute, which the content security policy refuses.
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
	),
	goldmark.WithRendererOptions(html.WithHardWraps()),
)

func without[P comparable](parsers []util.PrioritizedValue, unwanted P) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return p.Value == unwanted })
}

// Render writes source as HTML. Raw HTML stays text, only web and mail links are live, and images become links.
// A text that would take too long to parse is shown whole, as it was typed.
// Each of mentions is marked where it follows an @.
func Render(w io.Writer, source string, mentions ...string) error {
	context := parser.NewContext()
	context.Set(mentionsKey, mentions)
	return convert(w, source, context)
}

func convert(w io.Writer, source string, context parser.Context) error {
	if tooCostly(source) {
		_, err := fmt.Fprintf(w, "<pre>%s</pre>", util.EscapeHTML([]byte(source)))
		return err
	}
	return converter.Convert([]byte(source), w, parser.WithContext(context))
}

var checkboxes = map[bool]string{
	true:  `<input type="checkbox" disabled checked aria-label="Done"> `,
	false: `<input type="checkbox" disabled aria-label="Not done"> `,
}

type tamer struct{}

func (tamer) Transform(document *ast.Document, reader text.Reader, context parser.Context) {
	// Collected first, since replacing a node would end the walk over its siblings.
	var nodes []ast.Node
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			nodes = append(nodes, n)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range nodes {
		keepDropped(node, reader.Source())
		if d, ok := context.Get(discloseKey).(*discloser); ok {
			d.disclose(node, reader.Source())
		}
		switch n := node.(type) {
		case *ast.Heading:
			n.Level = min(n.Level+2, 6) // h1 and h2 are for the page itself
		case *extended.TaskCheckBox:
			// goldmark's own checkbox has no label for screen readers, and cannot be given one.
			box := ast.NewString([]byte(checkboxes[n.IsChecked]))
			box.SetCode(true) // written as it is
			n.Parent().ReplaceChild(n.Parent(), n, box)
		case *ast.Link:
			relink(n, n.Destination, n.Title)
		case *ast.Image:
			relink(n, n.Destination, n.Title)
		case *ast.AutoLink:
			if n.AutoLinkType == ast.AutoLinkURL && !isSafe(n.URL(reader.Source())) {
				n.Parent().ReplaceChild(n.Parent(), n, ast.NewString(n.Label(reader.Source())))
			}
		}
	}
}

// relink puts a link in place of a link or an image, or just its words if the address is not safe.
func relink(old ast.Node, destination, title []byte) {
	if !old.HasChildren() {
		old.AppendChild(old, ast.NewString(destination))
	}
	parent := old.Parent()
	adopt := func(child ast.Node) { parent.InsertBefore(parent, old, child) }
	if isSafe(destination) {
		link := ast.NewLink()
		link.Destination, link.Title = destination, title
		link.SetAttributeString("rel", "nofollow noreferrer")
		adopt(link)
		adopt = func(child ast.Node) { link.AppendChild(link, child) }
	}
	for old.HasChildren() {
		adopt(old.FirstChild())
	}
	parent.RemoveChild(parent, old)
}

// isSafe judges an address as it will be written, with its character references resolved.
func isSafe(destination []byte) bool {
	u, err := url.Parse(string(util.URLEscape(destination, true)))
	return err == nil && slices.Contains([]string{"", "http", "https", "mailto"}, u.Scheme)
}
