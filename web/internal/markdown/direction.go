package markdown

import (
	"cmp"

	"github.com/yuin/goldmark/ast"

	"docket/board/markup"
)

// setDirections gives each block the direction of its first word, so that an Arabic list has its bullets on the right.
// dir="auto" would not do: it takes a leading @name or code for the first word, and passes over blocks that have their own.
func setDirections(document ast.Node, source []byte) {
	own := map[ast.Node]markup.Direction{}
	findDirection(document, source, own)
	own[document] = markup.LeftToRight // the page's
	for _, node := range markup.Nodes(document)[1:] {
		inherited := own[node.Parent()]
		switch {
		case node.Kind() == ast.KindAutoLink:
			node.SetAttributeString("dir", string(markup.LeftToRight))
		case node.Type() == ast.TypeBlock && own[node] != "" && own[node] != inherited:
			node.SetAttributeString("dir", string(own[node]))
		default:
			own[node] = inherited
		}
	}
}

// findDirection notes in found the direction of a node and of each beneath it.
func findDirection(node ast.Node, source []byte, found map[ast.Node]markup.Direction) (d markup.Direction) {
	switch n := node.(type) {
	case *ast.Text:
		return markup.DirectionOf(string(n.Value(source)))
	case *ast.CodeSpan:
		return ""
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		d = cmp.Or(d, findDirection(child, source, found))
	}
	found[node] = d
	return d
}
