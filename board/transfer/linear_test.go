package transfer_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/transfer"
)

func TestLinearExportIsRead(t *testing.T) {
	p := read(t, fixture(t, "linear/current.csv"))
	mustPrint(t, "project", p.Source+" "+p.Name, "Linear Garden")
	mustPrint(t, "cards", fullCards(p), `GAR-1 | 'Tis the season | Shelved | low | ended 2026-03-06 00:00:00
GAR-2 | Order seeds | Delivered | urgent | under OPS-1 | ended 2026-03-05 08:30:00
GAR-3 | +1 bed for beans | Digging | normal | ines@example.com | 2026-04-01 | Beds+Spring | under GAR-1 | after GAR-2 | after OPS-5`)
	mustPrint(t, "columns", p.Columns, "[{Digging  active 0} {Delivered completed  0} {Shelved cancelled  0}]")
	mustPrint(t, "archived", eachTask(p, func(t board.PortableTask) bool { return t.Archived }), "[false true false]")
	mustPrint(t, "description", p.Tasks[2].Description, "> Quoted\n\nand plain")
	mustPrint(t, "creator", p.Tasks[2].CreatedBy.Email, "ola@example.com")
	mustPrint(t, "kept", p.Tasks[2].SourceFields[1:4], "[{ID GAR-3} {Team Garden} {Estimate 3}]")
	mustWarnOnly(t, p, "Linear's export has no comments")
}

func TestLinearExportWithShortRowsAndJavaScriptDatesIsRead(t *testing.T) {
	p := read(t, strings.TrimSpace(fixture(t, "linear/short-rows.csv")))
	mustPrint(t, "cards", fullCards(p), "GAR-1 | Fix the gate | Done | 2024-05-24 | ended 2024-05-23 16:06:19\nGAR-2 | Oil the hinge | Todo")
	mustPrint(t, "created", p.Tasks[0].CreatedAt, "2024-05-14 06:53:33 +0000 UTC")
	mustWarnOnly(t, p, "row 2: Rows with 29 cells under a header of 30", "Linear's export")
}

func TestLinearIssueIsKnownAfterAMoveToAnotherTeam(t *testing.T) {
	file := fixture(t, "linear/current.csv")
	mustPrint(t, "known", knownAgain(t, file, strings.ReplaceAll(file, "GAR-", "NEW-")), "3")
}

func TestTableOfAnotherFormatThanTheNamedOneIsRefused(t *testing.T) {
	mustRefuseFile(t, "Task,Status\na,Done\n", transfer.Options{Format: transfer.Linear}, "not that of a Linear export")
}
