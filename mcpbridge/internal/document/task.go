package document

import (
	"fmt"
	"slices"
	"strings"

	"docket/board"
	"docket/board/tasklink"
	"docket/board/wire/record"
)

// Task writes a task with its brief, what matters most first.
func Task(site string, t board.Task) string {
	p := page{room: record.MaxReply}
	p.head(site, t)
	p.quoted("## Description", t.Description)
	p.quoted("## Result schema", t.ResultSchema)
	if o := t.Outcome; o != nil {
		p.quoted("## Summary", o.Summary)
		p.quoted("## Result", o.Result)
	}
	for _, q := range slices.Backward(t.Questions) {
		p.question(site, q)
	}
	list(&p, "Checklist", t.Checklist, checklistLine)
	list(&p, "Links", t.Links, linkLine)
	list(&p, "Blockers", t.BlockedBy, func(b board.Blocker) string { return fmt.Sprintf("%s %s (%s)", b.Key, b.Title, b.Status) })
	list(&p, "Subtasks", t.Subtasks, func(s board.Subtask) string { return fmt.Sprintf("%s %s (%s)", s.Key, s.Title, s.Status) })
	p.attachments(site, t)
	for _, c := range slices.Backward(t.Comments) {
		p.quoted(commentHeading(c), c.Body)
	}
	list(&p, "Imported fields", t.SourceFields, sourceLine)
	p.cut = p.cut || hasMore(t)
	return p.text()
}

// hasMore reports whether the board gave only some of the task's comments, questions or subtasks.
func hasMore(t board.Task) bool {
	return len(t.Comments) < t.CommentCount || len(t.Questions) < t.QuestionCount || len(t.Subtasks) < t.SubtaskCounts.Total()
}

func checklistLine(item board.ChecklistItem) string {
	if item.Done {
		return "[x] " + item.Text
	}
	return "[ ] " + item.Text
}

func linkLine(l tasklink.Link) string {
	if l.State == "" {
		return l.URL
	}
	about := string(l.State)
	if l.Checks != "" {
		about += ", checks " + string(l.Checks)
	}
	if l.Outsider {
		about += ", from outside the team"
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s) %s", l.URL, about, l.Title))
}

func commentHeading(c board.Comment) string {
	return fmt.Sprintf("## Comment by %s, %s (id %s)", record.Author(c.By), c.At.Format("2006-01-02 15:04 MST"), c.ID)
}

func (p *page) head(site string, t board.Task) {
	p.add("# %s: %s\n\n%s/t/%s\n\n", t.Key, t.Title, site, t.Key)
	p.fact("Status", fmt.Sprintf("%s, in %s", t.Status, t.Column))
	if t.CancelRequested {
		p.fact("Cancel", "requested")
	}
	p.fact("Status message", t.StatusMessage)
	if t.Progress != nil {
		p.fact("Progress", fmt.Sprintf("%d%%", *t.Progress))
	}
	p.fact("Priority", string(t.Priority))
	p.fact("Labels", strings.Join(t.Labels, ", "))
	if t.Assignee != nil {
		p.fact("Assignee", t.Assignee.Name)
	}
	if t.Claim != nil {
		p.fact("Held by", t.Claim.Holder.Name)
	}
	p.fact("Due", t.Due)
	if t.Retries > 0 {
		p.fact("Retries", fmt.Sprintf("%d, with %d used", t.Retries, t.RetriesUsed()))
	}
	p.fact("Parent", strings.TrimSpace(t.Parent+" "+t.ParentTitle))
}

func (p *page) attachments(site string, t board.Task) {
	line := func(f board.Attachment) string {
		return fmt.Sprintf("%s (%s, %d bytes) %s", f.Name, f.MediaType, f.Size, record.AttachmentURL(site, f.ID))
	}
	list(p, "Attachments", t.Attachments, line)
	for _, b := range t.BlockedBy {
		list(p, "Attachments of "+b.Key, b.Attachments, line)
	}
	for _, s := range t.Subtasks {
		list(p, "Attachments of "+s.Key, s.Attachments, line)
	}
}

func (p *page) verdict(q board.Question) {
	p.add("\n%s %s it.\n", q.Answer.By.Name, q.State)
	if q.Blanked {
		p.add("An admin has since blanked its text, so it approves nothing. Ask again before you act on it.\n")
	}
	if q.Spent {
		p.add("That approval is spent: it was for an attempt that failed. Check whether it was done then, and ask again before you do it.\n")
	}
	if q.Answer.Imported {
		p.add("That is from an imported file; nobody answered on this board.\n")
	}
}

func sourceLine(f board.SourceField) string {
	return strings.Join(strings.Fields(f.Name+": "+f.Value), " ")
}

// question adds a question and its answer. It leaves out the exact action, which quoting would change: wait and get_task give that.
func (p *page) question(site string, q board.Question) {
	p.quoted(fmt.Sprintf("## Question: %s, %s\n\n%s", kindOf(q), q.State, record.QuestionURL(site, q.ID)), q.Prompt)
	a := q.Answer
	if a == nil {
		return
	}
	p.verdict(q)
	if a.ExactAction != "" && !q.Spent {
		p.add("Call wait with question %s for the exact text that was approved.\n", q.ID)
	}
	p.quoted("Answer:", a.Value)
	for _, f := range q.Fields {
		p.quoted(f.Name+":", strings.Join(a.Values[f.Name].Texts(), ", "))
	}
	p.quoted("Note:", a.Note)
}

// kindOf names a question's kind, so that a permission prompt does not pass for an approval of the work.
func kindOf(q board.Question) string {
	if q.Permission && q.Kind == board.Approval {
		return "permission prompt"
	}
	return string(q.Kind)
}
