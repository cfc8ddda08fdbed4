package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// maxCells bounds memory, since a cell takes many times the two bytes that it may have in a file.
const maxCells = 20_000_000

var (
	errTooManyCells = &board.Error{Code: board.TooLarge, Message: "The limit for an import is 20,000,000 filled cells. Split the file."}
	errTooWide      = &board.Error{Code: board.TooLarge, Message: "The limit for an import is 16,384 columns. Export fewer fields."}
)

// grid holds a file's rows that are not empty. All are loaded before any is read, since the
// last may settle how to read the first, as with the order of dates.
type grid struct {
	rows     []row
	warnings []string
	// unterminated says that the last row lacks a line end.
	unterminated bool
	size, cells  int
	// above is the last text seen in each column, so that repeated cells can share one string.
	above []string
}

// row has only its filled cells, since Jira's exports can have thousands of empty columns.
type row struct {
	// number is as a spreadsheet shows it.
	number int
	// width counts empty cells too. It is zero in a workbook, which does not store them.
	width int
	cells []cell
}

type cell struct {
	text   string
	column int32
	taken  bool
}

func (g *grid) add(number, width int, texts []string) error {
	if len(texts) > excelize.MaxColumns {
		return errTooWide
	}
	filled := 0
	for _, text := range texts {
		// A workbook stores a repeated text once, so its own size does not bound this.
		if g.size += len(text) + 1; !blank(text) {
			filled++
		}
	}
	switch g.cells += filled; {
	case g.cells > maxCells:
		return errTooManyCells
	case g.size > board.MaxImportSize+1:
		return source.ErrTooLarge
	case len(g.rows) > board.MaxImportTasks+headRows:
		return source.ErrTooMany
	case filled == 0:
		return nil
	}
	g.above = append(g.above, make([]string, max(0, len(texts)-len(g.above)))...)
	r := row{number, width, make([]cell, 0, filled)}
	for i, text := range texts {
		if !blank(text) {
			// Exports repeat most cells down a column, and those share a string. Any other is
			// cloned, so that the line it was cut from can be freed.
			if g.above[i] != text {
				g.above[i] = strings.Clone(text)
			}
			r.cells = append(r.cells, cell{text: g.above[i], column: int32(i)})
		}
	}
	g.rows = append(g.rows, r)
	return nil
}

func (r row) where() string { return "row " + strconv.Itoa(r.number) }

// last is the last filled column, or -1 in the empty header of a table without one.
func (r row) last() int {
	if len(r.cells) == 0 {
		return -1
	}
	return int(r.cells[len(r.cells)-1].column)
}

// at gives the text in a column, or "".
func (r row) at(column int32) string {
	if i, filled := slices.BinarySearchFunc(r.cells, column, func(c cell, column int32) int { return cmp.Compare(c.column, column) }); filled {
		return r.cells[i].text
	}
	return ""
}

func (r row) excerpt() string {
	var texts []string
	for _, c := range r.cells[:min(len(r.cells), 8)] {
		texts = append(texts, line(c.text))
	}
	return fmt.Sprintf("%.120q", strings.Join(texts, " | "))
}

// sameAs reports whether two rows of several cells are equal. It finds a repeated header, as where two exports were joined.
func (r row) sameAs(other row) bool { return len(r.cells) > 1 && slices.Equal(r.cells, other.cells) }

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// line normalises a name or a title: one line, with single spaces, in Unicode's NFC form.
func line(text string) string {
	for i := range len(text) {
		// Most cells are that already, and need no copy.
		if c := text[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(text)-1 || text[i+1] == ' ') {
			return norm.NFC.String(strings.Join(strings.Fields(text), " "))
		}
	}
	return text
}
