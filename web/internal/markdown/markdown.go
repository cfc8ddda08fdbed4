// Package markdown renders text that anybody may have written as HTML that is safe in a page.
package markdown

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"docket/board/markup"
	"docket/board/reference"
)

var htmlRenderer = renderer.NewRenderer(renderer.WithNodeRenderers(
	util.Prioritized(html.NewRenderer(html.WithHardWraps()), 1000),
	util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 500),
	// The default is a style attribute, which the content security policy refuses.
	util.Prioritized(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 500),
))

// Page renders the texts of one page, which share its limits and what it has looked up. It is not safe for concurrent use.
type Page struct {
	// FindTasks returns those of the tasks with these keys that the reader sees. Without it no key is a link.
	FindTasks func(keys []string) ([]reference.Task, error)

	tasks     map[string]reference.Task // by key; the zero Task for a key that is no link
	colouring time.Duration             // spent so far
	nodes     int                       // parsed so far
	listed    int                       // what has been spent of listBudget
}

// Render writes source as HTML. Raw HTML stays text, only web and mail links are live, and images become links.
// A text that would take too long to parse is shown whole, as it was typed.
// Each of mentions is marked where it follows an @.
func (p *Page) Render(w io.Writer, source string, mentions ...string) error {
	return p.convert(w, []byte(source), mentions, nil)
}

// convert renders source. d is nil unless the text is to be disclosed.
func (p *Page) convert(w io.Writer, source []byte, mentions []string, d *discloser) error {
	document := markup.Parse(source, mentions)
	if document == nil {
		_, err := fmt.Fprintf(w, "<pre>%s</pre>", util.EscapeHTML(source))
		return err
	}
	if markup.HasRightToLeft(string(source)) {
		setDirections(document, source)
	}
	nodes := markup.Nodes(document)
	p.nodes += len(nodes)
	for _, node := range nodes {
		if d != nil {
			d.disclose(node, source)
		}
		if block, ok := node.(*ast.FencedCodeBlock); ok {
			p.colour(block, source)
		}
		tame(node, source)
	}
	if err := p.linkKeys(document, source); err != nil {
		return err
	}
	return htmlRenderer.Render(w, source, document)
}

var checkboxes = map[bool]string{
	true:  `<input type="checkbox" disabled checked aria-label="Done"> `,
	false: `<input type="checkbox" disabled aria-label="Not done"> `,
}

// tame makes a node fit for a page.
func tame(node ast.Node, source []byte) {
	switch n := node.(type) {
	case *ast.Heading:
		n.Level = min(n.Level+2, 6) // h1 and h2 are for the page itself
	case *extended.TaskCheckBox:
		// goldmark's own checkbox has no label for screen readers, and cannot be given one.
		box := ast.NewString([]byte(checkboxes[n.IsChecked]))
		box.SetCode(true) // written as it is
		n.Parent().ReplaceChild(n.Parent(), n, box)
	case *markup.Mention:
		mention := ast.NewEmphasis(2)
		mention.SetAttributeString("class", "mention")
		mention.AppendChild(mention, markup.Literal([]byte("@"+n.Name)))
		n.Parent().ReplaceChild(n.Parent(), n, mention)
	case *ast.Link:
		relink(n, n.Destination, n.Title)
	case *ast.Image:
		relink(n, n.Destination, n.Title)
	case *ast.AutoLink:
		if n.AutoLinkType == ast.AutoLinkURL && !isSafe(n.URL(source)) {
			n.Parent().ReplaceChild(n.Parent(), n, markup.Literal(n.Label(source)))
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
