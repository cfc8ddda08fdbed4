package transfer_test

import (
	"fmt"
	"testing"
	"time"

	"docket/board"
	"docket/board/transfer"
)

// firstTaskIn reads a file's first task in the named zone.
func firstTaskIn(t *testing.T, name string, read func(transfer.Options) (board.PortableProject, error)) board.PortableTask {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := read(transfer.Options{Zone: zone})
	if err != nil {
		t.Fatal(err)
	}
	return p.Tasks[0]
}

func jsonReader(format, value string) func(transfer.Options) (board.PortableProject, error) {
	return func(o transfer.Options) (board.PortableProject, error) { return tryRead(fmt.Sprintf(format, value), o) }
}

func backlogReader(field, value string) func(transfer.Options) (board.PortableProject, error) {
	return func(o transfer.Options) (board.PortableProject, error) {
		return transfer.ReadFolder(backlogFolder(map[string]string{"tasks/a.md": "---\nid: task-1\ntitle: A\n" + field + ": '" + value + "'\n---\n"}), o)
	}
}

func TestADueTimeOfTrelloBeadsOrBacklogFallsOnItsDayInTheZone(t *testing.T) {
	for _, c := range []struct{ zone, due, day string }{
		{"Asia/Seoul", "2026-03-14T14:59:00Z", "2026-03-14"}, {"Asia/Seoul", "2026-03-14T15:00:00Z", "2026-03-15"},
		{"America/Los_Angeles", "2026-03-08T07:59:00Z", "2026-03-07"}, {"America/Los_Angeles", "2026-03-08T08:00:00Z", "2026-03-08"},
		{"America/Los_Angeles", "2026-03-09T06:59:00Z", "2026-03-08"}, {"America/Los_Angeles", "2026-03-09T07:00:00Z", "2026-03-09"},
		{"Asia/Seoul", "2026-03-14T23:00:00-08:00", "2026-03-15"},
		{"America/Los_Angeles", "2026-03-14", "2026-03-14"}, {"Asia/Seoul", "2026-03-14", "2026-03-14"},
		{"America/Santiago", "2026-09-06", "2026-09-06"}, // that day has no midnight
	} {
		for format, read := range map[string]func(transfer.Options) (board.PortableProject, error){
			"Trello":     jsonReader(`{"lists": [], "cards": [{"name": "A", "due": %q}]}`, c.due),
			"Beads":      jsonReader(`{"id": "a-1", "title": "A", "issue_type": "task", "due_at": %q}`, c.due),
			"Backlog.md": backlogReader("due_date", c.due),
		} {
			mustEqual(t, fmt.Sprint(format, c), firstTaskIn(t, c.zone, read).Due, c.day)
		}
	}
}

func TestATimeWithoutAZoneIsLocalAndItsTaskIsKnownInAnyZone(t *testing.T) {
	for _, c := range []struct {
		read func(transfer.Options) (board.PortableProject, error)
		want string
	}{
		{jsonReader(`{"id": "a-1", "title": "A", "issue_type": "task", "created_at": %q}`, "2026-03-14 08:00:00"), "2026-03-13 23:00"},
		{jsonReader(`{"number": 1, "title": "A", "createdAt": %q}`, "2026-03-14T08:00:00"), "2026-03-13 23:00"},
		{backlogReader("created_date", "2026-03-14"), "2026-03-13 15:00"},
		{backlogReader("created_date", "2026-03-14 20:00"), "2026-03-14 20:00"}, // Backlog.md writes UTC
	} {
		task := firstTaskIn(t, "Asia/Seoul", c.read)
		mustEqual(t, "created", utcMinute(task.CreatedAt), c.want)
		mustEqual(t, "origins", task.Origins, firstTaskIn(t, "UTC", c.read).Origins)
	}
}
