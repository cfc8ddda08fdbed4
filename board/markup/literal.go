package markup

import (
	"bytes"
	"regexp"
	"strconv"
	"unicode"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Standard Markdown takes characters out of ordinary text, such as 10~20, 2*3, *.log and C:\temp\_old. People decide on what
// they read here, so this file keeps whatever may not have been meant as markup. At worst some markup shows as it was typed.

// Literal is a node that shows exactly these characters.
func Literal(value []byte) ast.Node {
	s := ast.NewString(value)
	s.SetRaw(true)
	return s
}

// literalParser keeps an ampersand, the brackets of list[i](x) and list<std::string>, and a backslash that hides no markup.
type literalParser struct{}

func (literalParser) Trigger() []byte { return []byte(`&[<\`) }

// bracketedAddress matches the start of a web or mail address in angle brackets. The standard takes any word and a colon for one.
var bracketedAddress = regexp.MustCompile(`(?i)^<(https?://|mailto:|[^\s:<>@]{1,64}@)`)

func (literalParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	line, segment := reader.PeekLine()
	switch line[0] {
	case '[':
		if !isLatinOrDigit(before) && before != ']' {
			return nil
		}
	case '<':
		if bracketedAddress.Match(line[:min(len(line), 80)]) {
			return nil
		}
	case '\\':
		if len(line) > 1 && isEscape(before, rune(line[1])) && !endsInPath(reader.Source()[:segment.Start]) {
			return nil
		}
	}
	reader.Advance(1)
	return Literal(line[:1])
}

func isEscape(before, after rune) bool {
	if before == '¯' { // ¯\_(ツ)_/¯
		return false
	}
	return isOneOf(after, "*_~`[]|#>+-") || unicode.IsDigit(before) && isOneOf(after, ".)")
}

// endsInPath is true of text that ends as C: and C:\temp do, or as \d+ does in a pattern.
func endsInPath(source []byte) bool {
	i := bytes.LastIndexAny(source, "\\ \t\n")
	last := source[i+1:]
	if i < 0 || source[i] != '\\' {
		return len(last) == 2 && last[1] == ':'
	}
	return len(last) > 0 && !util.IsPunct(last[0])
}

// keepDropped puts back what goldmark leaves out of a node.
func keepDropped(node ast.Node, source []byte) {
	switch n := node.(type) {
	case *ast.Text:
		// Every line break is kept anyway, so a backslash before one is text.
		if n.HardLineBreak() && bytes.HasPrefix(source[n.Segment.Stop:], []byte(`\`)) {
			n.Segment.Stop++
		}
	case *ast.FencedCodeBlock:
		if n.Info != nil && !IsLanguage(n.Info.Value(source)) {
			caption := ast.NewParagraph()
			caption.AppendChild(caption, Literal(n.Info.Value(source)))
			n.Parent().InsertBefore(n.Parent(), n, caption)
		}
	case *extended.TableRow:
		keepExtraCells(n.LastChild(), source)
	case *ast.List:
		keepNumbers(n)
	}
}

// IsLanguage reports whether what follows the opening of a code block could be just the name of its language.
func IsLanguage(info []byte) bool { return !bytes.ContainsAny(info, " ~") }

// keepExtraCells adds to a row's last cell what the row has beyond the table's columns.
func keepExtraCells(last ast.Node, source []byte) {
	if last == nil || last.Lines().Len() == 0 {
		return
	}
	rest, _, _ := bytes.Cut(source[last.Lines().At(0).Stop:], []byte("\n"))
	rest = bytes.TrimRight(rest, "| \t\r")
	if len(rest) > 0 {
		last.AppendChild(last, Literal(rest))
	}
}

var itemNumber = regexp.MustCompile(`^[ \t]*(\d+)`)

// numberedItems gives each item of a list its typed number as its value. An item's position would not do for finding that
// later, since it is wrong after a tab.
type numberedItems struct{ parser.BlockParser }

func (p numberedItems) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := p.BlockParser.Open(parent, reader, context)
	if match := itemNumber.FindSubmatch(line); item != nil && match != nil {
		item.SetAttributeString("value", match[1])
	}
	return item, state
}

// keepNumbers shows a list of 3 and 7 as that, and not as 3 and 4. Only a list that repeats 1 is counted.
func keepNumbers(list *ast.List) {
	typed, shown := list.Start, list.Start-1
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		value, _ := item.AttributeString("value")
		digits, _ := value.([]byte)
		number, err := strconv.Atoi(string(digits))
		if err != nil {
			return // a list of bullets
		}
		if shown++; number == shown || number == 1 && typed == 1 {
			item.RemoveAttributes()
		} else {
			shown = number
		}
		typed = number
	}
}
