package gate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

const (
	// expiryGrace is how long the gate waits past its timeout, so that a server that is up has expired the question by then.
	expiryGrace = 3 * time.Second
	// pollSeconds is how long each wait is held. A decision ends it at once, but an approval that is one of several does not.
	pollSeconds = 2
)

var errTimedOut = &notRun{TimedOut, "the time ran out before Docket gave a decision."}

// awaitApproval asks, and returns nil only if this very command was approved.
func (g *gate) awaitApproval(ctx context.Context, c *command) (err error) {
	deadline := time.Now().Add(g.Timeout)
	ctx, cancel := context.WithDeadlineCause(ctx, deadline.Add(expiryGrace), errTimedOut)
	defer cancel()
	if g.request, err = g.newRequest(ctx, c, deadline); err != nil {
		return err
	}
	if err := g.ask(ctx); err != nil {
		return err
	}
	say("Waiting for approval at %s", g.question.URL)

	shown := ""
	for g.question.State == board.Unanswered {
		if now := progress(g.question); now != shown && now != "" {
			say("%s", now)
			shown = now
		}
		if err := g.poll(ctx); err != nil {
			return err
		}
	}
	return verdict(g.question, c.action)
}

// poll holds one wait for the question.
func (g *gate) poll(ctx context.Context) error {
	began := time.Now()
	reply, err := g.callForQuestion(ctx, g.Server, http.MethodGet, fmt.Sprintf("/questions/%s?wait=%d", g.question.ID, pollSeconds), nil)
	switch {
	case err != nil:
		return err
	case reply.CancelRequested:
		return &notRun{Withdrawn, g.question.Task + " is being cancelled."}
	case reply.ClaimLost:
		return &notRun{Withdrawn, "the claim on " + g.question.Task + " was lost."}
	case g.question.State == board.Unanswered:
		client.Sleep(ctx, retryPause-time.Since(began)) // a server that is stopping holds no waits
	}
	return nil
}

// progress is empty unless a policy wants several approvals.
func progress(q *record.Question) string {
	if q.ApprovalsNeeded < 2 {
		return ""
	}
	text := fmt.Sprintf("%d of %d approvals", len(q.Approvals), q.ApprovalsNeeded)
	if len(q.Approvals) > 0 {
		text += ": " + strings.Join(approvers(q), ", ")
	}
	return text + "."
}

// approvers names the people who have approved so far.
func approvers(q *record.Question) []string {
	names := record.Each(q.Approvals, func(a record.Approval) string { return a.By })
	if q.State == board.Accepted && q.Answer != nil && !slices.Contains(names, q.Answer.By) {
		names = append(names, q.Answer.By)
	}
	return names
}

// verdict returns nil only if a question that has ended approves the action.
func verdict(q *record.Question, action string) error {
	switch {
	case q.State == board.Expired:
		return &notRun{TimedOut, "the question expired before it was approved."}
	case q.State == board.Withdrawn:
		return &notRun{Withdrawn, strings.TrimSpace("the question was withdrawn. " + q.Reason)}
	case q.State == board.Declined && q.Answer != nil:
		return &notRun{Declined, fmt.Sprintf("declined by %s: %.1000s", q.Answer.By, q.Answer.Note)}
	case q.Spent:
		return errors.New("the approval was for an attempt that failed, so it is spent")
	case q.Approved == nil || !*q.Approved || q.Answer == nil || q.Answer.ExactAction != action:
		return errors.New("the server's reply does not approve this command")
	}
	return nil
}
