package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// ReadWorkbook reads XLSX, whose unpacked size the caller has checked.
func ReadWorkbook(r io.Reader, o Options) (none board.PortableProject, _ error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return none, err
	}
	// Inspecting and loading run in parallel, since each parses all the XML, which is most of the time that a workbook takes.
	var inspection sync.WaitGroup
	var warnings, uncomputed []string
	var damage error
	inspection.Go(func() { warnings, uncomputed, damage = inspectWorkbook(file) })
	g, err := loadWorkbook(file, o)
	if inspection.Wait(); damage != nil {
		return none, refuseDamaged(damage)
	} else if err != nil {
		return none, err
	}
	g.warnings = slices.Concat(g.warnings, warnings, uncomputed)
	p, err := g.read(o)
	if refusal, ok := errors.AsType[*board.Error](err); ok && refusal.Code == board.Invalid && len(uncomputed) > 0 {
		return none, source.Refuse("%s %s", refusal.Message, uncomputed[0]) // they may be why titles are missing
	}
	return p, err
}

func refuseDamaged(err error) error {
	return source.Refuse("The XLSX file is cut off or damaged (%.200v). Save it again, or as CSV.", err)
}

// loadWorkbook loads one sheet: the first visible one that has tasks under a header with at least two known names, or else the likeliest.
func loadWorkbook(file []byte, o Options) (g *grid, err error) {
	// The library indexes by numbers from the file, and does not check all of them.
	defer func() {
		if fault := recover(); fault != nil {
			g, err = nil, refuseDamaged(fmt.Errorf("%v", fault))
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(file), excelize.Options{ShortDatePattern: "yyyy-mm-dd hh:mm:ss", UnzipSizeLimit: board.MaxImportSize})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return nil, refuseDamaged(err)
	}
	showDatesPlainly(book)
	var filled []string
	chosen, best := "", -1
	for _, name := range book.GetSheetList() {
		head, err := loadSheet(book, name, headRows)
		if err != nil {
			return nil, err
		} else if len(head.rows) == 0 {
			continue
		}
		filled = append(filled, name)
		at, score := findHeader(head.rows, Options{Choices: o.Choices})
		if visible, _ := book.GetSheetVisible(name); !visible || at == len(head.rows)-1 {
			score = 0
		}
		if score < givenScore {
			score = min(score, shapeScore+2)
		}
		if score = min(score, givenScore); score > best {
			chosen, best = name, score
		}
	}
	if chosen == "" {
		return &grid{}, nil
	} else if g, err = loadSheet(book, chosen, math.MaxInt); err != nil {
		return nil, err
	}
	for _, name := range filled {
		if name != chosen {
			g.warnings = append(g.warnings, fmt.Sprintf("The sheet %q is left out, and %q is read. To import it too, save it as a file of its own.", name, chosen))
		}
	}
	return g, nil
}

func loadSheet(book *excelize.File, name string, limit int) (*grid, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, refuseDamaged(err)
	}
	defer rows.Close()
	g := &grid{}
	for number := 1; len(g.rows) < limit && rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, refuseDamaged(err)
		}
		for i, text := range cells {
			if day, ok := strings.CutSuffix(text, " 00:00:00"); ok && len(day) == len("2006-01-02") {
				text = day
			}
			cells[i] = strings.ReplaceAll(text, "\r\n", "\n")
		}
		if err := g.add(number, 0, cells); err != nil {
			return nil, err
		}
	}
	if err := rows.Error(); err != nil {
		return nil, refuseDamaged(err)
	}
	return g, nil
}

// The numbers of XLSX's built-in formats.
const (
	generalFormat   = 0
	shortDateFormat = 14
	textFormat      = 49
)

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// showDatesPlainly makes every date cell read as yyyy-mm-dd hh:mm:ss, the ShortDatePattern that loadWorkbook sets. A cell's own format
// may hide the year or the order of day and month.
func showDatesPlainly(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	custom := map[int]bool{}
	if formats := book.Styles.NumFmts; formats != nil {
		for _, f := range formats.NumFmt {
			custom[f.NumFmtID] = strings.ContainsAny(formatLiterals.ReplaceAllString(f.FormatCode, ""), "dDyY")
			if f.NumFmtID == shortDateFormat {
				f.NumFmtID = -1
			}
		}
	}
	for _, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			style.NumFmtID = new(generalFormat)
		}
		n := *style.NumFmtID
		isDate, own := custom[n]
		if !own {
			isDate = 14 <= n && n <= 17 || n == 22 || 27 <= n && n <= 31 || n == 36 || 50 <= n && n <= 58
		}
		if isDate {
			*style.NumFmtID = shortDateFormat
		} else if n == generalFormat || n == textFormat {
			*style.NumFmtID = -2 // no format at all spares the library parsing one for each cell
		}
	}
}
