package template

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

// maxRows leaves room for a header, and for one row more, which shows that there are too many.
const maxRows = MaxSets + 2

// row is the cells of one pasted line, or of several lines if a quoted cell holds a line break.
type row struct {
	line  int
	cells []string
}

// ParseLines reads pasted text as a set of inputs for each line that is not blank.
//
// With one input, the whole line is its value. With several, tabs separate the values if the first line has one, and otherwise
// commas, as in CSV. A first line that holds just the inputs' names is a header, and gives the order of the columns.
func (t Summary) ParseLines(text string) ([]Set, error) {
	if len(t.Inputs) == 0 {
		return nil, refusal.Invalid.Errorf("The template %s takes no inputs, so start it one at a time.", textutil.Quote(t.Name))
	}
	if err := refusal.CheckSize("pasted text", text, MaxBytesStarted); err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	rows, err := readRows(text, len(t.Inputs))
	if err != nil {
		return nil, err
	}
	names := t.Inputs
	if len(rows) > 0 {
		if header := t.header(rows[0]); header != nil {
			names, rows = header, rows[1:]
		}
	}
	if len(rows) == 0 {
		return nil, refusal.Invalid.Errorf("There is nothing to start. Give a line for each, with %s.", textutil.QuoteAll(names))
	}
	if len(rows) > MaxSets {
		return nil, Set{Line: rows[MaxSets].line}.Refuse(refusal.TooLarge.Errorf("At most %d start at once. Keep the lines from here on for another time.", MaxSets))
	}
	sets := make([]Set, len(rows))
	for i, r := range rows {
		sets[i].Line = r.line
		if len(r.cells) != len(names) {
			return nil, sets[i].Refuse(refusal.Invalid.Errorf("It has %s, and needs %d: %s. Separate them as the first line does, by tabs or by commas, "+
				"and put quotes around a value that holds one.", textutil.Plural(len(r.cells), "value"), len(names), textutil.QuoteAll(names)))
		}
		for column, value := range r.cells {
			sets[i].Inputs = append(sets[i].Inputs, Input{Name: names[column], Value: value})
		}
	}
	return sets, nil
}

// header returns the inputs in the order in which a row names them. It is nil unless the row names each once.
func (t Summary) header(r row) (names []string) {
	find := textutil.Finder(t.Inputs)
	for _, cell := range r.cells {
		i := find(cell)
		if i < 0 || slices.Contains(names, t.Inputs[i]) {
			return nil
		}
		names = append(names, t.Inputs[i])
	}
	if len(names) < len(t.Inputs) {
		return nil
	}
	return names
}

func readRows(text string, columns int) ([]row, error) {
	if columns == 1 {
		return splitRows(text, func(line string) []string { return []string{line} }), nil
	}
	if first, _, _ := strings.Cut(strings.TrimLeft(text, " \n"), "\n"); !strings.Contains(first, "\t") {
		return readCSV(text, ',')
	}
	if rows, err := readCSV(text, '\t'); err == nil {
		return rows, nil
	}
	// A spreadsheet may paste a cell's own quotes as they are, as in 5" nail.
	return splitRows(text, func(line string) []string { return strings.Split(line, "\t") }), nil
}

func splitRows(text string, split func(line string) []string) (rows []row) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if rows = appendRow(rows, number, split(line)); len(rows) == maxRows {
			break
		}
	}
	return rows
}

func readCSV(text string, separator rune) (rows []row, _ error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = separator != '\t' // or it would swallow the tab of an empty cell
	for len(rows) < maxRows {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, Set{Line: bad.StartLine}.Refuse(refusal.Invalid.Errorf(
				`A quote is out of place. Put quotes around the whole value, and write each quote inside it twice, as in "a 5"" nail".`))
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		rows = appendRow(rows, line, cells)
	}
	return rows, nil
}

// appendRow trims each cell, and drops empty cells at the end, which a wide selection in a spreadsheet has. It skips a blank row.
func appendRow(rows []row, line int, cells []string) []row {
	used := 0
	for i := range cells {
		if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
			used = i + 1
		}
	}
	if used == 0 {
		return rows
	}
	return append(rows, row{line, cells[:used]})
}
