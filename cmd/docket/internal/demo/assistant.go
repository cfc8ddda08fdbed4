package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"sync"
	"time"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

// label marks the tasks of one role, so that the script leaves the visitor's own tasks alone.
type label string

// role is an assistant's part in the script.
type role struct {
	name  string
	label label
	// title and description are those of its task, or of the step that it does for each article.
	title, description string
	do                 func(context.Context, *job) (outcome, error)
}

// outcome is how a task ends. The zero status is completed.
type outcome struct {
	status          board.Status
	summary, result string
}

type assistant struct {
	role
	server    *client.Client
	pace      time.Duration
	narration *log.Logger
}

// work claims its role's tasks as they become ready, and does them side by side. It returns only with an error.
func (a *assistant) work(ctx context.Context, running *sync.WaitGroup) error {
	for {
		claimed, err := client.Tool[reply](ctx, a.server, "claim_task", claimTask{Label: a.label, Timeout: 240})
		if err != nil {
			return err
		}
		if claimed.ClaimID != "" {
			j := &job{assistant: a, claimID: claimed.ClaimID, task: claimed.Task, unread: claimed.Messages}
			running.Go(func() { j.run(ctx) })
		}
	}
}

// job is one claimed task.
type job struct {
	*assistant
	claimID string
	// task is the task as claim_task returned it.
	task    task
	article article
	// unread holds the messages that replies have brought, and that the job has not answered.
	unread []message
}

var (
	errCancelled = errors.New("the task is to be cancelled")
	errClaimLost = errors.New("the claim is lost")
)

func (j *job) run(ctx context.Context) {
	err := j.attempt(ctx)
	// A message that comes at the last moment gets the finish refused. The work is then done again, with the message.
	for j.unread = messagesIn(err); len(j.unread) > 0; j.unread = messagesIn(err) {
		err = j.attempt(ctx)
	}
	if errors.Is(err, errCancelled) {
		err = j.finish(ctx, outcome{status: board.Cancelled, summary: "Stopped, as you asked."})
	}
	if err != nil && !errors.Is(err, errClaimLost) {
		// If this is refused too, the visitor has ended the task or taken it back, and it is no longer the script's.
		_ = j.finish(ctx, outcome{status: board.Failed, summary: "The script cannot go on: " + clip(err.Error())})
	}
}

func (j *job) attempt(ctx context.Context) error {
	o, err := j.do(ctx, j)
	if err != nil {
		return err
	}
	if err := j.excuseMessages(ctx); err != nil {
		return err
	}
	return j.finish(ctx, o)
}

func (j *job) finish(ctx context.Context, o outcome) error {
	f := finishTask{ClaimID: j.claimID, Outcome: cmp.Or(o.status, board.Completed), Summary: "Scripted: " + o.summary}
	if o.result != "" {
		f.Result = strings.TrimSpace(o.result) + signature
	}
	_, err := client.Tool[reply](ctx, j.server, "finish_task", f)
	if err == nil {
		j.narrate(o.summary)
	}
	return err
}

func (j *job) narrate(text string) { j.narration.Printf("%-8s %-21s %s", j.task.Key, j.name, text) }

// read keeps a reply's messages, and returns an error if it says that the claim is lost or the task is to be cancelled.
func (j *job) read(r reply, err error) (reply, error) {
	j.unread = append(j.unread, r.Messages...)
	switch {
	case r.ClaimLost:
		return r, errClaimLost
	case r.CancelRequested || r.Task.CancelRequested:
		return r, errCancelled
	default:
		return r, err
	}
}

// report sets the task's status message and progress. 0 percent shows no progress bar.
func (j *job) report(ctx context.Context, percent int, doing string) error {
	_, err := j.read(client.Tool[reply](ctx, j.server, "update_task", updateTask{ClaimID: j.claimID, StatusMessage: doing, Progress: percent}))
	return err
}

// simulateWork reports progress, and pauses so that the visitor can see it.
func (j *job) simulateWork(ctx context.Context, percent int, doing string) error {
	if err := j.report(ctx, percent, doing); err != nil {
		return err
	}
	client.Sleep(ctx, j.pace)
	return ctx.Err()
}

// ask puts a question to the visitor, and returns once it is answered or declined.
func (j *job) ask(ctx context.Context, q askHuman) (question, error) {
	if err := j.excuseMessages(ctx); err != nil {
		return question{}, err
	}
	// With the request id, a task that was taken back gets the answer that it already has, and a reopened one asks afresh.
	q.Task, q.RequestID, q.Wait = j.task.Key, fmt.Sprintf("%s/%d/%s", j.task.Key, j.task.Attempt, q.Prompt), true
	asked, err := client.Begin(ctx, j.server, "ask_human", q)
	if err != nil {
		return question{}, err
	} else if asked.Waiting() {
		j.narrate("Asks you: " + q.Prompt)
	}
	r, err := j.read(client.Reply[reply](ctx, asked))
	if err == nil && r.Question.State == board.Unanswered { // the call returned early for a message
		return j.ask(ctx, q)
	}
	if err == nil && r.Question.State != board.Accepted && r.Question.State != board.Declined {
		err = errCancelled
	}
	return r.Question, err
}

// input is the result of the step before, from the brief. It can be anything, since the visitor can complete a step by hand.
func (j *job) input() string {
	if len(j.task.BlockedBy) == 0 {
		return ""
	}
	return unsigned(j.task.BlockedBy[0].Result)
}
