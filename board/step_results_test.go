package board_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/transfer"
)

func (w *world) resultsFile(task string) [][]string {
	w.t.Helper()
	var file strings.Builder
	ok(w.t, transfer.WriteResults(ctx, &file, w.Board.Board, w.ana, task))
	text, marked := strings.CutPrefix(file.String(), "\uFEFF")
	equal(w.t, marked, true)
	return try(csv.NewReader(strings.NewReader(text)).ReadAll()).must(w.t)
}

func (w *world) batchOf(n int, schema string) string {
	return w.create(board.NewTask{Title: "Claims", ResultSchema: schema, Subtasks: slices.Repeat([]board.NewSubtask{{Title: "Claim"}}, n)})
}

func (w *world) endWithResult(key string, status board.Status, result string) {
	w.t.Helper()
	try(w.FinishTask(ctx, w.bot, board.Finish{ClaimID: w.claim(w.bot, key), Status: status, Summary: "확인함", Result: result})).must(w.t)
}

func TestTheResultsFileHasAColumnForEachPropertyAndRunsNoFormula(t *testing.T) {
	w := newWorld(t)
	batch := w.batchOf(6, `{"properties": {"verdict": {}, "score": {}, "unused": {}}}`)
	first := `{"=cmd": "=1+1", "score": -0.10, "status": "007", "verdict": "참", "ids": [1, 2]}`
	w.endWithResult("WEB-2", board.Completed, first)
	w.endWithResult("WEB-3", board.Completed, `{"score": 12345678901234567890, "verdict": "-5"}`)
	w.endWithResult("WEB-4", board.Failed, "-2+3")
	w.claim(w.bot, "WEB-5")
	w.update(w.ana, board.TaskChange{Task: "WEB-6", Title: "@SUM(A1)", Assignee: "Ben"})

	rows := w.resultsFile(batch)
	ended := w.Clock.Now().UTC().Format("2006-01-02 15:04:05")
	same(t, pluck(rows, func(row []string) string { return strings.Join(row, "|") }),
		"Key|Title|Status|Summary|Who|verdict|score|unused|'=cmd|Result: status|ids|Result|Ended (UTC)",
		"WEB-2|Claim|completed|확인함|bot|참|-0.10||'=1+1|'007|[1,2]|"+first+"|"+ended,
		`WEB-3|Claim|completed|확인함|bot|'-5|12345678901234567890|||||{"score": 12345678901234567890, "verdict": "-5"}|`+ended,
		"WEB-4|Claim|failed|확인함|bot|||||||'-2+3|"+ended,
		"WEB-5|Claim|working||bot||||||||",
		"WEB-6|'@SUM(A1)|working||Ben||||||||",
		"WEB-7|Claim|working||||||||||")
}

func TestTheResultsFileLosesNothingOfAWideOrLongResult(t *testing.T) {
	w := newWorld(t)
	batch := w.batchOf(2, "")
	var properties []string
	for i := range 150 {
		properties = append(properties, fmt.Sprintf(`"p%d": %d`, i, i))
	}
	wide, long := "{"+strings.Join(properties, ", ")+"}", strings.Repeat("가", 40_000)
	w.endWithResult("WEB-2", board.Completed, wide)
	w.endWithResult("WEB-3", board.Completed, long)
	rows := w.resultsFile(batch)
	same(t, rows[0][104:], "p99", "Result", "Result (continued)", "Ended (UTC)")
	same(t, rows[1][104:107], "99", wide, "")
	equal(t, rows[2][105]+rows[2][106], long)
}

func TestFiveThousandResultsAreExportedInOrderAndPagedWithTroubleFirst(t *testing.T) {
	w := newWorld(t)
	const steps = 5000
	w.many(steps+1, func(i int) board.PortableTask {
		if i == 1 {
			return board.PortableTask{Title: "Claims"}
		}
		return board.PortableTask{Title: fmt.Sprint("Claim ", i), Parent: "1"}
	})
	w.endWithResult("WEB-2", board.Completed, `{"early": 1}`)
	w.endWithResult("WEB-300", board.Failed, "")
	w.endWithResult("WEB-5001", board.Failed, `{"late": 2}`)

	rows := w.resultsFile("WEB-1")
	equal(t, len(rows), steps+1)
	for i, row := range rows[1:] {
		equal(t, row[0], fmt.Sprint("WEB-", i+2))
	}
	same(t, []string{rows[0][6], rows[steps][6]}, "late", "2")

	pages := func(status board.Status, limit, most int) (keys []string) {
		p := board.Paging{Limit: limit}
		for range most {
			page := try(w.StepResults(ctx, w.ben, "WEB-1", status, p)).must(t)
			keys = append(keys, pluck(page.Items, func(s board.StepResult) string { return s.Key })...)
			if p.Cursor = page.Next; p.Cursor == "" {
				break
			}
		}
		return keys
	}
	same(t, pages("", 1, 4), "WEB-300", "WEB-5001", "WEB-2", "WEB-3")
	same(t, pages(board.Failed, 1, 4), "WEB-300", "WEB-5001")
	same(t, pages(board.Cancelled, 1, 4))
	try(w.StepResults(ctx, w.ben, "WEB-1", "broken", board.Paging{})).refused(t, board.Invalid)
}
