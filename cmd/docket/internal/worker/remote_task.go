package worker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"docket/board"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/a2aclient"
	"docket/cmd/docket/internal/client"
)

// maxDetails is how many characters of a remote agent's question are shown. The run's log has it whole.
const maxDetails = 20_000

// remoteTask is a run as an [a2aclient.Task].
type remoteTask struct{ *agentTask }

func (t remoteTask) Save(s a2aclient.Session) error {
	return t.describe(runReport{Session: string(s.Task), Checkpoint: s.Checkpoint()})
}

func (t remoteTask) Say(text string) {
	if text = strings.TrimSpace(text); text != "" {
		_, _ = io.WriteString(t.transcript, text+"\n") // neither can fail
		_, _ = io.WriteString(t.stderr, firstCharacters(firstLine(text), maxLine/5)+"\n")
	}
}

func (t remoteTask) Unseen(ctx context.Context, wait bool) (a2aclient.Text, error) {
	p, err := t.Messages(ctx, wait)
	return a2aclient.Text{Markdown: t.tokens.text(strings.TrimSpace(p.Text)), MessageIDs: p.MessageIDs}, err
}

func (t remoteTask) Ask(q a2aclient.Question) (string, error) {
	// It has no claim_id, so that a later run can repeat it.
	type askCall struct {
		Kind      board.QuestionKind `json:"kind"`
		Prompt    string             `json:"prompt"`
		Details   string             `json:"details,omitempty"`
		RequestID string             `json:"request_id"`
	}
	text := strings.TrimSpace(plain([]byte(q.Text), t.tokens))
	n := askCall{Kind: board.Text, Prompt: cmp.Or(firstCharacters(firstLine(text), maxLine), "The remote agent needs more input."), RequestID: q.RequestID}
	switch q.Purpose {
	case a2aclient.ToResend:
		n.Kind, n.Prompt = board.Approval, "The remote agent may have this task already. Send it again?"
		text = "It was sent, but no reply was recorded, and the agent cannot be searched for it. If you approve, the work may be done twice. Declining fails the task."
	case a2aclient.ToAuthorize:
		n.Kind, n.Prompt = board.Approval, "The remote agent needs authorization. Has it been given?"
		text = "Give it at the agent, and then approve. Type no password or token here. The agent says:\n\n" + text
	}
	if n.Prompt != text {
		n.Details = firstCharacters(strings.TrimSpace(strings.TrimPrefix(text, n.Prompt)), maxDetails)
	}
	if q.Refusal != "" {
		n.Details = "The remote agent did not take the last answer: " + firstCharacters(plain([]byte(q.Refusal), t.tokens), maxLine) + "\n\n" + n.Details
	}
	reply, err := call[struct{ Question record.Question }](t.hardStop, t.worker, t.task, "ask_human", n)
	if code := client.CodeOf(err); code == board.Invalid || code == board.TooLarge {
		return "", a2aclient.Failure("The remote agent's question could not be asked: " + err.Error())
	} else if err != nil {
		return "", err
	}
	t.logf("waits for an answer at %s", reply.Question.URL)
	return reply.Question.ID, nil
}

func (t remoteTask) AwaitAnswer(ctx context.Context, id string) (a2aclient.Answer, error) {
	q, err := t.readQuestion(ctx, id, 0)
	if err == nil && q.State == board.Unanswered {
		// The run keeps its claim, so that it hears of a cancel, and lets another task have its slot.
		t.reports <- report{key: t.Task.Key, verdict: paused}
		defer func() { t.reports <- report{key: t.Task.Key, verdict: resumed} }()
	}
	for err == nil && q.State == board.Unanswered {
		if !client.Sleep(ctx, firstRetryDelay) { // a server that is stopping returns at once
			return a2aclient.Answer{}, ctx.Err()
		}
		q, err = t.readQuestion(ctx, id, maxWait)
	}
	if err != nil || q.Answer == nil {
		return a2aclient.Answer{}, err
	}
	return a2aclient.Answer{Accepted: q.State == board.Accepted, By: q.Answer.By, Value: t.tokens.text(q.Answer.Value), Note: t.tokens.text(q.Answer.Note)}, nil
}

// readQuestion waits up to timeout for a question to end, and collects its answer.
func (t remoteTask) readQuestion(ctx context.Context, id string, timeout time.Duration) (record.Question, error) {
	path := fmt.Sprintf("/questions/%s?wait=%d&claim_id=%s", url.PathEscape(id), int(timeout.Seconds()), t.ClaimID)
	reply, err := callAPI[struct{ Question record.Question }](ctx, t.worker, http.MethodGet, path, nil)
	return reply.Question, err
}

func (t remoteTask) Withdraw(id string) {
	// Both fail harmlessly. An ended question cannot be withdrawn, and one that is left open or unread only gets the task another run.
	_, _ = callAPI[struct{}](t.hardStop, t.worker, http.MethodPost, "/questions/"+url.PathEscape(id)+"/withdraw", []byte(`{"reason":"The remote agent stopped waiting for the answer."}`))
	_, _ = t.readQuestion(t.hardStop, id, 0)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

func firstCharacters(text string, n int) string {
	if start := fmt.Sprintf("%.*s", n, text); len(start) < len(text) {
		return fmt.Sprintf("%.*s…", n-1, text)
	}
	return text
}
