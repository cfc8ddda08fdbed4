package table

import (
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

var linearNames = newVocabulary(map[field]string{
	id: "id", secondID: "uuid", project: "team", title: "title", description: "description", status: "status", priority: "priority",
	creator: "creator", assignee: "assignee", labels: "labels", due: "due date", parent: "parent issue", blockedBy: "blocked by", blocks: "blocks",
	created: "created", updated: "updated", started: "started", completed: "completed", cancelled: "canceled", archived: "archived",
})

func readLinear(t *table) error {
	t.warnOfCap(250, 2000)
	t.Warn("", "Linear's export has no comments or attachments.")
	t.unescapeFormulas(formulaSigns + ">|")
	t.dropRepeats()
	t.Name = t.commonValue(project)
	err := t.each(func(r *record) {
		r.task.Origins = r.issueOrigins()
		if uuid := r.value(secondID); uuid != "" { // it outlasts a move to another team
			r.task.Origins = append(r.task.Origins, r.Origin("uuid", uuid)...)
		}
		r.task.Description = strings.TrimSpace(r.text(description))
		r.task.Labels = r.items(r.text(labels))
		r.task.Archived = r.value(archived) != ""
		r.placeLinear()
	})
	t.link()
	t.sortIssues()
	return err
}

// placeLinear puts the issue in a column. It goes by the times of starting, completing and cancelling, since teams make up their own
// statuses. Linear clears those times when an issue is reopened.
func (r *record) placeLinear() {
	c := source.ColumnFor(r.take(status))
	switch {
	case parseDate(r.value(cancelled)).valid():
		c.Ends, c.Stage, r.task.Ending.At = board.Cancelled, "", r.takeTime(cancelled)
	case parseDate(r.value(completed)).valid():
		c.Ends, c.Stage, r.task.Ending.At = board.Completed, "", r.takeTime(completed)
	case c.Ends == "" && r.value(started) != "" && !linearUnstarted[source.Word(c.Name)]:
		c.Stage = board.ActiveStage
	}
	r.place(c)
}

var linearUnstarted = source.WordSet("triage, backlog, todo")
