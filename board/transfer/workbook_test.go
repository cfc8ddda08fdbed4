package transfer_test

import (
	"archive/zip"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"docket/board"
	"docket/board/transfer"
)

// workbook has a cover sheet, then tasks whose dates are shown in ways that hide their order or year, then a sheet of older ones.
func workbook(t testing.TB, date1904 bool) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	errs := []error{book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904}), book.SetCellStr("Sheet1", "A1", "Spring walk")}
	for _, name := range []string{"Tasks", "Old"} {
		_, err := book.NewSheet(name)
		errs = append(errs, err, book.SetSheetRow(name, "B2", &[]string{"Title", "Due", "Share"}), book.SetCellStr(name, "B3", name))
	}
	serial := map[bool]int{false: 46054, true: 46054 - 1462}[date1904]
	for cell, style := range map[string]excelize.Style{"C3": {NumFmt: 14}, "C4": {NumFmt: 16}, "C6": {CustomNumFmt: new(`[$-409]mm/dd;@`)}} {
		id, err := book.NewStyle(&style)
		errs = append(errs, err, book.SetCellInt("Tasks", cell, int64(serial)), book.SetCellStyle("Tasks", cell, cell, id), book.SetCellStr("Tasks", "B"+cell[1:], "Café "+cell))
	}
	days, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`0 "days"`)})
	errs = append(errs, err, book.SetCellInt("Tasks", "D3", 3), book.SetCellStyle("Tasks", "D3", "D3", days), book.MergeCell("Tasks", "D3", "D4"))
	file, err := book.WriteToBuffer()
	if err := errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// repack changes one part of a workbook.
func repack(t testing.TB, file, part string, change func(string) string) string {
	t.Helper()
	from, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var packed strings.Builder
	to := zip.NewWriter(&packed)
	for _, f := range from.File {
		content, _ := fs.ReadFile(from, f.Name)
		if f.Name == part {
			content = []byte(change(string(content)))
		}
		w, _ := to.CreateHeader(&zip.FileHeader{Name: f.Name})
		_, _ = w.Write(content)
	}
	if err := to.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

const tasksPart = "xl/worksheets/sheet2.xml"

func TestWorkbookIsReadWithItsTrueDates(t *testing.T) {
	for _, date1904 := range []bool{false, true} {
		p := read(t, workbook(t, date1904))
		mustPrint(t, "cards", fullCards(p), "row 3 | Café C3 | Backlog | 2026-02-01\nrow 4 | Café C4 | Backlog | 2026-02-01\nrow 6 | Café C6 | Backlog | 2026-02-01")
		mustPrint(t, "kept", p.Tasks[0].SourceFields, "[{Share 3 days}]")
		mustWarnOnly(t, p, `The sheet "Sheet1" is left out, and "Tasks" is read`, `The sheet "Old" is left out`, "The workbook has cells that are merged")
	}
}

func TestWorkbookThatIsCutOffIsRefused(t *testing.T) {
	file := workbook(t, false)
	mustRefuseFile(t, file[:len(file)-100], transfer.Options{}, "cut off")
	file = repack(t, file, tasksPart, func(sheet string) string {
		start, _, _ := strings.Cut(sheet, `<row r="6"`)
		return start
	})
	mustRefuseFile(t, file, transfer.Options{}, "cut off")
}

func TestWorkbookThatRepeatsATextPastTheLimitIsRefused(t *testing.T) {
	file := repack(t, workbook(t, false), "xl/sharedStrings.xml", func(texts string) string {
		return strings.Replace(texts, "Spring walk", strings.Repeat("x", 1<<20), 1)
	})
	file = repack(t, file, tasksPart, func(sheet string) string {
		return strings.Replace(sheet, "</sheetData>", strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, board.MaxImportSize>>20+1)+"</sheetData>", 1)
	})
	mustRefuseFile(t, file, transfer.Options{}, "MiB")
}

func TestWorkbookFormulasWithoutAResultAreNamed(t *testing.T) {
	file := repack(t, workbook(t, false), tasksPart, func(sheet string) string {
		return strings.Replace(sheet, "</sheetData>", `<row r="7"><c r="B7" t="str"><f>B6</f></c></row><row r="8"><c r="B8"><f>B6</f><v/></c></row>`+
			`<row r="9"><c r="B9" t="str"><f>"Dig"</f><v>Dig</v></c><c r="C9" t="str"><f>""</f><v></v></c><c r="D9"><f>1+1</f><v>2</v></c></row></sheetData>`, 1)
	})
	p := read(t, file)
	mustPrint(t, "titles", titles(p), "Café C3|Café C4|Café C6|Dig")
	mustWarnOnly(t, p, "The sheet", "The sheet", "The workbook has cells", `The sheet "Tasks" has formulas without a stored result, which are read as empty: B7, B8.`)

	book := excelize.NewFile()
	defer book.Close()
	var only strings.Builder
	if err := errors.Join(book.SetCellStr("Sheet1", "A1", "Title"), book.SetCellFormula("Sheet1", "A2", `"Dig"`), book.Write(&only)); err != nil {
		t.Fatal(err)
	}
	mustRefuseFile(t, only.String(), transfer.Options{}, "formulas without a stored result")
}
