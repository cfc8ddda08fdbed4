package demo

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

// editor plans the issue, and holds the welcome card so that the overview shows it. [Demo.Play] gives it [issue.host] to do.
var editor = role{name: "Scripted editor", label: "welcome"}

const welcome = `Scripted assistants are making a magazine. [Pipelines](/p/` + project + `/pipelines) shows its three articles, each at a different step.

1. **Answer** the three questions in your [Inbox](/inbox): a choice, a form, and a draft that you can edit.
2. **Mend** what is stuck. The test page failed to print, so press **Retry** on the [overview](/).
3. **Redirect** an assistant. Open [the cover](/t/%s), ask for a cat or a boat, and press **Send to ` + designerName + `**.

Take as long as you like.`

// issue is one issue of the demo's magazine.
type issue struct {
	// parts holds the keys of the articles and the cover. The test page is not among them, since the visitor may dismiss its failure.
	parts []string
	// pages holds the key of each article's last step, whose result is the finished page.
	pages map[string]string
}

func (a *assistant) create(ctx context.Context, t createTask) (task, error) {
	t.Description += signature
	made, err := client.Tool[reply](ctx, a.server, "create_task", t)
	return made.Task, err
}

// taskFor is a task that only r's assistant will claim.
func taskFor(r role, title, description string) createTask {
	return createTask{Title: title, Description: description, Labels: []label{r.label}, Assignee: r.name}
}

// pipeline is an article as a group, in which each step is blocked by the one before.
func pipeline(a article) createTask {
	group := createTask{Title: a.title, Description: "A short article in four steps. Each starts from the result of the one before."}
	var before []string
	for _, step := range steps {
		t := taskFor(step, step.title+": "+a.short, step.description+signature)
		t.Ref, t.BlockedBy = string(step.label), before
		group.Subtasks, before = append(group.Subtasks, t), []string{t.Ref}
	}
	return group
}

func (a *assistant) openIssue(ctx context.Context) (issue, error) {
	i := issue{pages: map[string]string{}}
	for _, article := range articles {
		group, err := a.create(ctx, pipeline(article))
		if err != nil {
			return i, err
		}
		i.parts = append(i.parts, group.Key)
		i.pages[group.Key] = group.Subtasks[len(group.Subtasks)-1].Key
	}
	cover, err := a.create(ctx, taskFor(designer, designer.title, designer.description))
	if err != nil {
		return i, err
	}
	i.parts = append(i.parts, cover.Key)
	if _, err := a.create(ctx, taskFor(printer, printer.title, printer.description)); err != nil {
		return i, err
	}
	_, err = a.create(ctx, taskFor(editor, "Start here: three things to try", fmt.Sprintf(welcome, cover.Key)))
	return i, err
}

// host keeps the welcome card in progress until the issue's parts have ended.
func (i issue) host(ctx context.Context, j *job) (outcome, error) {
	if err := j.report(ctx, 0, "Answer three questions, retry what is stuck, and redirect the designer"); err != nil {
		return outcome{}, err
	}
	for {
		if err := j.excuseMessages(ctx); err != nil {
			return outcome{}, err
		}
		// Unlike a handle, a held call returns early for a message.
		r, err := j.read(client.Held[reply](ctx, j.server, "wait", waitForTasks{Tasks: i.parts, ClaimID: j.claimID}))
		if err != nil || r.Ended {
			return outcome{summary: "The magazine is finished. See My tasks for the last card."}, err
		}
	}
}

// closeIssue waits for the issue's parts to end, and says goodbye.
func (a *assistant) closeIssue(ctx context.Context, i issue) (err error) {
	var r reply
	for !r.Ended {
		r, err = client.Tool[reply](ctx, a.server, "wait", waitForTasks{Tasks: i.parts})
		if err != nil {
			return err
		}
	}
	_, err = a.create(ctx, createTask{
		Title: "That was the demo. For a board of your own, run docket serve", Description: i.farewell(r.Tasks),
		Assignee: "owner", Priority: board.High,
	})
	return err
}

func (i issue) farewell(ended []task) string {
	var text strings.Builder
	text.WriteString("See what you made:\n\n")
	for _, t := range ended {
		fmt.Fprintf(&text, "- [%s](/t/%s), %s\n", t.Title, cmp.Or(i.pages[t.Key], t.Key), t.Status)
	}
	text.WriteString("\nThe assistants were scripts, but their calls were real MCP, the same that yours will make.\n\n" +
		"This board is thrown away when you press Ctrl-C in the terminal. Then start your own:\n\n    docket serve")
	return text.String()
}
