package demo

import (
	"context"
	"fmt"
	"strings"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

var editor = role{name: "Scripted editor", label: "article", do: edit}

const welcome = `Five scripted assistants are taking three articles through trend analysis, research, writing and images.

They have three questions for you, in **Needs input** and in your [Inbox](/inbox): a choice, a form, and a draft that you can edit.
An assistant that asks gets a handle, and goes on when you answer. Take as long as you like.`

// issue is one issue of the demo's magazine: the keys of the tasks that the demo starts with.
type issue struct {
	articles []string
	welcome  string
}

func (a *assistant) create(ctx context.Context, t createTask) (key string, err error) {
	t.Description += signature
	made, err := client.Tool[reply](ctx, a.server, "create_task", t)
	return made.Task.Key, err
}

func (a *assistant) openIssue(ctx context.Context) (i issue, err error) {
	for _, article := range articles {
		key, err := a.create(ctx, createTask{
			Title: article.title, Labels: []label{editor.label}, Assignee: editor.name,
			Description: "A short article in four steps. Each starts from the result of the one before.",
		})
		if err != nil {
			return i, err
		}
		i.articles = append(i.articles, key)
	}
	i.welcome, err = a.create(ctx, createTask{Title: "Start here: answer the three questions in Needs input", Description: welcome, Column: "Backlog"})
	return i, err
}

// closeIssue waits for the articles to end, and says goodbye.
func (a *assistant) closeIssue(ctx context.Context, i issue) error {
	ended, err := client.Tool[reply](ctx, a.server, "wait", waitForTasks{i.articles})
	if err != nil {
		return err
	}
	// This fails if the visitor has already ended or taken the card, which is fine.
	_, _ = client.Tool[reply](ctx, a.server, "finish_task", finishTask{Task: i.welcome, Outcome: board.Completed, Summary: "Scripted: No questions are left."})
	_, err = a.create(ctx, createTask{
		Title: "That was the demo. For a board of your own, run docket serve", Description: farewell(ended.Tasks),
		Assignee: "owner", Priority: board.High,
	})
	return err
}

func farewell(ended []task) string {
	var text strings.Builder
	text.WriteString("See what your answers made:\n\n")
	for _, t := range ended {
		fmt.Fprintf(&text, "- [%s](/t/%s), %s\n", t.Title, t.Key, t.Status)
	}
	text.WriteString("\nThe assistants were scripts, but their calls were real MCP, the same that yours will make.\n\n" +
		"This board is thrown away when you press Ctrl-C in the terminal. Then start your own:\n\n    docket serve")
	return text.String()
}

// edit hands out an article's steps one by one, and follows each with a handle.
func edit(ctx context.Context, j *job) (outcome, error) {
	var before []string
	var page string
	for i, step := range steps {
		if err := j.report(ctx, 0, fmt.Sprintf("Step %d of %d: %s", i+1, len(steps), step.title)); err != nil {
			return outcome{}, err
		}
		// The request id gives back the steps that exist, if the visitor takes the article back or reopens it.
		done, err := checkStop(client.Tool[reply](ctx, j.server, "create_task", createTask{
			Title: step.title + ": " + j.article.short, Description: step.description + signature, Labels: []label{step.label}, Assignee: step.name,
			Parent: j.task.Key, BlockedBy: before, RequestID: j.task.Key + "/" + string(step.label), Wait: true,
		}))
		if err != nil {
			return outcome{}, err
		} else if done.Task.Status != board.Completed {
			return outcome{status: done.Task.Status, summary: fmt.Sprintf("Left out, since %s ended as %s.", done.Task.Key, done.Task.Status)}, nil
		}
		before, page = []string{done.Task.Key}, unsigned(done.Task.Result)
	}
	return outcome{summary: "“" + j.article.title + "” is ready to read.", result: page}, nil
}
