package transfer_test

import (
	"testing"

	"docket/board/transfer"
)

func TestSpreadsheetHeaderIsNeitherATaskNorABanner(t *testing.T) {
	const plan, card = "Task,Owner,Start,End\nDig,Ann,May,June\n", "row 3 | Dig | Backlog | Ann"
	above := []string{"row 1: Left out, since it is above the header"}
	checkSheets(t, []sheetCase{
		{"Task,Type,Progress\nFix login,Bug,Doing\nAdd search,Feature,To do\nShip,Task,Done\n", "row 2 | Fix login | Doing\nrow 3 | Add search | To do\nrow 4 | Ship | Done", nil},
		{"Task,Sort,Where\nFix login,UI,Here\nAdd search,Feature,To do\n", "row 2 | Fix login | Backlog\nrow 3 | Add search | Backlog", nil},
		{"Name:,Q1 plan,Status:,On track\n" + plan, card, above},
		{"Name,Q1 plan,Status,On track\n" + plan, card, above},
		{"Name:,,Status:,\n" + plan, card, above},
		{"Product backlog,Spring\nTask,Soil,Bed\nDig,Clay,North\n", "row 3 | Dig | Backlog", above},
		{"Task:,Owner:\nDig,Ann\n", "row 2 | Dig | Backlog | Ann", nil},
		{"To do,Done\nDig,x\n", "row 2 | Dig | Done", nil},
		{"Week,Task\nFirst,Dig\n", "row 2 | Dig | Backlog", nil},
		{"Fix login,Task,Ann\nWrite docs,Sales,Bob\n", "row 2 | Sales | Backlog", []string{"row 1: Taken for the header"}},
		{"Task,Owner,Size\nDig,,\nTitle,Cost,Date\n", "row 2 | Dig | Backlog\nrow 3 | Title | Backlog | Cost", []string{"row 3: It looks like another header"}},
	})
}

func TestSpreadsheetWhoseFirstRowOnlyResemblesAHeaderKeepsItAsATask(t *testing.T) {
	for file, want := range map[string]string{
		"Fix login,Task,Ann\nWrite docs,Bug,Bob\n":        "Fix login|Write docs",
		"Fix login,Feature,To do\nWrite docs,Bug,Doing\n": "Fix login|Write docs",
		"Fix login,Bug,Doing\nAdd search,Feature,To do\n": "Fix login|Add search",
		"To do,Fix login\nDone,Write docs\n":              "Fix login|Write docs",
		"1,Task,Dig,Done\n2,Bug,Sow,Done\n":               "Dig|Sow",
		"Task,Dig\nTask,Sow\n":                            "Dig|Sow",
		"web; 7; open; Dig, deep\nweb; 8; closed; Sow\n":  "Dig, deep|Sow",
	} {
		p, sheet := readSheet(t, file, transfer.Options{})
		mustPrint(t, file, titles(p), want)
		mustDoubt(t, sheet, "seems to have no header")
	}
}

func TestSpreadsheetThatIsNoListOfTasksIsRefused(t *testing.T) {
	mustRefuseFile(t, "Name:,Q1 plan,Status:,On track\nDig,Ann,May,June\n", transfer.Options{}, "--header")
	mustRefuseFile(t, "To do,Doing,Done\nDig,Sow,Rake\n", transfer.Options{}, "a column for each status")
}

func TestSpreadsheetHeaderCanBePointedOut(t *testing.T) {
	const pair, late = "Dig,Ola\nSow,Ines\n", "Kevät,Piha\nHomma,Tekijä\nKaiva,Ola\n"
	_, sheet := readSheet(t, pair, transfer.Options{})
	mustDoubt(t, sheet, "Row 1 is taken for the header")
	for want, c := range map[string]struct {
		file string
		o    transfer.Options
	}{
		"row 1 | Dig | Backlog | Ola\nrow 2 | Sow | Backlog | Ines": {pair, transfer.Options{Header: "none", Fields: []string{"assignee=B"}}},
		"row 3 | Kaiva | Backlog":                                   {late, transfer.Options{Header: "2"}},
		"row 3 | Kaiva | Backlog | Ola":                             {late, transfer.Options{Fields: []string{"title=homma", "assignee=Tekijä"}}},
		"1 | Dig | Done":                                            {"Tasks\nID,Thing,Status\n1,Dig,Done\n", transfer.Options{}},
	} {
		p, _ := readSheet(t, c.file, c.o)
		mustPrint(t, c.file, fullCards(p), want)
	}
	mustRefuseFile(t, pair, transfer.Options{Header: "9"}, "Row 9 is empty")
	mustRefuseFile(t, pair, transfer.Options{Header: "top"}, "--header takes")
}
