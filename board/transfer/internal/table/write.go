package table

import (
	"cmp"
	"encoding/csv"
	"encoding/gob"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"docket/board"
	"docket/board/spool"
)

const (
	// sourcePrefix keeps a source field such as Priority apart from Docket's own.
	sourcePrefix = "Source: "
	// continuedSuffix heads the rest of a text that is too long for one cell.
	continuedSuffix = " (continued)"
	// maxCell is Excel's limit in UTF-16 units, less one for an escaping apostrophe. Excel spills a longer text into the rows below.
	maxCell = 32_766
)

var fixedHeadings = []string{
	"Key", "Title", "Status", "Column", "Priority", "Assignee", "Due", "Labels", "Parent", "Blocked by", "Description", "Checklist",
	"Outcome", "Result", "Archived", "Created by", "Created (UTC)", "Updated (UTC)", "Ended (UTC)", "Project", "Card position",
}

// isOwnExport recognises a header from [Writer], whose cells need no tidying.
func isOwnExport(names []string) bool {
	return !slices.ContainsFunc(fixedHeadings, func(h string) bool { return !slices.Contains(names, h) })
}

// Writer makes the CSV that the spreadsheet reader takes back. A link may name a later task and any task may add a column, so the
// rows wait in a temporary file until [Writer.Finish]. Only each task's key stays in memory. The zero Writer is ready; close it after use.
type Writer struct {
	projectKey, projectName string
	keys                    map[string]string
	file                    spool.File
	rows                    *gob.Encoder
}

// writtenTask is a row whose links are still ids.
type writtenTask struct {
	// Fixed holds a text for each of fixedHeadings, except those of the links.
	Fixed        []string
	Parent       string
	BlockedBy    []board.PortableBlocker
	Comments     []string
	SourceFields []board.SourceField
}

// Begin starts a project, to which the tasks that follow belong.
func (w *Writer) Begin(p board.PortableProject) error {
	w.projectKey, w.projectName = p.Key, p.Name
	return nil
}

// Task adds a row.
func (w *Writer) Task(t board.PortableTask) error {
	if w.keys == nil {
		w.keys, w.rows = map[string]string{}, gob.NewEncoder(&w.file)
	}
	key := w.projectKey + "-" + strconv.FormatInt(t.Number, 10)
	w.keys[t.ID] = key
	var ending board.PortableOutcome
	if t.Status.Ended() {
		if t.Column = ""; len(t.Outcomes) > 0 {
			ending = t.Outcomes[len(t.Outcomes)-1]
		}
	}
	var checklist []string
	for _, item := range t.Checklist {
		checklist = append(checklist, either(item.Done, "[x] ", "[ ] ")+item.Text)
	}
	row := writtenTask{Parent: t.Parent, BlockedBy: t.BlockedBy, SourceFields: t.SourceFields, Fixed: []string{
		key, t.Title, string(t.Status), t.Column, string(t.Priority), writePerson(t.Assignee), t.Due, writeItems(t.Labels),
		"", "", t.Description, strings.Join(checklist, "\n"),
		ending.Summary, ending.Result, either(t.Archived, "yes", ""), writePerson(t.CreatedBy),
		writeTime(t.CreatedAt), writeTime(t.UpdatedAt), writeTime(ending.At), w.projectName, strconv.Itoa(t.Place),
	}}
	for _, c := range t.Comments {
		row.Comments = append(row.Comments, writeTime(c.At)+";"+strings.ReplaceAll(writePerson(c.By), ";", ",")+";"+c.Body)
	}
	return w.rows.Encode(row)
}

// Close frees the temporary file.
func (w *Writer) Close() error { return w.file.Close() }

// eachRow reads the rows back.
func (w *Writer) eachRow(visit func([]entry) error) error {
	rows := gob.NewDecoder(w.file.From(0))
	for {
		var t writtenTask
		if err := rows.Decode(&t); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(w.entries(t)); err != nil {
			return err
		}
	}
}

// slot is a column: the nth of those with its heading.
type slot struct {
	heading string
	nth     int
}

type entry struct {
	slot
	text string
}

// Finish writes the file.
func (w *Writer) Finish(to io.Writer) error {
	header, starts, err := w.columns()
	if err != nil {
		return err
	}
	out, err := startCSV(to, header)
	if err != nil {
		return err
	}
	cells := make([]string, len(header))
	err = w.eachRow(func(row []entry) error {
		clear(cells)
		for _, e := range row {
			for i, part := range cellsOf(e.text) {
				cells[starts[e.slot]+i] = escapeFormula(part)
			}
		}
		return out.Write(cells)
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

// Cell is one field of a row.
type Cell struct {
	Text string
	// IsText keeps a spreadsheet from turning it into a number or a date.
	IsText bool
}

// escape returns a part of the cell's text as it is written.
func (c Cell) escape(part string) string {
	switch {
	case c.IsText && looksLikeValue.MatchString(part):
		return "'" + part
	case !c.IsText && negativeNumber.MatchString(part):
		return part
	}
	return escapeFormula(part)
}

// Rows calls visit with each row of a table.
type Rows func(visit func(row []Cell) error) error

// WriteRows writes any table as [Writer] would: no cell runs as a formula, and a long text goes on in further columns.
// It holds one row at a time, and so reads them twice: first to find how many columns they need.
func WriteRows(to io.Writer, headings []string, rows Rows) error {
	widths := slices.Repeat([]int{1}, len(headings))
	err := rows(func(row []Cell) error {
		for i, c := range row {
			widths[i] = max(widths[i], len(cellsOf(c.Text)))
		}
		return nil
	})
	if err != nil {
		return err
	}
	var header []string
	starts := make([]int, len(headings))
	for i, heading := range headings {
		starts[i], heading = len(header), Cell{IsText: true}.escape(heading)
		header = append(append(header, heading), slices.Repeat([]string{heading + continuedSuffix}, widths[i]-1)...)
	}
	out, err := startCSV(to, header)
	if err != nil {
		return err
	}
	cells := make([]string, len(header))
	err = rows(func(row []Cell) error {
		clear(cells)
		for i, c := range row {
			for j, part := range cellsOf(c.Text) {
				cells[starts[i]+j] = c.escape(part)
			}
		}
		return out.Write(cells)
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

// looksLikeValue matches texts such as 007, 1.10, 1e5, (3) and 3/4, after any apostrophes.
var looksLikeValue = regexp.MustCompile(`^'*[(.$€£]*[0-9][0-9 .,:/eE%+)-]*$`)

// negativeNumber matches the one kind of value that starts as a formula does, and is none.
var negativeNumber = regexp.MustCompile(`^-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?$`)

func startCSV(to io.Writer, header []string) (*csv.Writer, error) {
	// Without the byte-order mark, Excel reads the file in the system's old encoding.
	if _, err := io.WriteString(to, "\uFEFF"); err != nil {
		return nil, err
	}
	out := csv.NewWriter(to)
	out.UseCRLF = true
	return out, out.Write(header)
}

// columns gives the header, and where each slot starts in it.
func (w *Writer) columns() (header []string, starts map[slot]int, err error) {
	var slots []slot
	widths := map[slot]int{}
	for _, heading := range fixedHeadings {
		slots, widths[slot{heading, 0}] = append(slots, slot{heading, 0}), 1
	}
	err = w.eachRow(func(row []entry) error {
		for _, e := range row {
			if widths[e.slot] == 0 {
				slots = append(slots, e.slot)
			}
			widths[e.slot] = max(widths[e.slot], len(cellsOf(e.text)))
		}
		return nil
	})
	slices.SortFunc(slots[len(fixedHeadings):], func(a, b slot) int { return cmp.Or(strings.Compare(a.heading, b.heading), a.nth-b.nth) })
	starts = map[slot]int{}
	for _, s := range slots {
		starts[s] = len(header)
		header = append(append(header, s.heading), slices.Repeat([]string{s.heading + continuedSuffix}, widths[s]-1)...)
	}
	return header, starts, err
}

func (w *Writer) entries(t writtenTask) []entry {
	var blockers []string
	for _, b := range t.BlockedBy {
		blockers = append(blockers, cmp.Or(w.keys[b.Task], b.Task))
	}
	t.Fixed[slices.Index(fixedHeadings, "Parent")] = cmp.Or(w.keys[t.Parent], t.Parent)
	t.Fixed[slices.Index(fixedHeadings, "Blocked by")] = writeItems(blockers)
	all := make([]entry, 0, len(fixedHeadings)+len(t.Comments)+len(t.SourceFields))
	for i, text := range t.Fixed {
		all = append(all, entry{slot{fixedHeadings[i], 0}, text})
	}
	for i, text := range t.Comments {
		all = append(all, entry{slot{"Comment", i}, text})
	}
	seen := map[string]int{}
	for _, f := range t.SourceFields {
		all = append(all, entry{slot{sourcePrefix + f.Name, seen[f.Name]}, f.Value})
		seen[f.Name]++
	}
	return all
}

// lineEnds makes every line break "\n", since [csv.Writer] would drop a lone carriage return and so join two lines.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// cellsOf cuts a text into as many cells as Excel needs for it.
func cellsOf(text string) (cells []string) {
	text = lineEnds.Replace(text)
	start, units := 0, 0
	if len(text) > maxCell/2 {
		for i, r := range text {
			n := utf16.RuneLen(r)
			if r == '\n' { // it is written as CRLF
				n++
			}
			if units += n; units > maxCell {
				cells, start, units = append(cells, text[start:i]), i, n
			}
		}
	}
	return append(cells, text[start:])
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func writeTime(at time.Time) string { return either(at.IsZero(), "", at.UTC().Format(time.DateTime)) }

// writePerson gives "Ann <ann@example.com>", and adds " / Claude" for her assistant.
func writePerson(who board.PortableWho) string {
	if who.Email == "" && who.Assistant == "" {
		return who.Name
	}
	return strings.TrimSpace(who.Name+" <"+who.Email+">") + either(who.Assistant == "", "", " / "+who.Assistant)
}

func writeItems(all []string) string {
	quoted := make([]string, len(all))
	for i, item := range all {
		quoted[i] = either(strings.ContainsAny(item, `,;"`), `"`+strings.ReplaceAll(item, `"`, `""`)+`"`, item)
	}
	return strings.Join(quoted, ", ")
}

// formulaSigns can start a formula.
const formulaSigns = "=+-@＝＋－＠"

// needsEscape reports whether a spreadsheet could run text as a formula. It skips leading apostrophes, so
// that a text such as '=1 survives an export and an import. A leading space counts too, since some
// spreadsheets skip it before a formula, and the CSV reader trims it.
func needsEscape(text, signs string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "'"))
	return strings.ContainsRune(signs, first) || unicode.IsSpace(first)
}

// escapeFormula adds the apostrophe that makes a spreadsheet show a text instead of running it.
func escapeFormula(text string) string {
	if needsEscape(text, formulaSigns) {
		return "'" + text
	}
	return text
}

// unescapeFormulas removes the apostrophes that an export put before cells that look like formulas.
func (t *table) unescapeFormulas(signs string) {
	for _, r := range t.rows {
		for i, c := range r.cells {
			if strings.HasPrefix(c.text, "'") && needsEscape(c.text, signs) {
				r.cells[i].text = c.text[1:]
			}
		}
	}
}
