package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/boardtest"
	"docket/board/transfer"
)

func (w *world) importsFile(text string, how board.Import) board.ImportReport {
	w.t.Helper()
	return w.imports(try(transfer.Read(strings.NewReader(text), int64(len(text)), transfer.Options{})).must(w.t), how)
}

func TestWhatWasFreeAtTheSourceIsFree(t *testing.T) {
	w := newWorld(t)
	for key, file := range map[string]string{
		"BEADS": `{"id": "a-1", "title": "Twice", "issue_type": "task", "status": "closed", "close_reason": "duplicate"}
			{"id": "a-2", "title": "Next", "issue_type": "task", "dependencies": [{"depends_on_id": "a-1", "type": "blocks"}]}`,
		"GH": `{"number": 1, "title": "Never", "state": "CLOSED", "stateReason": "NOT_PLANNED"}
			{"number": 2, "title": "Next", "state": "OPEN", "blockedBy": {"nodes": [{"number": 1, "title": "Never"}]}}`,
		"SHEET": "ID,Title,Status,Blocked by\n1,Never,Won't do,\n2,Next,To do,1\n",
	} {
		contains(t, fmt.Sprint(w.importsFile(file, board.Import{Project: key}).Warnings), "was closed and holds nothing back")
		w.is(key+"-1", board.Cancelled, "Cancelled")
		equal(t, w.get(key+"-2").Blocked, false)
		contains(t, fmt.Sprint(w.get(key+"-2").SourceFields), "Blocker")
	}
}

func TestOnlyABlockerThatWasOpenAtTheSourceHoldsBack(t *testing.T) {
	w := newWorld(t)
	blockers := func() []board.PortableTask {
		return []board.PortableTask{
			{ID: "A-archived", Archived: true}, {ID: "A-epic", Column: "Shipped"}, {ID: "A-step", Parent: "A-epic"}, {ID: "A-done", Column: "Shipped"},
		}
	}
	next := func(id string) board.PortableTask {
		return board.PortableTask{ID: id, BlockedBy: after("A-archived", "A-epic", "A-done")}
	}
	equal(t, w.imports(foreign(append(blockers(), next("with them"))...), board.Import{}).Blockers, 1)
	equal(t, w.imports(foreign(append(blockers(), next("later"))...), board.Import{}).Blockers, 1)
	w.imports(foreign(board.PortableTask{ID: "alone", BlockedBy: after("A-archived")}, board.PortableTask{ID: "held", BlockedBy: after("A-step")}), board.Import{})
	same(t, pluck([]string{"WEB-5", "WEB-6", "WEB-7", "WEB-8"}, func(key string) bool { return w.get(key).Blocked }), false, false, false, true)

	// In Docket a cancelled blocker does hold back, so its own export keeps the link.
	w.cancel("WEB-3")
	try(importExport(w.Board.Board, exported(t, w.Board.Board, "WEB"), board.Import{Project: "COPY"})).must(t)
	equal(t, w.get("COPY-8").Blocked, true)
}

func TestAColumnKeepsItsStageAndLimitWhenAnotherIsSentToIt(t *testing.T) {
	w := newWorld(t)
	for key, sent := range map[string]map[string]string{
		"WEB": {"To do": "Doing"}, "NEW": {"To do": "doing"}, "PAGE": {"To do": "Doing", "Doing": "Doing", "In progress": "In progress"},
	} {
		p := foreign(board.PortableTask{ID: "a"}, board.PortableTask{ID: "b", Column: "Doing"})
		p.Columns[0].Limit, p.Columns[1].Limit = 9, 3
		p.Columns = slices.Insert(p.Columns, 1, board.PortableColumn{Name: "In progress", Stage: board.ActiveStage, Limit: 5})
		w.imports(p, board.Import{Project: key, Columns: sent})
		w.is(key+"-1", board.Working, "Doing")
		same(t, w.columnNames(key), "Backlog", "Ready", "In progress", "Doing")
		columns := try(w.ProjectSettings(ctx, w.ana, key)).must(t).Columns
		equal(t, fmt.Sprint(columns[3].Stage, " ", columns[3].Limit), "active 3")
		equal(t, columns[2].Limit, map[bool]int{true: 5}[key != "WEB"]) // an existing column is left as it is
	}
	w.imports(foreign(board.PortableTask{ID: "a"}), board.Import{Project: "ENDED", Columns: map[string]string{"To do": "Shipped"}})
	w.is("ENDED-1", board.Completed, "Done")
}

func TestADeletedTaskStaysDeletedWhenImportedAgain(t *testing.T) {
	w := newWorld(t)
	file := func(more ...board.PortableTask) board.PortableProject {
		return foreign(append([]board.PortableTask{{ID: "A-xyzzy"}, {ID: "A-part", Parent: "A-xyzzy"}, {ID: "kept"}}, more...)...)
	}
	w.imports(file(), board.Import{})
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-1"))
	w.unchanged(func() {
		report := w.imports(file(), board.Import{})
		same(t, []int{report.Tasks, report.AlreadyThere, report.Deleted}, 0, 1, 2)
		contains(t, fmt.Sprint(report.Warnings), "deleted from WEB stay deleted: 2 (row 1; row 2)")
	})
	if !boardtest.OnPostgres() {
		equal(t, inFiles(t, w.Path, "xyzzy"), false)
	}

	export := exported(t, w.Board.Board, "WEB")
	equal(t, strings.Contains(export, "xyzzy"), false)
	try(importExport(w.Board.Board, export, board.Import{Project: "MOVED"})).must(t)
	equal(t, w.imports(file(), board.Import{Project: "MOVED"}).Deleted, 2)
	equal(t, w.imports(file(), board.Import{Project: "OTHER"}).Tasks, 3)
	edited := strings.Replace(export, `"deleted":["`, `"deleted":["x`, 1)
	try(importExport(w.Board.Board, edited, board.Import{Project: "EDITED"})).refused(t, board.Invalid, "list of deleted tasks")

	report := w.imports(file(board.PortableTask{ID: "new", Parent: "A-xyzzy", BlockedBy: after("A-part")}), board.Import{})
	contains(t, fmt.Sprint(report.Warnings), `Parent "A-xyzzy" was deleted from WEB`, `Blocker "A-part" was deleted from WEB`)
	equal(t, w.imports(file(), board.Import{RestoreDeleted: true}).Tasks, 2)
	equal(t, w.imports(file(), board.Import{}).AlreadyThere, 3)
	ok(t, w.DeleteTask(ctx, w.ana, "WEB-5"))
	equal(t, w.imports(file(), board.Import{}).Deleted, 2)

	try(w.file().ExecContext(ctx, `INSERT INTO deleted_origins SELECT id, 'text' FROM projects WHERE key = 'WEB'`)).must(t)
	contains(t, fmt.Sprint(try(w.Check(ctx)).must(t)), "WEB: Its record of deleted tasks")
}

func TestAProjectsOwnExportsDoNotBringBackADeletedTask(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	w.add()
	var table strings.Builder
	ok(t, transfer.WriteCSV(ctx, &table, w.Board.Board, w.ana, "WEB"))
	export := exported(t, w.Board.Board, "WEB")
	ok(t, w.DeleteTask(ctx, w.ana, key))
	for _, file := range []string{export, table.String()} {
		report := w.importsFile(file, board.Import{})
		same(t, []int{report.Tasks, report.AlreadyThere, report.Deleted}, 0, 1, 1)
	}
}

func TestARowIsRecognisedWhenMoreOfItsColumnsAreRead(t *testing.T) {
	w := newWorld(t)
	imports := func(rows string, fields ...string) int {
		text := "Task,Bitiş\n" + rows
		return w.imports(try(transfer.Read(strings.NewReader(text), int64(len(text)), transfer.Options{Fields: fields})).must(t), board.Import{}).Tasks
	}
	const rent = "Pay the rent,2026-03-01\nPay the rent,2026-04-01\n"
	equal(t, imports(rent, "none=Bitiş"), 2)
	equal(t, imports(rent), 0)
	equal(t, imports(rent+"Pay the rent,2026-05-01\n"), 1)

	// Where the dates were read from the start, another date is another task.
	equal(t, imports("Dig,2026-03-01\nSow,\n"), 2)
	equal(t, imports("Dig,2026-04-01\nSow,2026-04-01\nSow,\n"), 2)
}
