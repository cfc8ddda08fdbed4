package beads

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

var statuses = map[string]board.PortableColumn{
	"open":        {Name: "Open", Stage: board.BacklogStage},
	"blocked":     {Name: "Blocked", Stage: board.BacklogStage},
	"deferred":    {Name: "Deferred", Stage: board.BacklogStage},
	"pinned":      {Name: "Pinned", Stage: board.BacklogStage},
	"in progress": {Name: "In progress", Stage: board.ActiveStage},
	"hooked":      {Name: "Hooked", Stage: board.ActiveStage},
	"closed":      {Name: "Closed", Ends: board.Completed},
}

// deleted is the Column of a deleted issue (a tombstone). It stays in the list until all lines
// are read, since it may replace an earlier version of the issue.
const deleted = ""

func issue(p *source.Project, r *jsonfile.Record) board.PortableTask {
	t := board.PortableTask{
		ID: r.Text("id"), Title: r.Text("title"), Description: description(r), Labels: jsonfile.Take[[]string](r, "labels"),
		Assignee: who(r.Text("assignee")), CreatedBy: who(r.Text("created_by")), CreatedAt: r.Time("created_at"), UpdatedAt: r.Time("updated_at"),
	}
	t.Where = fmt.Sprintf("line %d (%.60s)", r.Line, t.ID)
	status := cmp.Or(r.Text("status"), "open")
	if source.Word(status) == "tombstone" {
		if at := r.Time("deleted_at"); at.After(t.UpdatedAt) {
			t.UpdatedAt = at
		}
		return t
	}
	source.Keep(&t, "ID", t.ID)
	source.Keep(&t, "Type", r.Text("issue_type"))
	setStatus(p, &t, r, status)
	setPriority(&t, r)
	if due := r.Time("due_at"); !due.IsZero() {
		t.Due = source.DueTime(due, r.Zone).Format(time.DateOnly)
		source.Keep(&t, "Due at", due.Format(time.RFC3339))
	}
	addDependencies(p, &t, r)
	for _, c := range jsonfile.Take[[]struct {
		Author, Text, Body string
		CreatedAt          string `json:"created_at"`
	}](r, "comments") {
		t.Comments = append(t.Comments, board.PortableComment{By: who(c.Author), At: r.ParseTime(c.CreatedAt), Body: cmp.Or(c.Text, c.Body)})
	}
	source.SortComments(t.Comments)
	if all := r.Count("comment_count"); all > len(t.Comments) {
		p.Warn(t.Where, "The file has %d of its %d comments. bd export writes them all.", len(t.Comments), all)
	}
	r.Skip("content_hash", "dependency_count", "dependent_count", "dependents", "source_repo_path")
	if repository := r.Text("source_repo"); repository != "." {
		source.Keep(&t, "Repository", repository)
	}
	r.Finish(p, &t)
	return t
}

func description(r *jsonfile.Record) string {
	text := r.Text("description")
	for _, section := range [][2]string{{"design", "Design"}, {"acceptance_criteria", "Acceptance criteria"}, {"notes", "Notes"}} {
		if body := strings.TrimSpace(r.Text(section[0])); body != "" {
			text = strings.TrimRight(text, "\n") + "\n\n## " + section[1] + "\n\n" + body
		}
	}
	return strings.TrimLeft(text, "\n")
}

func who(name string) board.PortableWho {
	if strings.Index(name, "@") > 0 && !strings.Contains(name, " ") {
		return board.PortableWho{Email: name}
	}
	return board.PortableWho{Name: name}
}

func setStatus(p *source.Project, t *board.PortableTask, r *jsonfile.Record, status string) {
	column, ok := statuses[source.Word(status)]
	if !ok {
		column = source.ColumnFor(status)
	}
	if column.Ends != "" {
		t.Ending = board.PortableOutcome{At: r.Time("closed_at"), Summary: r.Text("close_reason")}
		// Beads has one way to close, so only a reason that is no more than "duplicate" or "won't fix" plainly means cancelled.
		if len(t.Ending.Summary) < 40 && source.ColumnFor(t.Ending.Summary).Ends == board.Cancelled {
			column = board.PortableColumn{Name: "Not planned", Ends: board.Cancelled}
		}
	}
	t.Column = p.Column(column)
}

// setPriority sets the priority, and also the card's position: Beads lists priority 0 first.
func setPriority(t *board.PortableTask, r *jsonfile.Record) {
	t.Place = 2
	if priority := jsonfile.Take[*jsonfile.Whole](r, "priority"); priority != nil {
		t.Place = int(*priority)
		source.SetPriority(t, fmt.Sprint("P", *priority))
	}
}
