package markup

import (
	"regexp"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// MaxKeys is how many different keys in one text count.
const MaxKeys = 100

// keyPattern takes capitals only, since in running text "web-2" is seldom a task.
var keyPattern = regexp.MustCompile(`[A-Z][A-Z0-9]{0,9}-[1-9][0-9]{0,14}`)

// These match the text on each side of a key that is only part of a longer name, as in x86-SHA-1, CVE-2024-1234 or GPL-2.0.
var (
	nameBefore = regexp.MustCompile(`[\p{Latin}0-9][-_]*$`)
	nameAfter  = regexp.MustCompile(`^([-_]*[\p{Latin}0-9]|\.[0-9])`)
)

// MayHaveKeys is a quick test that spares most texts the parsing in [Keys].
func MayHaveKeys(source string) bool {
	for i := 1; i+1 < len(source); i++ {
		if source[i] == '-' && '1' <= source[i+1] && source[i+1] <= '9' && keyPattern.MatchString(source[max(0, i-10):i+2]) {
			return true
		}
	}
	return false
}

// Keys lists the words of source that are written as a task's key, each once. Code and links hold none. Whether there is such a
// task is for the caller to find out, so UTF-8 is among them.
func Keys(source string) []string {
	if !MayHaveKeys(source) {
		return nil
	}
	document := Parse([]byte(source), nil)
	if document == nil {
		return nil
	}
	keys, _ := SplitAtKeys(document, []byte(source))
	return keys
}

// SplitAtKeys gives each use of one of a tree's [Keys] a node of its own, which renders as before. It returns the keys and
// those nodes.
func SplitAtKeys(document ast.Node, source []byte) (keys []string, uses []*ast.Text) {
	for _, node := range runningText(document) {
		whole := node.Segment
		for _, at := range keyPattern.FindAllIndex(source[whole.Start:whole.Stop], -1) {
			start, stop := whole.Start+at[0], whole.Start+at[1]
			if isPartOfName(source, start, stop) {
				continue
			}
			if key := string(source[start:stop]); !slices.Contains(keys, key) {
				if len(keys) == MaxKeys {
					continue
				}
				keys = append(keys, key)
			}
			// The original node keeps the end of the text, and with it any line break.
			use := ast.NewTextSegment(text.NewSegment(start, stop))
			node.Parent().InsertBefore(node.Parent(), node, ast.NewTextSegment(node.Segment.WithStop(start)))
			node.Parent().InsertBefore(node.Parent(), node, use)
			node.Segment = text.NewSegment(stop, whole.Stop)
			uses = append(uses, use)
		}
	}
	return keys, uses
}

// runningText lists the texts that are neither code nor the words of a link.
func runningText(document ast.Node) (texts []*ast.Text) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := node.(type) {
		case *ast.CodeSpan, *ast.Link, *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if entering {
				texts = append(texts, n)
			}
		}
		return ast.WalkContinue, nil
	})
	return slices.DeleteFunc(texts, joinToNext)
}

// joinToNext moves a text into the one that goes on from it, if there is one. The parser can split a line at any punctuation, so
// a key may start in one text and end in the next.
func joinToNext(n *ast.Text) bool {
	next, ok := n.NextSibling().(*ast.Text)
	if !ok || next.Segment.Start != n.Segment.Stop || n.SoftLineBreak() || n.HardLineBreak() || next.IsRaw() != n.IsRaw() {
		return false
	}
	next.Segment = n.Segment.WithStop(next.Segment.Stop)
	n.Parent().RemoveChild(n.Parent(), n)
	return true
}

func isPartOfName(source []byte, start, stop int) bool {
	const reach = 6 // bytes, enough for a letter and a joining mark or two
	return nameBefore.Match(source[max(0, start-reach):start]) || nameAfter.Match(source[stop:min(len(source), stop+reach)])
}
