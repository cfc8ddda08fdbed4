package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"docket/board"
	"docket/board/form"
	"docket/board/wire/record"
	"docket/cmd/docket/internal/acpclient"
	"docket/cmd/docket/internal/client"
	"docket/cmd/docket/internal/hook"
)

// permissionTimeout is the longest that the board lets a permission prompt wait.
const permissionTimeout = 24 * time.Hour

// agentTask is a run as an [acpclient.Task].
type agentTask struct {
	*run
	mu      sync.Mutex
	status  acpclient.Status
	changed chan struct{}
	// hungUp is set once a permission prompt has been given up.
	hungUp atomic.Bool
}

func newAgentTask(r *run) *agentTask { return &agentTask{run: r, changed: make(chan struct{}, 1)} }

func (t *agentTask) NewResult() io.Writer {
	t.stdout = newExcerpt(t.tokens)
	return t.stdout
}

func (t *agentTask) Messages(ctx context.Context, wait bool) (acpclient.Prompt, error) {
	var timeout time.Duration
	if wait {
		timeout = maxWait
	}
	for {
		text, ids, err := t.awaitMessages(ctx, timeout)
		if err != nil || text != "" || !wait {
			return acpclient.Prompt{Text: text, MessageIDs: ids}, err
		}
		if !client.Sleep(ctx, time.Second) { // the server returns at once if it is stopping, or if the claim has ended
			return acpclient.Prompt{}, ctx.Err()
		}
	}
}

func (t *agentTask) Redact(text string) string { return t.tokens.text(text) }

func (t *agentTask) MarkSeen(ids string) { t.markSeen(ids) }

func (t *agentTask) Permit(ctx context.Context, tool string, input json.RawMessage) acpclient.Permission {
	t.logf("waits for permission")
	// Everybody who sees the task sees the prompt.
	tool, input = t.tokens.text(tool), t.tokens.redact(input)
	folder, _ := filepath.Abs(t.dir) // without one, no standing permission applies
	d := hook.Decide(ctx, hook.Options{Server: t.task, Task: t.Task.Key, Timeout: permissionTimeout}, hook.Request{Tool: tool, Input: input, Place: hook.PlaceOf(folder)})
	if ctx.Err() != nil {
		t.hungUp.Store(true)
	}
	return acpclient.Permission{Allowed: d.Allows(), Reason: d.Message, Declined: d.Declined()}
}

// awaitWithdrawal gives the server a moment to notice that a prompt's call has hung up. An open prompt would hold up the task's completion.
func (t *agentTask) awaitWithdrawal() {
	ctx, cancel := context.WithTimeout(t.hardStop, 2*time.Second)
	defer cancel()
	for t.hungUp.Load() {
		w, err := client.Held[waited](ctx, t.Server, "wait", waitCall{Tasks: []string{t.Task.Key}, ClaimID: t.ClaimID})
		if err != nil || w.Tasks[0].Question == "" || !client.Sleep(ctx, firstRetryDelay) {
			return
		}
	}
}

func (t *agentTask) Ask(ctx context.Context, q acpclient.Question) (acpclient.Answer, error) {
	type askCall struct {
		Kind      board.QuestionKind `json:"kind"`
		ClaimID   string             `json:"claim_id"`
		Prompt    string             `json:"prompt"`
		Details   string             `json:"details,omitempty"`
		Fields    []form.Field       `json:"fields,omitempty"`
		RequestID string             `json:"request_id"`
	}
	type asked struct{ Question record.Question }
	n := askCall{board.Form, t.ClaimID, q.Prompt, q.Details, q.Fields, rand.Text()}
	if len(q.Fields) == 0 {
		n.Kind = board.Approval
	}
	// The call is not cut short, since a question whose id is unknown could not be withdrawn.
	reply, err := call[asked](t.hardStop, t.worker, t.task, "ask_human", n)
	if err != nil {
		return acpclient.Answer{}, err
	}
	t.logf("waits for an answer at %s", reply.Question.URL)
	path := "/questions/" + reply.Question.ID
	for {
		// The JSON API gives an answer whole, where a tool's reply would cut a long one.
		reply, err = callAPI[asked](ctx, t.worker, http.MethodGet, fmt.Sprintf("%s?wait=%d&claim_id=%s", path, int(maxWait.Seconds()), t.ClaimID), nil)
		if err == nil && reply.Question.State != board.Unanswered {
			break
		}
		if err != nil || !client.Sleep(ctx, firstRetryDelay) {
			// This fails if it has just been answered. The task is then run again, with the answer in its brief.
			_, _ = callAPI[struct{}](t.hardStop, t.worker, http.MethodPost, path+"/withdraw", []byte(`{"reason":"The agent stopped waiting for the answer."}`))
			return acpclient.Answer{}, err
		}
	}
	a := reply.Question.Answer
	if a == nil {
		return acpclient.Answer{}, nil
	}
	return acpclient.Answer{Accepted: reply.Question.State == board.Accepted, By: a.By, Note: a.Note, Values: a.Values}, nil
}

func (t *agentTask) Report(s acpclient.Status) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status = s
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// startReporting sends the agent's status to the board as it changes. stop sends the last.
func (t *agentTask) startReporting(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var reporter sync.WaitGroup
	reporter.Go(func() {
		var sent acpclient.Status
		for last := false; !last; {
			select {
			case <-t.changed:
			case <-ctx.Done():
				last = true
			}
			t.mu.Lock()
			status := t.status
			t.mu.Unlock()
			t.sendStatus(sent, status)
			if status.Plan != sent.Plan {
				client.Sleep(ctx, statusInterval)
			}
			sent = status
		}
	})
	return func() {
		cancel()
		reporter.Wait()
	}
}

func (t *agentTask) sendStatus(before, now acpclient.Status) {
	if now.Session != before.Session || now.Usage != before.Usage {
		if err := t.describe(runReport{Session: t.tokens.text(now.Session), Usage: record.Usage(now.Usage)}); err != nil {
			t.logf("could not record its session and usage: %v", err)
		}
	}
	if plan := now.Plan; plan != before.Plan && plan.Total > 0 {
		type progressCall struct {
			ClaimID  string `json:"claim_id"`
			Message  string `json:"status_message"`
			Progress int    `json:"progress"`
		}
		step := fmt.Sprintf("%.200s", t.tokens.text(cmp.Or(plan.Step, fmt.Sprintf("%d of %d steps done", plan.Done, plan.Total))))
		t.logf("says: %s", step)
		_, _ = call[struct{}](t.hardStop, t.worker, t.Server, "update_task", progressCall{t.ClaimID, step, 100 * plan.Done / plan.Total}) // the watch acts on a lost claim
	}
}
