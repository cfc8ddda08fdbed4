package transfer_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/transfer"
)

func readSheet(t *testing.T, file string, o transfer.Options) (p board.PortableProject, sheet transfer.Sheet) {
	t.Helper()
	o.OnSheet = func(s transfer.Sheet) { sheet = s }
	p, err := tryRead(file, o)
	if err != nil {
		t.Fatalf("%.80q: %v", file, err)
	}
	return p, sheet
}

func mustDoubt(t *testing.T, sheet transfer.Sheet, part string) {
	t.Helper()
	if !slices.ContainsFunc(sheet.Doubts, func(doubt string) bool { return strings.Contains(doubt, part) }) {
		t.Errorf("no doubt says %q: %q", part, sheet.Doubts)
	}
}

func rolesOf(sheet transfer.Sheet) (all []transfer.Role) {
	for _, f := range sheet.Fields {
		all = append(all, f.Role)
	}
	return all
}

// unknownNames has no name, and no part of one, that is known.
const unknownNames = "Tunnus,Homma,Vaihe,Tekijä,Odottaa\nK-1,Dig the bed,Done,Ola Berg,\nK-2,Sow the beans,To do,Ines Duarte,K-1\n"

func TestSpreadsheetRolesAreReadFromCells(t *testing.T) {
	for _, c := range []struct{ file, roles, cards string }{
		{"분류,업무,완료 유무\n정원,땅 파기,완료\n정원,씨 뿌리기,예정\n", "[none title status]", "row 2 | 땅 파기 | 완료\nrow 3 | 씨 뿌리기 | 예정"},
		{
			"업무명,세부 설명,담당,선행 업무,상태\n땅 파기,깊게 판다,민수,,대기\n씨 뿌리기,줄 맞춰서,지아,땅 파기,대기\n", "[title description assignee blocked-by status]",
			"row 2 | 땅 파기 | 대기 | 민수\nrow 3 | 씨 뿌리기 | 대기 | 지아 | after row 2",
		},
		{unknownNames, "[id title status none none]", "K-1 | Dig the bed | Done\nK-2 | Sow the beans | To do"},
		{"Task,Dépendances,Jalon\nDig,,J1\nSow,J1,J2\n", "[title blocked-by id]", "J1 | Dig | Backlog\nJ2 | Sow | Backlog | after J1"},
		{"Jalon,Task\nJ1,Dig\nJ2,Sow\nJ3,Rake\nTotal,\n", "[id title]", "J1 | Dig | Backlog\nJ2 | Sow | Backlog\nJ3 | Rake | Backlog"},
		{"Görev,Description,Bitiş\nDig,With a spade,2026-03-14\n", "[title description due]", "row 2 | Dig | Backlog | 2026-03-14"},
		{"Task,IsDone,Assigned by\nDig,TRUE,Ola\nSow,FALSE,Ola\n", "[title done none]", "row 2 | Dig | Done\nrow 3 | Sow | Backlog"},
		{"Task,Completion date\nDig,2026-03-14\nSow,2026-03-15\n", "[title none]", "row 2 | Dig | Backlog\nrow 3 | Sow | Backlog"},
		{"Task,Billable\nDig,yes\nSow,no\n", "[title none]", "row 2 | Dig | Backlog\nrow 3 | Sow | Backlog"},
	} {
		_, body, _ := strings.Cut(c.file, "\n")
		header := strings.TrimSuffix(c.file, body)
		for _, file := range []string{c.file, strings.ReplaceAll(c.file, ",", ";"), strings.ReplaceAll(c.file, ",", "\t"), header + body + "\n,,\n"} {
			p, sheet := readSheet(t, file, transfer.Options{})
			mustPrint(t, file, rolesOf(sheet), c.roles)
			mustPrint(t, file, fullCards(p), c.cards)
		}
		_, sheet := readSheet(t, "Spring\n\n"+c.file, transfer.Options{})
		mustPrint(t, "under a title: "+c.file, rolesOf(sheet), c.roles)
	}
}

func TestSpreadsheetSaysWhatItPassedOver(t *testing.T) {
	for file, doubt := range map[string]string{
		unknownNames:                                 `"Tekijä" may hold people`,
		unknownNames + "K-3,Rake,Done,,K-2\n":        `"Odottaa" may hold links`,
		"Task,Jälkeen\nDig,\nSow,Dig\n":              `"Jälkeen" may hold links`,
		"Task,Prerequisites\nDig,A dry day\n":        `"Prerequisites" may hold links`,
		"Task,المسؤول\nDig,أحمد علي\nSow,سارة\n":     `"المسؤول" may hold people`,
		"Task,Assignee,Tekijä\nDig,,Ola Berg\n":      `"Tekijä" may hold people`,
		"Task,Size\nDig,1\n":                         "No column gave a status",
		"Task,Tehty\nDig,TRUE\nSow,FALSE\n":          `"Tehty" may hold whether a task is finished`,
		"Task,Status\nDig,Tehty\nSow,To do\n":        `not known, so their tasks are open: "Tehty"`,
		"Task,Päivä\nDig,2026-03-14\n":               `"Päivä" may hold dates`,
		"Task,End date\nDig,01/02/2026\n":            "--dates month-first. Until then it is only kept as text",
		"Task,Closed on\nDig,2026-03-14\nSow,\n":     `A date in the column "Closed on" is taken to mean that the task is done`,
		"Homma,Koko\nDig the bed,1\nSow the bed,2\n": `they are read from "Homma"`,
	} {
		_, sheet := readSheet(t, file, transfer.Options{})
		mustDoubt(t, sheet, doubt)
	}
	_, sheet := readSheet(t, fixture(t, "spreadsheet/clean.csv"), transfer.Options{})
	mustPrint(t, "doubts of a plain sheet", sheet.Doubts, "[]")
	_, sheet = readSheet(t, "Task,Status\nDig,Tehty\nSow,To do\n", transfer.Options{Columns: map[string]string{"tehty": "Done"}})
	mustPrint(t, "doubts once the status is sent somewhere", sheet.Doubts, "[]")
	mustPrint(t, "its counts", sheet.Counts, "1 open, 1 done, 0 assigned, 0 linked")
}

func TestSpreadsheetRolesCanBeChosen(t *testing.T) {
	p, sheet := readSheet(t, unknownNames, transfer.Options{Header: "1", Fields: []string{"title=Homma", "assignee=TEKIJÄ", "blocked_by=E"}})
	mustPrint(t, "cards", fullCards(p), "K-1 | Dig the bed | Done | Ola Berg\nK-2 | Sow the beans | To do | Ines Duarte | after K-1")
	mustPrint(t, "doubts", sheet.Doubts, "[]")
	mustPrint(t, "a field", sheet.Fields[3], "{D Tekijä assignee choice [Ola Berg Ines Duarte]}")
	mustPrint(t, "counts", sheet.Counts, "1 open, 1 done, 2 assigned, 1 linked")
	sheet.Recount([]board.ColumnMatch{{From: "To do", Tasks: 1, Status: board.Cancelled}})
	mustPrint(t, "counts after a match", sheet.Counts, "0 open, 1 done, 1 cancelled, 2 assigned, 1 linked")

	const file = "Title,Notes,Status\nDig,Deep,Done\n"
	for choice, want := range map[string]string{"title=Notes": "[none title status]", "status=": "[title description none]", "none=Notes": "[title none status]"} {
		_, sheet = readSheet(t, file, transfer.Options{Fields: []string{choice}})
		mustPrint(t, choice, rolesOf(sheet), want)
	}
	p, _ = readSheet(t, "Summary,Issue key,Issue id,Otro (Blocks)\na,A-1,7,\nb,A-2,8,A-1\n", transfer.Options{Fields: []string{"blocked-by=Otro (Blocks)"}})
	mustPrint(t, "Jira", fullCards(p), "A-1 | a | Backlog\nA-2 | b | Backlog | after A-1")
	for choices, says := range map[string]string{
		"title": "ROLE=HEADER", "colour=Notes": "one of the roles [title id", "title=Nope": `no column "Nope"`, "title=Z": `no column "Z"`,
		"title=A,title=B": "Only one column", "title=A,status=A": "cannot be both", "title=": "No column has titles",
	} {
		mustRefuseFile(t, file, transfer.Options{Fields: strings.Split(choices, ",")}, says)
	}
	mustRefuseFile(t, fixture(t, "trello/board.json"), transfer.Options{Fields: []string{"title=A"}}, "not a table")
}

func TestSpreadsheetWithNotesAndIndentsIsRead(t *testing.T) {
	p := read(t, "TYPE,CONTENT,DESCRIPTION,INDENT,AUTHOR,DATE,DEADLINE\nmeta,view_style=list,,,,,\nsection,Garden,,,,,\ntask,Dig,Deep,1,Ola,2026-03-14,\n"+
		"note,Mind the roots,,,Ines,,\n,,,,,,\ntask,Find a spade,,2,Ola,,\ntask,Oil it,,3,Ola,,\ntask,Find boots,,2,Ola,,\ntask,Sow,,1,Ola,,\n")
	mustPrint(t, "cards", fullCards(p), "row 4 | Dig | Backlog | 2026-03-14\nrow 7 | Find a spade | Backlog | under row 4\n"+
		"row 8 | Oil it | Backlog | under row 7\nrow 9 | Find boots | Backlog | under row 4\nrow 10 | Sow | Backlog")
	mustPrint(t, "description", p.Tasks[0].Description, "Deep")
	mustPrint(t, "comments", commentLines(p.Tasks[0]), "[0001-01-01 00:00 Ines: Mind the roots]")
	mustWarnOnly(t, p, "row 2: Left out, since it is no task", `row 3: "Garden" is read as a heading`)
}

func TestSpreadsheetLinkToARepeatedTitleLeadsToTheNearestAbove(t *testing.T) {
	checkSheets(t, []sheetCase{{
		"ID,Name,Parent task\n1,Weekly shop,\n2,Buy rye,Weekly shop\n3,Weekly shop,\n4,Buy oats,Weekly shop\n",
		"1 | Weekly shop | Backlog\n2 | Buy rye | Backlog | under 1\n3 | Weekly shop | Backlog\n4 | Buy oats | Backlog | under 3", nil,
	}})
}

func TestSpreadsheetCellsMayBeJSONLists(t *testing.T) {
	p := read(t, "Identifier\tName\tState Name\tParent\tAssignees\tLabels\tComments\tBlocked by\n"+
		"G-1\tDig the bed\tIn Progress\t\t[\"Ola Berg\", \"Ines Duarte\"]\t[\"soil\", \"spring\"]\t[]\t[]\n"+
		"G-2\tSow the beans\tCancelled\tG-1\t[]\t[]\t[\"Too cold\"]\t[\"G-1\"]\n")
	mustPrint(t, "cards", fullCards(p), "G-1 | Dig the bed | In Progress | Ola Berg | soil+spring\nG-2 | Sow the beans | Cancelled | under G-1 | after G-1")
	mustPrint(t, "comments", eachTask(p, func(t board.PortableTask) int { return len(t.Comments) }), "[0 1]")
	mustWarnOnly(t, p, `The column "Assignees" lists several people`)
	p = read(t, "Title\tOwner\na\tBerg, Ola\nb\tOla Berg, Ines Duarte\nc\tola;ines\n")
	mustPrint(t, "people", eachTask(p, func(t board.PortableTask) string { return t.Assignee.Name + "." }), "[Berg, Ola. Ola Berg. ola.]")
}

func TestSpreadsheetHeadingsAreNotSilentlyTasks(t *testing.T) {
	const header, dig, sow = "Task,Owner,Size\n", "Dig,Ann,1\n", "Sow,Bob,2\n"
	heading := []string{"is read as a heading"}
	checkSheets(t, []sheetCase{
		{header + "PHASE 1: DESIGN,,\n" + dig, "row 3 | Dig | Backlog | Ann", heading},
		{header + "Phase 2 - Build\n" + dig, "row 3 | Dig | Backlog | Ann", heading},
		{header + dig + "Finished,,\n" + sow, "row 2 | Dig | Backlog | Ann\nrow 4 | Sow | Finished | Bob", heading},
		{header + dig + "Rake,,\n" + sow, "row 2 | Dig | Backlog | Ann\nrow 3 | Rake | Backlog\nrow 4 | Sow | Backlog | Bob", []string{"they may be headings: row 3"}},
		{"Title\nFIX DNS\nSow\n", "row 2 | FIX DNS | Backlog\nrow 3 | Sow | Backlog", nil},
	})
	mustPrint(t, "kept", keptLines(read(t, header+"PHASE 1: DESIGN,,\n"+dig).Tasks[0]), "[Section: PHASE 1: DESIGN Size: 1]")
}

func TestTableDateWithTwoDigitsAtEachEndIsAskedAbout(t *testing.T) {
	const file = "Title,Due\na,26-Mar-14\n"
	mustRefuseFile(t, file, transfer.Options{}, `"26-Mar-14" (row 2). Say which comes first with --dates day-first or --dates year-first`)
	for _, c := range []struct {
		file  string
		order transfer.DateOrder
		want  string
	}{
		{file, transfer.DayFirst, "2014-03-26"},
		{file, transfer.YearFirst, "2026-03-14"},
		{"Title,Due\na,26/03/14\n", transfer.YearFirst, "2026-03-14"},
		{"Title,Due\na,14-Mar-26\nb,28-Mar-26\n", "", "2026-03-14"},
		{"Title,Due\na,26-Mar-14\nb,26-Mar-99\n", "", "2014-03-26"},
	} {
		p, _ := readSheet(t, c.file, transfer.Options{Dates: c.order})
		mustPrint(t, c.file, p.Tasks[0].Due, c.want)
	}
}

func TestTableTimesAreReadInTheGivenZone(t *testing.T) {
	for _, c := range []struct{ zone, text, created, due string }{
		{"America/Los_Angeles", "2026-03-07 23:30", "2026-03-08 07:30", "2026-03-07"},
		{"America/Los_Angeles", "2026-03-08 23:30", "2026-03-09 06:30", "2026-03-08"},
		{"America/Los_Angeles", "2026-03-15T06:59:00Z", "2026-03-15 06:59", "2026-03-14"},
		{"America/Los_Angeles", "2026-03-15T00:00:00Z", "2026-03-15 00:00", "2026-03-15"},
		{"Asia/Seoul", "2026-03-14", "2026-03-13 15:00", "2026-03-14"},
		{"Asia/Seoul", "14 Mar 2026 15:01 GMT", "2026-03-14 15:01", "2026-03-15"},
		{"America/Santiago", "2026-09-06", "2026-09-06 04:00", "2026-09-06"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		file := "Title,Created,Due,Updated (UTC)\na," + c.text + "," + c.text + ",2026-10-01 12:00\n"
		p, _ := readSheet(t, file, transfer.Options{Zone: zone})
		task := p.Tasks[0]
		mustEqual(t, c.zone+" "+c.text, []string{utcMinute(task.CreatedAt), task.Due, utcMinute(task.UpdatedAt)}, []string{c.created, c.due, "2026-10-01 12:00"})
		mustEqual(t, "origins", task.Origins, read(t, file).Tasks[0].Origins)
	}
}
