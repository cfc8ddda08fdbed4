package markdown

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"docket/board/markup"
	"docket/web/internal/verbatim"
)

// discloser adds to a document what a browser would not show of it.
type discloser struct {
	// repeated holds the addresses that it did not add, since their links' words already give them.
	repeated []byte
}

// Disclosed is the rendering of a text that somebody decides on.
type Disclosed struct {
	HTML string
	// Whole is false if the rendering still lacks some letter of the source. The reader must then be sent to the source.
	Whole bool
}

// Disclose is [Page.Render] with nothing out of sight: a link is followed by its address and title, a code block names its language,
// and a hidden character is shown by its code.
func (p *Page) Disclose(source string) Disclosed {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	d := new(discloser)
	var rendered strings.Builder
	if err := p.convert(&rendered, []byte(source), nil, d); err != nil {
		return Disclosed{}
	}
	marked := tagOrText.ReplaceAllStringFunc(rendered.String(), func(part string) string {
		if part[0] == '<' {
			return part
		}
		return verbatim.MarkHidden(part)
	})
	shown := html.UnescapeString(tag.ReplaceAllString(rendered.String(), "")) + string(d.repeated)
	return Disclosed{HTML: marked, Whole: hasEveryLetter(shown, tickedBox.ReplaceAllString(source, ""))}
}

// The renderer escapes < and > everywhere else, in attributes too.
var (
	tag       = regexp.MustCompile(`<[^>]*>`)
	tagOrText = regexp.MustCompile(`<[^>]*>|[^<]+`)
	tickedBox = regexp.MustCompile(`\[[xX]\]`)
)

// hasEveryLetter reports whether each letter is in shown at least as often as in source. No markup is made of letters, so this
// notices text that the parser drops in a way that nobody foresaw.
func hasEveryLetter(shown, source string) bool {
	counts := map[rune]int{}
	for _, r := range shown {
		counts[r]++
	}
	for _, r := range source {
		if counts[r]--; counts[r] < 0 && unicode.IsLetter(r) {
			return false
		}
	}
	return true
}

func (d *discloser) disclose(node ast.Node, source []byte) {
	switch n := node.(type) {
	case *ast.Link:
		d.discloseTarget(n, n.Destination, n.Title, source)
	case *ast.Image:
		d.discloseTarget(n, n.Destination, n.Title, source)
	case *ast.FencedCodeBlock:
		if n.Info != nil && markup.IsLanguage(n.Info.Value(source)) {
			n.Parent().InsertBefore(n.Parent(), n, aside(string(n.Info.Value(source))))
		}
	}
}

func (d *discloser) discloseTarget(link ast.Node, destination, title, source []byte) {
	var parts []string
	switch {
	case !link.HasChildren() || len(destination) == 0: // relink makes the address the words of a link that has none
	case bytes.Equal(textOf(link.FirstChild(), source), destination):
		d.repeated = append(d.repeated, destination...)
	default:
		parts = append(parts, string(destination))
	}
	if len(title) > 0 {
		parts = append(parts, "“"+string(title)+"”")
	}
	if len(parts) > 0 {
		link.Parent().InsertAfter(link.Parent(), link, aside(" ("+strings.Join(parts, " ")+")"))
	}
}

// textOf returns a node's characters if it is plain text, and otherwise nil.
func textOf(node ast.Node, source []byte) []byte {
	switch n := node.(type) {
	case *ast.Text:
		return n.Value(source)
	case *ast.String:
		return n.Value
	}
	return nil
}

func aside(text string) ast.Node {
	s := ast.NewString([]byte(`<span class="disclosed">` + html.EscapeString(text) + `</span>`))
	s.SetCode(true) // written as it is
	return s
}
