package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"docket/board"
)

func TestGitHubIssuesFromGh(t *testing.T) {
	p := read(t, fixture(t, "github/gh.json"))
	mustEqual(t, "names", p.Source+", "+p.Name, "GitHub, shop")
	mustEqual(t, "columns", columnLines(p), []string{"Open: backlog", "Not planned: cancelled", "Closed: completed"})
	mustEqual(t, "cards", cardLines(p), []string{"Uploads | Closed", "Use FTP | Not planned", "Résumé upload fails | Open"})
	mustEqual(t, "ending", utcMinute(p.Tasks[0].Ending.At), "2025-01-09 09:00")
	issue := p.Tasks[2]
	mustEqual(t, "fields", []string{issue.Description, issue.CreatedBy.Name, issue.Assignee.Name, issue.Parent}, []string{"Steps:\n- [ ] open it", "ada", "bo", p.Tasks[0].ID})
	mustEqual(t, "labels", issue.Labels, []string{"bug"})
	mustEqual(t, "blockers", issue.BlockedBy, []board.PortableBlocker{{Task: p.Tasks[1].ID}, {Task: "acme/api#1"}})
	mustEqual(t, "comments", commentLines(issue), []string{"2025-01-04 09:00 bo: First", "2025-01-05 09:00 : Second"})
	mustEqual(t, "kept", keptLines(issue), []string{
		"ID: acme/shop#3", "Link: https://github.com/acme/shop/issues/3", "Also assigned: ada", "Milestone: 1.0", "Milestone due: 2025-02-01",
		"Project: Roadmap: Next", "Reactions: thumbs up × 2", "isPinned: yes",
	})
	mustWarnOnly(t, p)
}

func TestGitHubIssuesFromREST(t *testing.T) {
	p := read(t, fixture(t, "github/rest.json"))
	mustEqual(t, "cards", cardLines(p), []string{"Résumé upload fails | Duplicate"})
	issue := p.Tasks[0]
	mustEqual(t, "fields", []string{issue.CreatedBy.Name, issue.Assignee.Name, issue.Ending.By.Name, utcMinute(issue.Ending.At), issue.Parent},
		[]string{"ada", "bo", "bo", "2025-01-06 09:00", "acme/shop#1"})
	mustEqual(t, "kept", keptLines(issue)[2:], []string{"Comments not imported: 2", "Reactions: heart × 1"})
	mustWarnOnly(t, p, "Pull requests are left out: 1", "does not hold: 2", "does not name: 1")
	mustEqual(t, "the same as from gh", shareOrigin(issue, read(t, fixture(t, "github/gh.json")).Tasks[2]), true)
}

func TestGitHubIssuesHoweverTheyWereSaved(t *testing.T) {
	const a, b = `{"title": "Añadir", "labels": ["ui"]}`, `{"title": "B", "closed": true}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("[" + a + ",\r\n" + b + "]\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for how, text := range map[string]string{
		"UTF-16": wide, "lines": a + "\n" + b, "pages": "[" + a + "][" + b + "]", "a list of pages": "[[" + a + "], [], [" + b + "]]",
	} {
		p := read(t, text)
		mustEqual(t, how, cardLines(p), []string{"Añadir | Open", "B | Closed"})
		mustWarnOnly(t, p, "taken as open: 1", "description is not in the file: 2")
	}
}

func TestGitHubOriginsTellRepositoriesApart(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`"title": "A", "url": "https://github.com/a/x/issues/1"`, `"title": "A", "url": "https://github.com/a/y/issues/1"`, false},
		{`"id": "I_1", "url": "https://github.com/a/x/issues/1"`, `"id": "I_1", "url": "https://github.com/a/renamed/issues/1"`, true},
		{`"title": "A", "createdAt": "2025-01-01T09:00:00Z"`, `"title": "B", "createdAt": "2025-01-01T09:00:00Z"`, true},
		{`"title": "A", "createdAt": "2025-01-01T09:00:00Z"`, `"title": "A", "createdAt": "2025-01-02T09:00:00Z"`, false},
		{`"title": "A"`, `"title": "B"`, false},
	} {
		a, b := read(t, `{"number": 1, `+c.a+`}`), read(t, `{"number": 1, `+c.b+`}`)
		mustEqual(t, c.a+" and "+c.b, shareOrigin(a.Tasks[0], b.Tasks[0]), c.same)
	}
}

func TestGitHubLinksWithoutAddressesGoByTitle(t *testing.T) {
	p := read(t, `{"number": 1, "title": "Ours"} {"number": 2, "title": "B", "blockedBy": {"nodes": [
		{"number": 1, "title": "Ours", "url": "https://github.com/a/x/issues/1"}, {"number": 1, "title": "Theirs", "url": "https://github.com/a/y/issues/1"}]}}`)
	mustEqual(t, "blockers", p.Tasks[1].BlockedBy, []board.PortableBlocker{{Task: p.Tasks[0].ID}, {Task: "a/y#1"}})
}

func TestGitHubWarnsOfRepeatsAndOfTheDefaultLimit(t *testing.T) {
	const repeated = 1
	var text strings.Builder
	for i := range 30 {
		fmt.Fprintf(&text, `{"number": %d, "title": "A", "body": "", "state": "OPEN"}`, max(i, repeated))
	}
	p := read(t, text.String())
	mustEqual(t, "tasks", len(p.Tasks), 29)
	mustWarnOnly(t, p, fmt.Sprintf("issue #%d: It is in the file again", repeated), "--limit")
}
