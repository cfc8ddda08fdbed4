package transfer_test

import (
	"testing"

	"docket/board/transfer"
)

func TestSpreadsheetHeaderIsFoundBelowOtherFilledRows(t *testing.T) {
	const sprints = ",,,10,11\n,Tasks for May,Current owner,wk a,wk b\n1,Dig,Ann\n2,Sow,Bob\n,Tasks for June,Current owner,wk a,wk b\n1,Rake,Ann\n"
	p, sheet := readSheet(t, sprints, transfer.Options{})
	mustPrint(t, "a header for each month", fullCards(p), "row 3 | Dig | Backlog | Ann\nrow 4 | Sow | Backlog | Bob\nrow 6 | Rake | Backlog | Ann")
	mustDoubt(t, sheet, "Row 2 is taken for the header")

	_, sheet = readSheet(t, "Kevät,Ryhmä B,\nAlue,Homma,Tunnit\nPiha,Dig the bed,2\nPiha,Sow the beans,3\n", transfer.Options{})
	mustPrint(t, "the header below a banner of two cells", sheet.HeaderRow, "2")
}

func TestSpreadsheetSaysWhenRowsHaveTextButNoTitle(t *testing.T) {
	_, sheet := readSheet(t, "Theme,Task\nThe bed,\n,Dig\nThe shed,\n,Paint\n", transfer.Options{})
	mustDoubt(t, sheet, `no title in the column "Task", but text in another: row 2, row 4`)
}

func TestSpreadsheetOutlineNumbersNestTasksIfChosen(t *testing.T) {
	const file = "WBS,Task,Depends on\n1,Bed,\n1.1,Dig,\n1.1.1,Find a spade,\n1.2,Sow,1.1\n2,Shed,\n"
	_, sheet := readSheet(t, file, transfer.Options{})
	mustDoubt(t, sheet, `"WBS" has outline numbers`)
	p, _ := readSheet(t, file, transfer.Options{Fields: []string{"indent=WBS"}})
	mustPrint(t, "cards", fullCards(p), "1 | Bed | Backlog\n1.1 | Dig | Backlog | under 1\n1.1.1 | Find a spade | Backlog | under 1.1\n"+
		"1.2 | Sow | Backlog | under 1 | after 1.1\n2 | Shed | Backlog")
}

func TestSpreadsheetCellsAsOtherProgramsWriteThemAreRead(t *testing.T) {
	for file, cards := range map[string]string{
		"Task,Date,End date\nDig,2026-03-01,2026-03-14\n":                   "row 2 | Dig | Backlog | 2026-03-14",
		"Task,End date\nDig,46095\n":                                        "row 2 | Dig | Backlog | 2026-03-14",
		"Task,Indent\nDig,1.0\nOil,2.0\n":                                   "row 2 | Dig | Backlog\nrow 3 | Oil | Backlog | under row 2",
		"Type,Title,Size\ntask,Dig,1\nnote,Deep,\nTotal,,1\n":               "row 2 | Dig | Backlog",
		"Tunnus,Task,labels.name\nB2B-1,Dig,soil\nB2B-2,Sow,\n":             "B2B-1 | Dig | Backlog | soil\nB2B-2 | Sow | Backlog",
		"ID,Task,Predecessors\n1,Dig,\n2,Sow,1FS+2 days\n":                  "1 | Dig | Backlog\n2 | Sow | Backlog | after 1",
		"Name,Parent item\nBed,\nDig,Bed (https://example.com/Bed-1?v=2)\n": "row 2 | Bed | Backlog\nrow 3 | Dig | Backlog | under row 2",
	} {
		mustPrint(t, file, fullCards(read(t, file)), cards)
	}
}

func TestSpreadsheetNamesTheLikeliestPeopleFirst(t *testing.T) {
	_, sheet := readSheet(t, "件名,分類,作業者\n土を掘る,花壇,A_山田 太郎\n種をまく,菜園,B_佐藤 花子\n", transfer.Options{})
	mustDoubt(t, sheet, `"作業者", "分類" may hold people`)
}
