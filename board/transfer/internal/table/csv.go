package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

const separators = ",;\t|"

// Read reads CSV or TSV.
func Read(text []byte, o Options) (board.PortableProject, error) {
	// Excel for the Mac can end rows with CR alone, and the lines within a cell with LF.
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 && text[end] == '\r' && !bytes.HasPrefix(text[end:], []byte("\r\n")) {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	g, err := split(text, separatorOf(text, o), math.MaxInt)
	if err != nil {
		return board.PortableProject{}, err
	}
	return g.read(o)
}

// separatorOf picks the separator that gives the best header. Counting them would be misled by prose and decimal commas.
func separatorOf(text []byte, o Options) rune {
	best, bestRank := ',', []int{0, 0}
	for _, separator := range separators {
		head, _ := split(text, separator, headRows) // a fault shows when all is read
		// If no separator gives a header, the commonest one gives the clearest error message.
		rank := []int{0, bytes.Count(text[:min(len(text), 4096)], []byte{byte(separator)})}
		at, score := findHeader(head.rows, o)
		if score == shapeScore || score == givenScore {
			// Without names to go by, the right separator is the one that splits most rows as it does the first.
			first := head.rows[max(at, 0)]
			rank = []int{score, 0}
			for _, r := range head.rows {
				if r.width == first.width {
					rank[1] += r.width - 1
				}
			}
		} else if score > 0 {
			rank = []int{score, len(head.rows[at].cells)}
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = separator, rank
		}
	}
	return best
}

// split parses CSV into at most limit rows. With an error, it also returns the rows before it.
func split(text []byte, separator rune, limit int) (*grid, error) {
	g := &grid{unterminated: !bytes.HasSuffix(text, []byte("\n"))}
	r := newReader(text, separator)
	for number, widest := 0, 0; len(g.rows) < limit; {
		// The reader skips empty lines, which a spreadsheet numbers.
		rest := text[r.InputOffset():]
		start := bytes.TrimLeft(rest, "\r\n")
		number += 1 + bytes.Count(rest[:len(rest)-len(start)], []byte("\n"))
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if errors.Is(err, errTooWide) {
			return g, err
		} else if err != nil {
			var first []byte
			first, text, _ = bytes.Cut(start, []byte("\n"))
			r = newReader(text, separator)
			if cells = splitStrayQuotes(string(first), separator, widest, errors.Is(err, csv.ErrBareQuote)); cells == nil {
				return g, source.Refuse(`Row %d has a quote (") that is not closed where its cell ends. The file is cut off, or a quote inside the cell needs doubling ("").`, number)
			} else if errors.Is(err, csv.ErrQuote) {
				g.warnings = append(g.warnings, fmt.Sprintf("row %d: Its quotes do not pair up, so some were read as text.", number))
			}
		}
		if len(cells) == 1 && strings.HasPrefix(cells[0], "```") { // copied from a chat with its fence
			g.unterminated = g.unterminated && int(r.InputOffset()) < len(text)
			continue
		}
		widest = max(widest, len(cells))
		if err := g.add(number, len(cells), cells); err != nil {
			return g, err
		}
	}
	return g, nil
}

// splitStrayQuotes splits one line whose quotes are not strict CSV, or returns nil if its cells are unclear. Lazy quoting over the
// whole file would let one stray quote swallow the rows after it.
func splitStrayQuotes(line string, separator rune, width int, bare bool) []string {
	lazy := newReader([]byte(line+"\n"), separator)
	lazy.LazyQuotes = true
	if cells, err := lazy.next(); err == nil && !strings.HasSuffix(cells[len(cells)-1], "\n") && (bare || len(cells) == width) {
		return cells
	}
	cells := strings.SplitN(strings.TrimSuffix(line, "\r"), string(separator), width+1)
	if len(cells) != width || slices.ContainsFunc(cells, func(c string) bool { return strings.Count(c, `"`)%2 == 1 }) {
		return nil
	}
	return cells
}

// checkWidths looks for the signs of a file that is cut off, and of cells that have slid under another heading.
// People leave out a row's last empty cells, but a program's export should not.
func (t *table) checkWidths(header row, unterminated, exported bool) error {
	if header.width == 0 {
		return nil
	}
	last, narrowest := t.rows[len(t.rows)-1], header.width
	for _, r := range t.rows[:len(t.rows)-1] {
		narrowest = min(narrowest, r.width)
	}
	if unterminated && last.width < narrowest {
		return source.Refuse("The file seems cut off: %s stops after %d of %d cells. Export it again, or add a line end if it is whole.", last.where(), last.width, header.width)
	}
	uneven := slices.ContainsFunc(t.rows, func(r row) bool { return r.width != last.width })
	for _, r := range t.rows {
		if r.last() >= header.width || r.width > header.width && uneven {
			t.Warn(r.where(), "It has %d cells and the header %d, so some may be under the wrong heading. A cell that holds the separator needs quotes.", r.width, header.width)
		} else if r.width < header.width && exported {
			t.warnOnce(r.where(), fmt.Sprintf("Rows with %d cells under a header of %d were read from the left.", r.width, header.width))
		}
	}
	return nil
}

// rowReader is a [csv.Reader] that gives up on a row with millions of cells. Each cell takes
// some forty bytes of memory before the row's width can be checked.
type rowReader struct {
	*csv.Reader
	text *separatorCounter
}

type separatorCounter struct {
	text      io.Reader
	separator []byte
	count     int
}

func (c *separatorCounter) Read(p []byte) (int, error) {
	if c.count > 2_000_000 { // far more than a row may have, since those within quotes count too
		return 0, errTooWide
	}
	n, err := c.text.Read(p)
	c.count += bytes.Count(p[:n], c.separator)
	return n, err
}

func (r rowReader) next() ([]string, error) {
	r.text.count = 0
	return r.Read()
}

func newReader(text []byte, separator rune) rowReader {
	counter := &separatorCounter{text: bytes.NewReader(text), separator: []byte(string(separator))}
	r := rowReader{csv.NewReader(counter), counter}
	// Trimming would take the tabs of empty cells for spaces.
	r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return r
}
