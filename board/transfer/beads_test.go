package transfer_test

import (
	"strings"
	"testing"

	"docket/board"
)

func TestBeadsIssues(t *testing.T) {
	p := read(t, fixture(t, "beads/issues.jsonl"))
	mustEqual(t, "names", p.Source+", "+p.Name, "Beads, tea-shop")
	mustEqual(t, "columns", columnLines(p), []string{"Open: backlog", "In progress: active", "Closed: completed", "Not planned: cancelled"})
	mustEqual(t, "cards", cardLines(p), []string{"Open the café | In progress", "Buy cups | Open", "Find a potter | Closed", "Sell coffee | Not planned"})
	epic, cups, potter := p.Tasks[0], p.Tasks[1], p.Tasks[2]
	mustEqual(t, "priorities", []board.Priority{epic.Priority, potter.Priority, p.Tasks[3].Priority, cups.Priority}, []board.Priority{board.Urgent, board.High, board.Normal, board.Low})
	mustEqual(t, "assignee", epic.Assignee, board.PortableWho{Email: "ada@example.com"})
	mustEqual(t, "ending", utcMinute(potter.Ending.At)+" "+potter.Ending.Summary, "2025-01-05 09:00 Duplicate orders are fine with her.")
	mustEqual(t, "fields", []string{cups.Description, cups.Due, cups.CreatedBy.Name, cups.Parent},
		[]string{"White.\n\n## Design\n\nNo handles.\n\n## Acceptance criteria\n\nThey stack.", "2025-02-01", "Bo", epic.ID})
	mustEqual(t, "blockers", cups.BlockedBy, []board.PortableBlocker{{Task: potter.ID}})
	mustEqual(t, "comments", commentLines(cups), []string{"2025-01-03 09:00 Cy: First", "2025-01-04 09:00 Bo: Second"})
	mustEqual(t, "kept", keptLines(cups), []string{
		"ID: tea-shop-1a.1", "Priority: P4", "Due at: 2025-02-01T23:00:00-08:00", "discovered-from: tea-shop-3c", "waits-for: tea-shop-3c", "estimated_minutes: 30",
	})
	mustWarnOnly(t, p, "line 3 (tea-shop-1a.1): Its waits-for link", "Deleted issues are left out: 1", `"memory" are not issues`)
}

func TestBeadsLineCanBeLong(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	p := read(t, `{"id": "a-1", "title": "A", "issue_type": "task", "description": "`+long+`"}`)
	mustEqual(t, "length", len(p.Tasks[0].Description), len(long))
}

func TestBeadsPriorityInOtherSpellings(t *testing.T) {
	for spelling, want := range map[string]board.Priority{`0.0`: board.Urgent, `"1"`: board.High, `null`: ""} {
		p := read(t, `{"id": "a-1", "title": "A", "issue_type": "task", "priority": `+spelling+`}`)
		mustEqual(t, spelling, p.Tasks[0].Priority, want)
		mustWarnOnly(t, p)
	}
}

func TestBeadsLatestVersionCounts(t *testing.T) {
	p := read(t, `{"id": "a-1", "title": "New", "issue_type": "task", "updated_at": "2025-01-02T00:00:00Z"}
		{"id": "a-1", "title": "Old", "updated_at": "2025-01-01T00:00:00Z"}
		{"id": "a-2", "title": "Deleted later", "updated_at": "2025-01-01T00:00:00Z"}
		{"id": "a-2", "status": "tombstone", "deleted_at": "2025-01-02T00:00:00Z"}`)
	mustEqual(t, "cards", cardLines(p), []string{"New | Open"})
	mustWarnOnly(t, p, "line 2 (a-1): It is left out, since line 1", "line 3 (a-2): It is left out, since line 4", "Deleted")
}

func TestBeadsOriginsOutlastAChangeOfZone(t *testing.T) {
	made := func(at string) board.PortableTask {
		return read(t, `{"id": "bd-1", "title": "A", "issue_type": "task", "created_at": "`+at+`"}`).Tasks[0]
	}
	issue := made("2025-01-01T09:10:00.7+05:30")
	mustEqual(t, "exported again", shareOrigin(issue, made("2025-01-01T03:40:01Z")), true)
	mustEqual(t, "another repository's", shareOrigin(issue, made("2025-01-01T09:10:00Z")), false)
}
