package document

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"docket/board"
	"docket/board/wire/record"
)

// Brief writes all that is needed to start on a task, with nothing cut. Whatever a script may want exactly is fenced, not quoted.
func Brief(site string, t board.Task, projects []board.Project) string {
	p := page{room: math.MaxInt}
	p.head(site, t)
	p.brief(t, projects)
	if hasMore(t) {
		p.add("\nThere are more comments, questions or subtasks than a brief holds. get_task reads them.\n")
	}
	return p.text()
}

// OutsideBrief is [Brief] for an agent that cannot reach the board. It has no address, no word of the tools, and not the team's
// instructions, which are for the board's own assistants.
func OutsideBrief(t board.Task) string {
	p := page{room: math.MaxInt}
	p.add("%s\n\n", t.Title)
	p.fact("Due", t.Due)
	p.fact("Part of", t.ParentTitle)
	p.brief(t, nil)
	if hasMore(t) {
		p.add("\nSome comments, questions or subtasks were left out for size.\n")
	}
	return p.text()
}

func (p *page) brief(t board.Task, projects []board.Project) {
	p.messages(t.Messages)
	if t.Description != "" {
		p.add("\n## Description\n\n%s\n", strings.TrimSpace(t.Description))
	}
	p.fenced("## Result schema\n\nThe result must be JSON that matches this schema, with no code fence or other text around it.", t.ResultSchema)
	list(p, "Checklist", t.Checklist, checklistLine)
	list(p, "Links", t.Links, linkLine)
	list(p, "Imported fields", t.SourceFields, sourceLine)
	for _, project := range projects {
		p.fenced("## The team's instructions", project.Instructions)
	}
	p.fenced("## Description of its parent, "+t.Parent, t.ParentDescription)
	for _, b := range t.BlockedBy {
		p.add("\n## Blocker %s: %s (%s)\n", b.Key, b.Title, b.Status)
		p.outcome(b.Summary, b.Result)
	}
	for _, s := range t.Subtasks {
		p.add("\n## Subtask %s: %s (%s)\n", s.Key, s.Title, s.Status)
		p.outcome(s.Summary, s.Result)
	}
	for _, o := range t.Earlier {
		if o.Retried {
			p.add("\n## Attempt %d, which failed and was retried\n", o.Attempt)
		} else {
			p.add("\n## Attempt %d, which was reopened (%s)\n", o.Attempt, o.Status)
		}
		p.outcome(o.Summary, o.Result)
	}
	for _, q := range t.Questions {
		// Permission prompts are left out, since an approval was for one call and must not read as
		// a standing permission. An answered AskUserQuestion is kept.
		if !q.Permission || q.Kind != board.Approval && q.Answer != nil {
			p.wholeQuestion(q)
		}
	}
	for _, c := range t.Comments {
		if !slices.ContainsFunc(t.Messages, func(m board.Message) bool { return m.ID == c.ID }) {
			p.fenced(commentHeading(c), c.Body)
		}
	}
}

// fenced adds text as a code block, with a fence longer than any run of backticks in it.
func (p *page) fenced(label, text string) {
	if text == "" {
		return
	}
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	p.add("\n%s\n\n%s\n%s\n%s\n", label, fence, strings.TrimSuffix(text, "\n"), fence)
}

// Messages writes messages as a brief has them.
func Messages(messages []board.Message) string {
	p := page{room: math.MaxInt}
	p.messages(messages)
	return p.text()
}

func (p *page) messages(messages []board.Message) {
	for _, m := range messages {
		p.fenced(fmt.Sprintf("## Message to you from %s, to take into account before you go on", record.Author(m.By)), m.Body)
	}
}

func (p *page) outcome(summary, result string) {
	p.fenced("Summary:", summary)
	p.fenced("Result:", result)
}

func (p *page) wholeQuestion(q board.Question) {
	if q.Kind == board.Review {
		p.add("\n## Review of an earlier submission (%s)\n", strings.Replace(string(q.State), string(board.Declined), "sent back", 1))
		p.outcome(q.Details, q.ExactAction)
	} else {
		p.add("\n## Question from %s (%s, %s)\n", record.Author(q.AskedBy), q.Kind, q.State)
		p.fenced("Asked:", q.Prompt)
		p.fenced("Details:", q.Details)
		if q.State != board.Accepted {
			p.fenced("Proposed, and not approved:", q.ExactAction)
		}
	}
	a := q.Answer
	if a == nil {
		return
	}
	p.verdict(q)
	switch {
	case q.Kind == board.Approval && a.Imported:
		p.fenced("Not approved here. Ask again before you do this:", a.ExactAction)
	case q.Spent:
		p.fenced("Spent, and no longer approved:", a.ExactAction)
	case q.Kind == board.Approval:
		p.fenced("Approved exactly this:", a.ExactAction)
	}
	p.fenced("Answer:", a.Value)
	for _, f := range q.Fields {
		p.fenced(fmt.Sprintf("Answer for %s:", f.Name), strings.Join(a.Values[f.Name].Texts(), "\n"))
	}
	p.fenced("Note:", a.Note)
}
