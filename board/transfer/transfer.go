// Package transfer imports other boards' files and Docket's own export, and writes exports.
//
// [Read] recognises a file's format and passes it to that format's reader under internal/. Every reader returns a
// [board.PortableProject], which [board.Board.Import] then stores. [WriteJSON] and [WriteCSV] write exports.
//
// Errors about a file are [*board.Error], and name a flag of docket import where one would help.
package transfer

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"docket/board"
	"docket/board/transfer/internal/backlogmd"
	"docket/board/transfer/internal/beads"
	"docket/board/transfer/internal/github"
	"docket/board/transfer/internal/ownjson"
	"docket/board/transfer/internal/source"
	"docket/board/transfer/internal/table"
	"docket/board/transfer/internal/trello"
)

// Format is a kind of file that can be imported.
type Format string

// The formats.
const (
	Docket      Format = "docket"
	Trello      Format = "trello"
	Jira        Format = "jira"
	Linear      Format = "linear"
	GitHub      Format = "github"
	Beads       Format = "beads"
	BacklogMD   Format = "backlogmd"
	Spreadsheet Format = "spreadsheet"
)

var formats = []Format{Docket, Trello, Jira, Linear, GitHub, Beads, BacklogMD, Spreadsheet}

// DateOrder says how a date such as 01/02/2026 is read.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
	YearFirst  DateOrder = "year-first"
)

var dateOrders = map[DateOrder]table.Order{DayFirst: table.DayFirst, MonthFirst: table.MonthFirst, YearFirst: table.YearFirst}

type (
	// Sheet says how a table was read: which column became what, and what is in doubt.
	Sheet = table.Sheet
	// Field is one column of a [Sheet].
	Field = table.Field
	// Role is what a column holds, such as "title" or "blocked-by".
	Role = table.Role
)

const (
	// NoRole is that of a column whose cells are kept as source fields.
	NoRole = table.NoRole
	// ByCells marks a [Field] whose role was read from its cells.
	ByCells = table.ByCells
	// ByChoice marks a [Field] whose role was given in [Options.Fields].
	ByChoice = table.ByChoice
)

// Options says how to read a file. The zero Options suit most.
type Options struct {
	// Format is recognised from the file unless it is set.
	Format Format
	// Encoding is a name such as windows-1252. The default is UTF-8, and a byte-order mark overrides either.
	Encoding string
	// Dates says whether the day, the month or the year comes first. It is needed only if no date in a column shows that.
	Dates DateOrder
	// Project picks one from a Docket export of several.
	Project string
	// Zone is that of a table's times that name none, and decides the day of a due time. Nil is UTC.
	Zone *time.Location
	// Fields give a table's columns their roles, each as ROLE=HEADER. HEADER may be a column's letter, or empty for no column.
	Fields []string
	// Header is the number of a table's header row, or "none". It is looked for unless it is set.
	Header string
	// Columns is the import's [board.Import.Columns], so that the [Sheet] counts and doubts accordingly.
	Columns map[string]string
	// OnSheet, if set, is told how a table's columns were read, even if the table is then refused.
	OnSheet func(Sheet)
}

func (o Options) check() error {
	switch {
	case o.Format != "" && !slices.Contains(formats, o.Format):
		return source.Refuse("--format takes one of %s, not %.40q.", formats, o.Format)
	case o.Dates != "" && dateOrders[o.Dates] == 0:
		return source.Refuse("--dates takes %s, %s or %s, not %.40q.", DayFirst, MonthFirst, YearFirst, o.Dates)
	case o.Header != "" && o.headerRow() == 0:
		return source.Refuse("--header takes a row's number or none, not %.40q.", o.Header)
	}
	for _, field := range o.Fields {
		if !strings.Contains(field, "=") {
			return source.Refuse("--field takes ROLE=HEADER, such as title=Task, not %.40q.", field)
		}
	}
	_, err := o.text(bytes.NewReader(nil))
	return err
}

// decoded gives a file as UTF-8. Reading it fails with [encoding.ErrInvalidUTF8] where it is not text.
func (o Options) decoded(r io.Reader) (io.Reader, error) {
	decoder := encoding.UTF8Validator
	named, err := htmlindex.Get(cmp.Or(o.Encoding, "utf-8"))
	if err != nil {
		return nil, source.Refuse("--encoding takes a name such as windows-1252, euc-kr or shift_jis, not %.40q.", o.Encoding)
	} else if named != unicode.UTF8 {
		decoder = named.NewDecoder()
	}
	// BOMOverride checks nothing that follows the mark of UTF-8.
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator)), nil
}

// text gives all of a file as UTF-8.
func (o Options) text(r io.Reader) ([]byte, error) {
	decoded, err := o.decoded(r)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(decoded)
	if err == encoding.ErrInvalidUTF8 { //nolint:errorlint // it is never wrapped
		return nil, source.NotUTF8(bytes.Count(text, []byte("\n")) + 1)
	}
	return text, err
}

// headerRow is zero if Header is empty or wrong.
func (o Options) headerRow() int {
	if strings.EqualFold(o.Header, "none") {
		return table.NoHeader
	}
	row, _ := strconv.Atoi(o.Header)
	return max(row, 0)
}

func (o Options) table() table.Options {
	options := table.Options{
		Kind:  map[Format]table.Kind{Jira: table.Jira, Linear: table.Linear, Spreadsheet: table.Spreadsheet}[o.Format],
		Order: dateOrders[o.Dates], Zone: o.Zone, Header: o.headerRow(), Sent: o.Columns, OnSheet: o.OnSheet,
	}
	for _, field := range o.Fields {
		role, header, _ := strings.Cut(field, "=")
		options.Choices = append(options.Choices, table.Choice{Role: Role(role), Header: header})
	}
	return options
}

// checkTableOnly refuses what only applies to a table, for a file of another kind.
func (o Options) checkTableOnly() error {
	if len(o.Fields) > 0 || o.Header != "" {
		return source.Refuse("This is not a table, so leave out --field and --header.")
	}
	return nil
}

// Read reads a file. A Backlog.md folder may come as a zip. Close the project after use; r is no longer needed.
func Read(r io.ReaderAt, size int64, o Options) (none board.PortableProject, _ error) {
	if err := o.check(); err != nil {
		return none, err
	}
	start := make([]byte, signatureSize)
	n, _ := r.ReadAt(start, 0)
	if err := refuseOtherFile(start[:n]); err != nil {
		return none, err
	}
	isZip := bytes.HasPrefix(start[:n], []byte("PK\x03\x04"))
	if !isZip && size > 0 && (o.Format == "" || o.Format == Docket) {
		if p, isExport, err := readExport(r, size, o); isExport || err != nil {
			return p, err
		}
	}
	switch {
	case size > board.MaxImportSize:
		return none, source.ErrTooLarge
	case isZip:
		return readArchive(r, size, o)
	}
	return readText(r, size, o)
}

// readExport reads a file as a stream, if it is Docket's own JSON export.
func readExport(r io.ReaderAt, size int64, o Options) (p board.PortableProject, isExport bool, _ error) {
	text, err := o.decoded(io.NewSectionReader(r, 0, size))
	if err != nil {
		return p, false, err
	}
	outline := ownjson.Scan(text)
	if !outline.IsExport() && o.Format != Docket {
		return p, false, nil
	}
	if err := o.checkTableOnly(); err != nil {
		return p, true, err
	}
	if text, err = o.decoded(io.NewSectionReader(r, 0, size)); err != nil {
		return p, true, err
	}
	p, err = outline.Read(text, o.Project)
	return p, true, err
}

// readText reads another program's file, which is held in memory.
func readText(r io.ReaderAt, size int64, o Options) (none board.PortableProject, _ error) {
	text, err := o.text(io.NewSectionReader(r, 0, size))
	if err != nil {
		return none, err
	} else if len(bytes.TrimSpace(text)) == 0 {
		return none, source.Refuse("The file is empty.")
	}
	if o.Format == "" {
		if o.Format, err = recognise(text); err != nil {
			return none, err
		}
	}
	if err := o.checkTableOnly(); err != nil && o.Format != "" && o.table().Kind == table.Unknown {
		return none, err
	}
	switch o.Format {
	case Trello:
		return trello.Read(text, o.Zone)
	case GitHub:
		return github.Read(text, o.Zone)
	case Beads:
		return beads.Read(text, o.Zone)
	case BacklogMD:
		return none, source.Refuse("Backlog.md keeps a folder. Give that, or a zip of it.")
	default:
		return table.Read(text, o.table())
	}
}

// ReadFolder reads a Backlog.md folder, or one that holds it.
func ReadFolder(folder fs.FS, o Options) (none board.PortableProject, _ error) {
	if err := o.check(); err != nil {
		return none, err
	} else if err := o.checkTableOnly(); err != nil {
		return none, err
	} else if o.Format != "" && o.Format != BacklogMD {
		return none, source.Refuse("Only Backlog.md is read from a folder or a zip. For %s, give the file itself.", o.Format)
	}
	return backlogmd.Read(folder, o.text, o.Zone)
}
