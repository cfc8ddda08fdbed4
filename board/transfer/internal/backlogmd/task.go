package backlogmd

import (
	"cmp"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/source"
)

// entry holds what linking and sorting need to know about a task, after all files are read.
type entry struct {
	id      id
	ordinal float64
}

var fileName = regexp.MustCompile(`^(\pL+-[\d.]*\d)?[ -]*(.*)\.\w+$`)

func (r *reader) task(taskFolder, name, text string) error {
	head, body, ok := splitFrontMatter(text)
	f := parseFields(head)
	if !ok || f["id"] == "" && f["title"] == "" {
		r.Warn(name, "It is left out, since it does not start with a task's front matter.")
		return nil
	}
	if strings.Contains(head, "\n=======") {
		return source.Refuse("%.200s has a merge conflict. Resolve it first.", name)
	}
	t := board.PortableTask{
		Where: name, ID: f.text("id"), Title: f.text("title"), Labels: f.list("labels"), Parent: f.text("parent_task_id"),
		CreatedBy: who(f.text("reporter")), Archived: strings.HasPrefix(taskFolder, "archive/"),
	}
	if t.ID == "" || t.Title == "" {
		if named := fileName.FindStringSubmatch(path.Base(name)); named != nil {
			t.ID, t.Title = cmp.Or(t.ID, named[1], named[2]), cmp.Or(t.Title, named[2], named[1])
		}
		t.Title = cmp.Or(t.Title, "Untitled")
		r.Warn(name, "Its id or title is missing, and is taken from the file's name.")
	}
	source.Keep(&t, "ID", t.ID)
	r.setStatus(&t, taskFolder, cmp.Or(f.text("status"), r.defaultStatus))
	r.setDates(&t, f)
	source.SetPriority(&t, f.text("priority"))
	for i, person := range f.list("assignee") {
		if i == 0 {
			t.Assignee = who(person)
		} else {
			source.Keep(&t, "Also assigned", who(person).Name)
		}
	}
	for _, other := range f.list("dependencies") {
		t.BlockedBy = append(t.BlockedBy, board.PortableBlocker{Task: other})
	}
	milestone := f.text("milestone")
	source.Keep(&t, "Milestone", cmp.Or(r.milestones[strings.ToLower(milestone)], milestone))
	ordinal, err := strconv.ParseFloat(f.text("ordinal"), 64)
	if err != nil {
		ordinal = math.Inf(1)
	}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		if value := strings.TrimSpace(f[key]); strings.HasPrefix(value, "-") || strings.HasPrefix(value, "[") {
			source.Keep(&t, key, strings.Join(f.list(key), ", "))
		} else {
			source.Keep(&t, key, f.text(key))
		}
	}
	r.readBody(&t, body)
	r.entries = append(r.entries, entry{parseID(t.ID), ordinal})
	return r.Add(t)
}

func who(name string) board.PortableWho {
	return board.PortableWho{Name: strings.TrimPrefix(name, "@")}
}

// setStatus puts the task in a column. A file in completed/ or drafts/ goes to Done or Draft even if its status is still an open one.
func (r *reader) setStatus(t *board.PortableTask, taskFolder, status string) {
	column := source.ColumnFor(status)
	if column.Ends == "" && taskFolder == "completed" {
		column = board.PortableColumn{Name: "Done", Ends: board.Completed}
	} else if column.Ends == "" && taskFolder == "drafts" {
		column = board.PortableColumn{Name: "Draft", Stage: board.BacklogStage}
	}
	if t.Column = r.Column(column); !strings.EqualFold(column.Name, status) {
		source.Keep(t, "Status in the file", status)
	}
}

func (r *reader) setDates(t *board.PortableTask, f fields) {
	t.CreatedAt, t.UpdatedAt = r.date(t, "created_date", f.text("created_date")), r.date(t, "updated_date", f.text("updated_date"))
	t.Ending.At = cmp.Or(r.date(t, "completed_date", f.text("completed_date")), t.UpdatedAt)
	written := f.text("due_date")
	if due := r.date(t, "due_date", written); !due.IsZero() {
		due = source.DueTime(due, r.zone)
		t.Due = due.Format(time.DateOnly)
		if hasClock(written) {
			source.Keep(t, "Due at", due.Format("2006-01-02 15:04 MST"))
		}
	}
}

func hasClock(date string) bool { return strings.Contains(date, ":") }

// Backlog.md writes its times in UTC without saying so, and reads its old dates with two-digit years as day first.
var layouts = []string{"2006-01-02 15:04", time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04", "2006-01-02T15:04:05", "02-01-06", "02/01/06", "02.01.06"}

func (r *reader) date(t *board.PortableTask, name, text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	for _, layout := range layouts {
		at, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		if hasClock(text) {
			return at
		}
		return source.LocalTime(at, r.zone)
	}
	r.Warn(t.Where, "Its %s, %.40q, is not a date such as 2026-12-31, and is kept as a source field.", name, text)
	source.Keep(t, name, text)
	return time.Time{}
}
