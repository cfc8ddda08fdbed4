package transfer_test

import (
	"archive/zip"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"docket/board"
	"docket/board/transfer"
)

// mustBeSound holds what the importer relies on, whatever the file.
func mustBeSound(t *testing.T, p board.PortableProject, err error) {
	t.Helper()
	if err != nil {
		if _, ok := errors.AsType[*board.Error](err); !ok {
			t.Fatalf("%v is not a refusal", err)
		}
		return
	}
	columns, ids, origins := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range p.Columns {
		if columns[c.Name] || (c.Ends == "") != (c.Stage == board.BacklogStage || c.Stage == board.ActiveStage) {
			t.Fatalf("the column %+v is repeated or has the wrong stage", c)
		}
		columns[c.Name] = true
	}
	for _, task := range p.Tasks {
		if strings.TrimSpace(task.Title) == "" || task.Where == "" || !columns[task.Column] || len(task.Origins) == 0 || task.ID != "" && ids[task.ID] {
			t.Fatalf("%+v lacks a title, a place in the file, a column, an origin or an id of its own", task)
		}
		ids[task.ID] = true
		for _, origin := range task.Origins {
			if origins[origin] {
				t.Fatalf("%+v has another task's origin", task)
			}
			origins[origin] = true
		}
	}
}

// mustBeSoundTable adds what only the readers of tables promise.
func mustBeSoundTable(t *testing.T, p board.PortableProject, err error) {
	t.Helper()
	if mustBeSound(t, p, err); err == nil && len(p.Tasks) == 0 {
		t.Fatal("there is neither a task nor a refusal")
	}
	for _, task := range p.Tasks {
		_, badDue := time.Parse(time.DateOnly, task.Due)
		if task.ID == "" || task.Due != "" && badDue != nil || !utf8.ValidString(task.Title+task.Description) {
			t.Errorf("%+v lacks an id, or has a bad due date or text", task)
		}
	}
}

func fuzz(f *testing.F, format transfer.Format, holds func(*testing.T, board.PortableProject, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		p, err := tryRead(file, transfer.Options{Format: format})
		holds(t, p, err)
	})
}

func FuzzTrello(f *testing.F) {
	fuzz(f, transfer.Trello, mustBeSound, fixture(f, "trello/board.json"))
}

func FuzzGitHub(f *testing.F) {
	fuzz(f, transfer.GitHub, mustBeSound, fixture(f, "github/gh.json"), fixture(f, "github/rest.json"))
}

func FuzzBeads(f *testing.F) {
	fuzz(f, transfer.Beads, mustBeSound, fixture(f, "beads/issues.jsonl"))
}

func FuzzBacklogMD(f *testing.F) {
	const dir = "backlogmd/backlog/"
	f.Add(fixture(f, dir+"config.yml"), fixture(f, dir+"tasks/tea-10.md"), fixture(f, dir+"tasks/tea-2.md"))
	f.Fuzz(func(t *testing.T, config, a, b string) {
		p, err := transfer.ReadFolder(backlogFolder(map[string]string{"config.yml": config, "tasks/a.md": a, "archive/tasks/b.md": b}), transfer.Options{})
		mustBeSound(t, p, err)
	})
}

func FuzzJira(f *testing.F) {
	fuzz(f, transfer.Jira, mustBeSoundTable, fixture(f, "jira/english.csv"), fixture(f, "jira/french.csv"),
		"Summary,Description\na,\"||*a*||[b|http://c]||\n{quote}{{d}} !e.png! {code:go}f{code}\n#* (x) {color:red}\\\\ \"\n")
}

func FuzzLinear(f *testing.F) {
	fuzz(f, transfer.Linear, mustBeSoundTable, fixture(f, "linear/current.csv"), fixture(f, "linear/short-rows.csv"))
}

func FuzzSpreadsheet(f *testing.F) {
	fuzz(f, transfer.Spreadsheet, mustBeSoundTable, fixture(f, "spreadsheet/clean.csv"), unknownNames,
		"TYPE,CONTENT,INDENT,DATE,% done\nsection,Done\ntask,a,1,26-Mar-99,100\nnote,b\nPHASE 1:\ntask,[\"c\"],2\n", "1;Dig;Done\n2;Sow;To do\n",
		"Plan\nTask;Due;Done;Result;Result (continued);ID\n\"a\" b;13.1.26 7:05 pm;x;'=;c;row 4\nd;;;;;\n")
}

// Changing a zip's bytes only breaks its checksums, so this changes a part and packs it again.
func FuzzWorkbook(f *testing.F) {
	file := workbook(f, false)
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	if err != nil {
		f.Fatal(err)
	}
	parts := []string{tasksPart, "xl/styles.xml", "xl/sharedStrings.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"}
	for i, part := range parts {
		content, err := fs.ReadFile(archive, part)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), string(content))
	}
	f.Fuzz(func(t *testing.T, part uint8, content string) {
		p, err := tryRead(repack(t, file, parts[int(part)%len(parts)], func(string) string { return content }), transfer.Options{})
		mustBeSoundTable(t, p, err)
	})
}
