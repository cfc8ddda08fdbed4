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

func TestSpreadsheetWhoseFirstRowOnlyResemblesAHeaderIsRefused(t *testing.T) {
	for file, cause := range map[string]string{
		"Fix login,Task,Ann\nWrite docs,Bug,Bob\n":           "no header row",
		"Fix login,Feature,To do\nWrite docs,Bug,Doing\n":    "no header row",
		"Fix login,Bug,Doing\nAdd search,Feature,To do\n":    "no header row",
		"To do,Fix login\nDone,Write docs\n":                 "no header row",
		"Name:,Q1 plan,Status:,On track\nDig,Ann,May,June\n": "no header row",
		"To do,Doing,Done\nDig,Sow,Rake\n":                   "a column for each status",
	} {
		mustRefuseFile(t, file, transfer.Options{}, cause)
	}
}
