package transfer_test

import (
	"strings"
	"testing"

	"docket/board/transfer"
)

func TestSpreadsheetDoneCellIsReadByTheOthersInItsColumn(t *testing.T) {
	for _, c := range []struct{ header, dig, sow, field, doubt string }{
		{"Progress", "100", "1", "", `A 100 in the column "Progress"`},
		{"% complete", "1", "0.5", "", `A 1 in the column "% complete"`},
		{"Completion", "1", "0", "", `A 1 in the column "Completion"`},
		{"Done", "○", "×", "", "a circle is taken to mean done"},
		{"완료", "O", "X", "", "a circle is taken to mean done"},
		{"Done", "✓", "○", "", ""},
		{"Status", "100%", "20%", "", ""},
		{"Hotovo", "TRUE", "FALSE", "", ""},
		{"TAMAMLANDI", "EVET", "HAYIR", "", ""},
		{"Osuus", "100", "1", "done=Osuus", ""},
		{"Osuus", "1", "0.25", "done=Osuus", ""},
	} {
		file := "Task," + c.header + "\nDig," + c.dig + "\nSow," + c.sow + "\n"
		p, sheet := readSheet(t, file, transfer.Options{Fields: strings.Fields(c.field)})
		mustPrint(t, file, cardLines(p), "[Dig | Done Sow | Backlog]")
		if c.doubt == "" {
			mustPrint(t, file, sheet.Doubts, "[]")
		} else {
			mustDoubt(t, sheet, c.doubt)
		}
	}
	mustPrint(t, "hours", cardLines(read(t, "Task,Completed (hours)\nDig,100\nSow,4\n")), "[Dig | Backlog Sow | Backlog]")
}

func TestSpreadsheetTicksSayWhetherAndDatesWhen(t *testing.T) {
	const file = "name,completed,completed_at,status\nDig,true,2026-03-14,To do\nSow,true,,To do\nRake,false,,To do\n"
	for _, fields := range [][]string{nil, {"done=completed"}} {
		p, sheet := readSheet(t, file, transfer.Options{Fields: fields})
		mustPrint(t, "roles", rolesOf(sheet), "[title done ended status]")
		mustPrint(t, "cards", fullCards(p), "row 2 | Dig | Done | ended 2026-03-14 00:00:00\nrow 3 | Sow | Done\nrow 4 | Rake | To do")
	}
}

func TestSpreadsheetSaysWhereOpenTasksMayBeFinished(t *testing.T) {
	for file, doubt := range map[string]string{
		"Task,Status,Completed at\nDig,To do,2026-03-14\nSow,To do,\n": `a date in the column "Completed at" stay open, since their status says so: row 2`,
		"Task,Status,Progress\nDig,,100%\nSow,Doing,50%\n":             `"Progress" may hold whether a task is finished`,
		"Task,Status,Old status\nDig,,Tehty\nSow,Doing,\n":             `"Old status" may hold whether a task is finished`,
	} {
		_, sheet := readSheet(t, file, transfer.Options{})
		mustDoubt(t, sheet, doubt)
	}
	_, sheet := readSheet(t, "Task,Status,Progress\nDig,Done,100%\nSow,Doing,50%\n", transfer.Options{})
	mustPrint(t, "doubts when they agree", sheet.Doubts, "[]")
}
