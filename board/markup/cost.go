package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Parsing is quadratic in several ways, each of which would let a text within the board's limits take minutes. The limits
// grow with a text's length, so that many short texts cost no more than one long one.
const (
	// A markup character may start a search to the end of its paragraph, list item or table cell. These bound the bytes
	// searched: for each byte of the text, and in all.
	scanPerByte = 1 << 10
	maxScan     = 64 << 20
	// Every line visits each level of the lists and quotations around it.
	maxDepth      = 200
	visitsPerByte = 4
	// Each list or quotation that a line starts reads the rest of that line. This allows four on every line of the longest text.
	maxRescans = 1 << 20
	// spareSteps is added to the limits on visits and on table cells, of which there may be one for each byte.
	spareSteps = 5000
)

var blockParser = newParser()

// tooCostly finds the paragraphs with blocks, a parser that has no rules for what is inside them.
func tooCostly(source []byte, blocks parser.Parser) bool {
	scanLimit := min(scanPerByte*int64(len(source)), maxScan)
	if nestsTooDeep(source) || tablesTooCostly(source, scanLimit) {
		return true
	}
	if countMarks(source)*int64(len(source)) <= scanLimit {
		return false // even as one paragraph
	}
	var scan int64
	for _, node := range Nodes(blocks.Parse(text.NewReader(source))) {
		if node.Type() == ast.TypeBlock && !node.IsRaw() {
			content := node.Lines().Value(source)
			scan += countMarks(content) * int64(len(content))
		}
	}
	return scan > scanLimit
}

// marksPerPiece is how many markup characters a piece of a split paragraph holds. It keeps 256 KiB of text within maxScan.
const marksPerPiece = 250

// paragraphSplitter cuts a paragraph with very many markup characters, such as a pasted log, into pieces between its lines.
// Otherwise the whole text around it would be too costly to parse. A line that is too much for a piece becomes a code block.
type paragraphSplitter struct{}

func (paragraphSplitter) Transform(whole *ast.Paragraph, reader text.Reader, context parser.Context) {
	source, lines := reader.Source(), whole.Lines()
	if countMarks(lines.Value(source)) <= scanPerByte {
		return
	}
	var pieces []ast.Node
	var marks int64
	for _, line := range lines.Sliced(0, lines.Len()) {
		n := countMarks(line.Value(source))
		switch marks += n; {
		case n > marksPerPiece:
			pieces = append(pieces, ast.NewCodeBlock())
		case pieces == nil || marks > marksPerPiece:
			pieces, marks = append(pieces, ast.NewParagraph()), n
		}
		pieces[len(pieces)-1].Lines().Append(line)
	}
	parent := whole.Parent()
	for _, piece := range pieces {
		piece.SetBlankPreviousLines(true) // or a list item would run its pieces together
		parent.InsertBefore(parent, whole, piece)
		parser.NewParagraphParser().Close(piece, reader, context)
	}
	parent.RemoveChild(parent, whole)
}

func countMarks(content []byte) (n int64) {
	for _, c := range content {
		switch c {
		case '[', ']', '*', '_', '~', '`':
			n++
		}
	}
	return n
}

func nestsTooDeep(source []byte) bool {
	var deepest, visits, rescans int
	for line := range bytes.Lines(source) {
		deepest = max(deepest, depthOpened(line))
		visits += deepest
		rescans += markersOpening(line) * len(line)
	}
	return deepest > maxDepth || rescans > maxRescans || visits > spareSteps+visitsPerByte*len(source)
}

// markersOpening is at least the number of list items and quotations that a line starts.
func markersOpening(line []byte) (n int) {
	start := line[:len(line)-len(bytes.TrimLeft(line, " \t>-+*.)0123456789"))]
	for i, c := range start {
		if c == '>' || isOneOf(rune(c), "-+*.)") && isOneOf(firstRune(line[i+1:]), " \t\r\n") {
			n++
		}
	}
	return n
}

// depthOpened is at least the depth of any list item or quotation that a line starts. It is 0 if the line starts none.
func depthOpened(line []byte) (depth int) {
	var columns int // a level takes two or more
	for i, c := range line {
		switch {
		case c == ' ' || c == '\r' || '0' <= c && c <= '9':
			columns++
		case c == '\t':
			columns += 4
		case c == '>' || isOneOf(rune(c), "-+*.)") && isOneOf(firstRune(line[i+1:]), " \t\r\n"):
			columns += 2
			depth = columns / 2
		default:
			return depth
		}
	}
	return depth
}

// tablesTooCostly counts what may be tables. Each row is padded to the width of the line of dashes above it, and each code
// span is compared with every escaped bar.
func tablesTooCostly(source []byte, scanLimit int64) bool {
	var columns, cells, escapedBars, backticks int64
	for line := range bytes.Lines(source) {
		if len(bytes.Trim(line, " \t\r\n")) == 0 {
			columns = 0
		} else if len(bytes.Trim(line, "|-:> \t\r\n\v\f")) == 0 {
			columns = max(columns, int64(len(bytes.FieldsFunc(line, func(r rune) bool { return r != '-' }))))
		}
		cells += columns
		if ticks := bytes.Count(line, []byte("`")); ticks > 0 {
			backticks += int64(ticks)
			escapedBars += int64(bytes.Count(line, []byte(`\|`)))
		}
	}
	return cells > int64(spareSteps+len(source)) || escapedBars*(escapedBars+backticks) > scanLimit
}
