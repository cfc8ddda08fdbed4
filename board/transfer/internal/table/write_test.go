package table_test

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/transfer/internal/table"
)

var (
	monday = time.Date(2026, 3, 2, 9, 30, 15, 0, time.UTC)
	ines   = board.PortableWho{Name: "Inès Duarte", Email: "ines@example.com"}
)

func write(t rapid.TB, projects ...board.PortableProject) string {
	t.Helper()
	var w table.Writer
	defer w.Close()
	for _, p := range projects {
		_ = w.Begin(p)
		for _, task := range p.Tasks {
			_ = w.Task(task)
		}
	}
	var file strings.Builder
	if err := w.Finish(&file); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// readBack also checks that Excel would neither run nor spill any cell.
func readBack(t rapid.TB, file string) board.PortableProject {
	t.Helper()
	text := []byte(strings.TrimPrefix(file, "\uFEFF"))
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for _, cell := range row {
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 || len(utf16.Encode([]rune(cell)))+strings.Count(cell, "\n") > 32_767 {
				t.Fatalf("Excel would not show %.40q as it is", cell)
			}
		}
	}
	p, err := table.Read(text, table.Options{})
	if err != nil || len(p.Warnings) > 0 {
		t.Fatalf("reading back: %v %q", err, p.Warnings)
	}
	return p
}

func working(id string, number int64, title string) board.PortableTask {
	return board.PortableTask{ID: id, Number: number, Title: title, Column: "Backlog", Priority: board.Normal, PortableWork: board.PortableWork{Status: board.Working}}
}

func TestCSVIsWrittenForExcel(t *testing.T) {
	first, second := working("x", 1, "=1+1"), working("y", 7, "Café")
	first.BlockedBy, first.Parent, first.CreatedAt, first.Due = []board.PortableBlocker{{Task: "y"}}, "y", monday, "2026-04-01"
	first.Outcomes = []board.PortableOutcome{{Status: board.Failed, Summary: "before it was reopened"}}
	second.Status, second.Assignee = board.Completed, ines
	second.Outcomes = []board.PortableOutcome{{Summary: "first try"}, {Summary: "Open", Result: "a\nb", At: monday}}
	got := write(t, board.PortableProject{Key: "A", Name: "Ay", Tasks: []board.PortableTask{first}}, board.PortableProject{Key: "B", Name: "Bee", Tasks: []board.PortableTask{second}})
	header := "\uFEFFKey,Title,Status,Column,Priority,Assignee,Due,Labels,Parent,Blocked by,Description,Checklist,Outcome,Result,Archived," +
		"Created by,Created (UTC),Updated (UTC),Ended (UTC),Project,Card position\r\n"
	want := header + "A-1,'=1+1,working,Backlog,normal,,2026-04-01,,B-7,B-7,,,,,,,2026-03-02 09:30:15,,,Ay,0\r\n" +
		"B-7,Café,completed,,normal,Inès Duarte <ines@example.com>,,,,,,,Open,\"a\r\nb\",,,,,2026-03-02 09:30:15,Bee,0\r\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := write(t); got != header {
		t.Errorf("without tasks: %q", got)
	}
}

func TestCSVImportsBackWithEveryField(t *testing.T) {
	open, ended := working("x", 1, "Total"), working("y", 2, "Title")
	open.Column, open.Place, open.Priority, open.Due = "Done", 5, board.Urgent, "2026-01-02"
	open.Assignee, open.CreatedBy = board.PortableWho{Name: ines.Name, Email: ines.Email, Assistant: "Scout"}, ines
	open.CreatedAt, open.UpdatedAt = monday, monday.Add(time.Hour)
	open.Description = strings.Repeat("😀=\n", 30_000)
	open.Labels, open.Checklist = []string{"a, b", `"c"`}, []board.ChecklistItem{{Text: "[x] one"}, {Text: "- two", Done: true}}
	open.Comments = []board.PortableComment{{By: ines, At: monday, Body: "a;b"}, {At: monday, Body: strings.Repeat("long ", 9000)}}
	open.SourceFields = []board.SourceField{{Name: "Sprint", Value: "1"}, {Name: "Sprint", Value: "2"}, {Name: "Status", Value: "-old"}}
	open.Parent, open.BlockedBy = "y", []board.PortableBlocker{{Task: "y"}}
	ended.Status, ended.Archived = board.Failed, true
	ended.Outcomes = []board.PortableOutcome{{At: monday, Summary: "No flour", Result: "- none\n"}}
	p := readBack(t, write(t, board.PortableProject{Key: "BAK", Name: "Bakery", Tasks: []board.PortableTask{open, ended}}))

	kept := func(key string) []board.SourceField {
		return []board.SourceField{{Name: "Key", Value: key}, {Name: "Project", Value: "Bakery"}}
	}
	open.ID, open.Parent, open.BlockedBy[0].Task, open.SourceFields = "BAK-1", "BAK-2", "BAK-2", append(kept("BAK-1"), open.SourceFields...)
	ended.ID, ended.Column, ended.Ending, ended.SourceFields = "BAK-2", "failed", ended.Outcomes[0], kept("BAK-2")
	for i, want := range []board.PortableTask{open, ended} {
		got := p.Tasks[i]
		want.Where, want.Origins, want.Number, want.PortableWork = got.Where, got.Origins, 0, board.PortableWork{}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got\n%.60v\nwant\n%.60v", got, want)
		}
	}
	want := []board.PortableColumn{{Name: "Done", Stage: board.ActiveStage}, {Name: "failed", Ends: board.Failed}}
	if p.Name != "Bakery" || !reflect.DeepEqual(p.Columns, want) {
		t.Errorf("project %q has the columns %v", p.Name, p.Columns)
	}
}

func TestAnyTextImportsBackUnchanged(t *testing.T) {
	const signs = "=+-@'\",;|`<>[] \u00a0e\u0301＝x1"
	oneLine := rapid.Map(rapid.StringOf(rapid.RuneFrom([]rune(signs))), strings.TrimSpace).Filter(func(s string) bool { return s != "" })
	lines := rapid.StringOf(rapid.RuneFrom([]rune(signs + "\n\t"))).Filter(func(s string) bool { return s == "" || strings.TrimSpace(s) != "" })
	rapid.Check(t, func(t *rapid.T) {
		want := working("x", 1, oneLine.Draw(t, "title"))
		want.Description, want.Labels = lines.Draw(t, "description"), rapid.SliceOfN(oneLine, 1, 3).Draw(t, "labels")
		want.Checklist = []board.ChecklistItem{{Text: oneLine.Draw(t, "item")}}
		got := readBack(t, write(t, board.PortableProject{Key: "A", Tasks: []board.PortableTask{want}})).Tasks[0]
		if got.Title != want.Title || got.Description != want.Description || !reflect.DeepEqual(got.Labels, want.Labels) || !reflect.DeepEqual(got.Checklist, want.Checklist) {
			t.Fatalf("came back as %q, %q, %q, %v", got.Title, got.Description, got.Labels, got.Checklist)
		}
	})
}
