package transfer_test

import (
	"encoding/csv"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"docket/board"
	"docket/board/transfer"
)

const cleanCards = `1 | Book the café | Done | high | Inès Duarte | 2026-03-14 | venue+food
2 | Print maps, large | In progress | low | ola@example.com | 2026-03-02 | after 1
3 | Mark the route | To do | 2026-04-02 | outdoors | after 1 | after 2`

func TestSpreadsheetGivesTheSameTasksHoweverItWasSaved(t *testing.T) {
	clean := fixture(t, "spreadsheet/clean.csv")
	p := read(t, clean)
	mustPrint(t, "columns", p.Columns, "[{To do  backlog 0} {In progress  active 0} {Done completed  0}]")
	mustPrint(t, "kept", p.Tasks[0].SourceFields, "[{ID 1} {Points 1.5}]")
	mustWarnOnly(t, p)

	rows, _ := csv.NewReader(strings.NewReader(clean)).ReadAll()
	separated := func(separator rune) string {
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = separator
		_ = w.WriteAll(rows)
		return file.String()
	}
	header, body, _ := strings.Cut(clean, "\n")
	for name, file := range map[string]string{
		"clean":            clean,
		"semicolons":       separated(';'),
		"tabs":             separated('\t'),
		"separator named":  "sep=;\n" + separated(';'),
		"CRLF and a mark":  "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"capitals":         strings.ToUpper(header) + "\n" + body,
		"a title above":    "Tasks,,\nName:,Spring walk; north\n\n" + clean,
		"empty rows":       strings.ReplaceAll(clean, "\n", "\n,,,\n\n  \n"),
		"totals":           clean + "Total,,,,,,,,2004.5",
		"a fence":          "```csv\n" + clean + "```",
		"spaces":           strings.ReplaceAll(clean, `,"`, `, "`),
		"separate accents": norm.NFD.String(clean),
		"day first":        strings.NewReplacer("2026-03-14", "14.3.26", "2026-03-02", "2.3.26", "2026-04-02", "2.4.26").Replace(clean),
		"month first":      strings.NewReplacer("2026-03-14", "3/14/2026", "2026-03-02", "3/2/2026", "2026-04-02", "4/2/2026").Replace(clean),
	} {
		mustPrint(t, name, fullCards(read(t, file)), cleanCards)
		mustPrint(t, name+", known again", knownAgain(t, clean, file), "3")
	}
}

func TestSpreadsheetTitlesComeFromTheLikeliestColumn(t *testing.T) {
	for file, want := range map[string]string{
		"Name,Task\nOla,Dig\n":                      "Dig",
		"#,User Story,Tasks\n1,Dig,\n":              "Dig",
		"ID,Description,Theme\n1,Dig,Soil\n":        "Dig",
		"Name (Epic),Hours\nDig,2\n":                "Dig",
		"Title\nDig, then rake\nSow\n":              "Dig, then rake|Sow",
		"Type,Title\nTask,Status\nTask,Dig\n":       "Status|Dig",
		"Title,Notes\nDig,\n,\"Sow\nin rows\"\n":    "Dig|Sow",
		"Title,Status\nDig,Done\nTotal,To do\n":     "Dig|Total",
		"Title,Size\n5\" nails,1\n\"Big\" bed,2\n":  `5" nails|"Big" bed`,
		"Title\tSize\n\"Big\" bed\t1\nSow\t\"2\"\n": `"Big" bed|Sow`,
	} {
		mustPrint(t, file, titles(read(t, file)), want)
	}
}

func TestSpreadsheetThatCannotBeReadIsRefusedWithTheCause(t *testing.T) {
	for file, cause := range map[string]string{
		",Product Backlog,,\n,,log in,\n,,,title\n,,,comments\n": "no header row",
		"Title,Status\n":        "no tasks below it",
		",,\n,,\n":              "only empty cells",
		"Title,Status\n,Done\n": "No row has a title",
		"Title,Status\n\n\"Dig,Done\nSow,Done\nRake,\"Done\"\n": "Row 3 has a quote",
		"Title,Status,Size\nDig,Done,1\nSow,Do":                 "cut off: row 3",
		"Title" + strings.Repeat(",", 20_000) + "\nDig\n":       "16,384 columns",
		"Title,Size\nDig" + strings.Repeat(",", 3_000_000):      "16,384 columns",
	} {
		mustRefuseFile(t, file, transfer.Options{}, cause)
	}
}

func TestSpreadsheetWarnsOfWhatItDoesNotCarryOver(t *testing.T) {
	p := read(t, "Spring\n\nID,Title,Due,Priority\n1,Dig,soon,Someday\n1,Sow,-,3\n2,,2026-01-01,\n3,Rake,,Low,twice\n")
	mustWarnOnly(t, p, `row 1: Left out, since it is above the header: "Spring"`, "row 7: It has 5 cells and the header 4", `row 4: The priority "Someday"`,
		`row 4: Due "soon" is not a date`, `row 5: The id "1" is also that of row 4`, "row 5: A priority that is a number", "row 6: Left out, since it has no title")
	mustPrint(t, "kept", eachTask(p, func(t board.PortableTask) []board.SourceField { return t.SourceFields }),
		"[[{Priority Someday} {ID 1} {Due soon}] [{Priority 3} {ID 1} {Due -}] [{ID 3} {Column E twice}]]")
}

func TestSpreadsheetLinksNameIdsOrTitles(t *testing.T) {
	p := read(t, "ID,Title,Parent,Depends on,Successors\n1.0,\"Dig, deep\",,None,3\n2,Sow,\"dig, deep\",#1 3,\n3,Rake,1,Sow; the rain,\n")
	mustPrint(t, "cards", fullCards(p), "1.0 | Dig, deep | Backlog\n2 | Sow | Backlog | under 1.0 | after 1.0 | after 3\n3 | Rake | Backlog | under 1.0 | after 2 | after the rain")
	mustWarnOnly(t, p, `Blockers are read from the column "Depends on". The column "Successors" is kept`)
	mustPrint(t, "one end only", fullCards(read(t, "Title,Blocks\nDig,Sow\nSow,\n")), "row 2 | Dig | Backlog\nrow 3 | Sow | Backlog | after row 2")
}

func TestSpreadsheetRowEndsByAStatusAMarkOrADate(t *testing.T) {
	for file, want := range map[string][]string{
		"Title,Done\na,✓\nb,FALSE\nc,x\nd,half\n":                           {"Done", "Backlog", "Done", "Backlog"},
		"Name,Section/Column,Completed At\na,Doing,2026-03-01\nb,Doing,\n":  {"Done", "Doing"},
		"Title,Status,Completed\na,Not done,2026-03-01\nb,DONE,\nc,done,\n": {"Not done", "DONE", "DONE"},
	} {
		if got := eachTask(read(t, file), func(t board.PortableTask) string { return t.Column }); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}

func TestSpreadsheetRowIsKnownAgainButNotTakenForAnotherSheets(t *testing.T) {
	mustPrint(t, "same id", knownAgain(t, "ID,Title\n1,Dig\n", "ID,Title\n1,Bake\n"), "0")
	mustPrint(t, "same title", knownAgain(t, "Title,Description\nTest,soil\n", "Title,Description\nTest,oven\n"), "0")
	mustPrint(t, "rows added", knownAgain(t, "Title,Status\nDig,\n", "Title,Status\nSow,\nDig,Done\nDig,\n"), "1")
}

func TestSpreadsheetRowWithoutAnIdIsToldApartByItsDates(t *testing.T) {
	const header = "Task,Owner,Due,Status,Created\n"
	for row, want := range map[string]string{
		"Regression test,Bob,2026-02-20,To do,2026-01-13": "0",
		"Regression test,Ann,2026-01-20,Done,2026-02-13":  "0",
		"Regression test,Bob,20 Jan 2026,To do,13/1/2026": "1",
	} {
		mustPrint(t, row, knownAgain(t, header+"Regression test,Ann,2026-01-20,Done,2026-01-13\n", header+row), want)
	}
	mustPrint(t, "no year", knownAgain(t, "Task,Due\nTest,20 Jan\n", "Task,Due\nTest,20 Feb\n"), "0")
	mustPrint(t, "with an id", knownAgain(t, "ID,Task,Due\n1,Test,2026-01-20\n", "ID,Task,Due\n1,Test,2026-02-20\n"), "1")
}
