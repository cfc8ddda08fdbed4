package transfer_test

import "testing"

// sheetCase is a file, its cards, and parts of its warnings.
type sheetCase struct {
	file, cards string
	warnings    []string
}

func checkSheets(t *testing.T, cases []sheetCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.file, func(t *testing.T) {
			p := read(t, c.file)
			mustPrint(t, "cards", fullCards(p), c.cards)
			mustWarnOnly(t, p, c.warnings...)
		})
	}
}

func TestSpreadsheetAmountsAreNoTicks(t *testing.T) {
	const open, done = "row 2 | Dig | Backlog\nrow 3 | Sow | Backlog", "row 2 | Dig | Done\nrow 3 | Sow | Backlog"
	checkSheets(t, []sheetCase{
		{"Task,% Complete\nDig,1%\nSow,100%\n", "row 2 | Dig | Backlog\nrow 3 | Sow | Done", nil},
		{"Task,Done %\nDig,1\nSow,0\n", open, []string{`The column "Done %" holds percentages`}},
		{"Task,Completed (hours)\nDig,1\nSow,0\n", open, []string{`The column "Completed (hours)" holds amounts`}},
		{"Task,Complete\nDig,100%\nSow,1%\n", done, nil},
		{"Task,Done\nDig,1\nSow,3\n", open, []string{`The column "Done" holds something that is not plainly a yes or a no, and is kept as a field: row 2, row 3.`}},
		{"Task,Done\nDig,1\nSow,0\n", done, nil},
		{"Task,Done (1/0)\nDig,1\nSow,-\n", done, nil},
		{"Task,Done (Y/N)\nDig,Y\nSow,N\n", done, nil},
		{"Task,Completed (hours),Done\nDig,0,x\nSow,1,\n", done, nil},
		{"Task,Status,Done\nDig,Doing,x\nSow,Backlog,\n", done, []string{`A tick in the column "Done" completes tasks whose status is open: row 2.`}},
		{"Task,Status,Done\nDig,Done,no\nSow,Backlog,no\n", done, []string{`A status completes tasks that have a no in the column "Done": row 2.`}},
	})
}

func TestSpreadsheetColumnsAreCheckedAgainstTheirContents(t *testing.T) {
	checkSheets(t, []sheetCase{
		{"Name,Action Item\nAnn,Dig the bed\n", "row 2 | Dig the bed | Backlog", []string{`Titles are read from the column "Action Item", and not from "Name"`}},
		{"Name,Action\nDig the bed,Review it\n", "row 2 | Dig the bed | Backlog", []string{`Titles are read from the column "Name", and not from "Action"`}},
		{"Name,Description\nAnn,Dig the bed\n", "row 2 | Ann | Backlog", []string{`Titles are read from the column "Name", and not from "Description"`}},
		{"Name,Description\nDig the bed,Deep\n", "row 2 | Dig the bed | Backlog", nil},
		{"Title,Feature\n1984,Books\n", "row 2 | 1984 | Backlog", nil},
		{"Item,Description,Depends on\n1,Dig,\n2,Sow,1\n", "1 | Dig | Backlog\n2 | Sow | Backlog | after 1", nil},
		{"Story,Description\nUS-1,Dig\n", "US-1 | Dig | Backlog", nil},
		{"Item,Thing\n1,Dig\n", "1 | Dig | Backlog", nil},
		{"Task,Assigned\nDig,2026-01-01\n", "row 2 | Dig | Backlog", []string{`The column "Assigned" holds dates`}},
		{"Task,Assigned,Owner\nDig,yes,Ann\n", "row 2 | Dig | Backlog | Ann", nil},
		{"Task,Stage\nDig,Done\nSow,Idea\n", "row 2 | Dig | Done\nrow 3 | Sow | Idea", nil},
		{"Task,Progress\nDig,Not started\n", "row 2 | Dig | Not started", nil},
		{"Task,Stage,Progress\nDig,Main hall,50%\n", "row 2 | Dig | Backlog", nil},
		{"Task,Stage,Status\nDig,Testing,Done\n", "row 2 | Dig | Done", nil},
	})
}

func TestColumnsThatPeopleAddToJirasAreRead(t *testing.T) {
	const cards = "A-1 | Dig | Backlog | Ann | 2026-03-14\nA-2 | Sow | Backlog | after A-1"
	const made = "Issue key,Summary,Owner,Deadline,Depends on\nA-1,Dig,Ann,2026-03-14,\nA-2,Sow,,,A-1\n"
	checkSheets(t, []sheetCase{
		{made, cards, nil},
		{"Issue key,Issue id,Summary,Owner,Deadline,Depends on\nA-1,7,Dig,Ann,2026-03-14,\nA-2,8,Sow,,,A-1\n", cards, nil},
	})
	mustPrint(t, "source", read(t, made).Source, "Spreadsheet")
}

func TestSpreadsheetsAsPeopleMakeThemAreRead(t *testing.T) {
	checkSheets(t, []sheetCase{
		{"Task,Status\nDig,TRUE\nSow,FALSE\n", "row 2 | Dig | Done\nrow 3 | Sow | Backlog", nil},
		{"Item,Status\nChairs,✅\nTables,❌\n", "row 2 | Chairs | Done\nrow 3 | Tables | Backlog", nil},
		{"Action,Who,By when\nDig,TBD,2026-03-14\n", "row 2 | Dig | Backlog | 2026-03-14", nil},
		{"Task,Description\nTesting,All of it\nReview,Twice\n", "row 2 | Testing | Backlog\nrow 3 | Review | Backlog", nil},
		{"Subject,Assignment\nMaths,Revise\n", "row 2 | Revise | Backlog", []string{`Titles are read from the column "Assignment", and not from "Subject"`}},
	})
}
