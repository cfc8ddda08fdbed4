package transfer_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/transfer"
)

func TestWrongFileIsRefusedWithItsCause(t *testing.T) {
	const bead = `{"id": "a-1", "title": "A", "issue_type": "task"}` + "\n"
	for _, c := range []struct {
		text   string
		format transfer.Format
		says   string
	}{
		{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "", ".xls"},
		{"%PDF-1.7", "", "PDF"},
		{"SQLite format 3\x00\x10", "", "docket restore"},
		{"\x1f\x8b\x08", transfer.Beads, "gzip"},
		{"\n<!DOCTYPE html><title>Log in</title>", "", "web page"},
		{"---\nid: task-1\n---\n", "", "single Backlog.md task"},
		{`{"id": "c", "name": "A", "idList": "l", "actions": []}`, "", "single Trello card"},
		{`{"id": "c", "name": "A", "idList": "l"}`, transfer.Trello, "single Trello card"},
		{`{"issues": [], "total": 0}`, "", `its fields are "issues, total"`},
		{`[{"id": 1, "title": "A", "status": "closed"}]`, "", "not an export of"},
		{"```json\n" + bead + "```", "", "code fence"},
		{`[1, 2]`, "", "something other than a task"},
		{"[]\n", "", "--state all"},
		{`[{"title": "A", "url": "https://github.com/a/b/pull/1"}]`, "", "only pull requests"},
		{`{"_type": "memory", "key": "k"}`, "", "no Beads issues"},
		{bead + "<<<<<<< HEAD\n" + bead, "", "Line 2 starts a merge conflict"},
		{bead + bead + `{"id": "a-3" "title": "C"}` + "\n" + bead, "", "damaged on line 3"},
		{"[{\"title\": \"A\"},\n{\"title\": \"B\"},\n]", "", "damaged on line 3"},
		{"{\"cards\": [], \"lists\": []}\nmore", "", "damaged on line 2"},
		{`{"format": "docket", "version": 1, "projects": [{"key`, "", "cut off"},
		{"{\"cards\": [],\n\"lists\": 3}", "", `Line 2: "Lists"`},
		{"\xef\xbb\xbf[{\"title\": \"caf\xe9\"}]", "", "--encoding"},
		{bead, transfer.Trello, "not the export of a Trello board"},
		{`{"cards": [], "lists": []}`, transfer.GitHub, "not a GitHub issue"},
		{`[{"title": "A"}]`, transfer.Beads, "not a Beads issue"},
	} {
		t.Run(c.says, func(t *testing.T) {
			_, err := tryRead(c.text, transfer.Options{Format: c.format})
			mustRefuse(t, err, board.Invalid, c.says)
		})
	}
}

func TestJSONThatIsCutOffAnywhereIsRefused(t *testing.T) {
	for _, name := range []string{"trello/board.json", "github/gh.json", "beads/issues.jsonl"} {
		text := strings.TrimSpace(fixture(t, name))
		for end := range text {
			// JSON Lines that end with a line are whole.
			if end == 0 || strings.HasSuffix(name, "l") && (text[end] == '\n' || text[end-1] == '\n') {
				continue
			}
			if _, err := tryRead(text[:end], transfer.Options{}); err == nil || !strings.Contains(err.Error(), "cut off") {
				t.Fatalf("%s, cut at %d: got %v", name, end, err)
			}
		}
	}
}
