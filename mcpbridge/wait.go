package mcpbridge

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
	"docket/mcpbridge/internal/stream"
)

// defaultWait ends before the 60 seconds at which several clients cut a call.
const defaultWait = 45 * time.Second

type until string

const (
	untilAll until = "all"
	untilAny until = "any"
)

func (until) Values() []string { return []string{string(untilAll), string(untilAny)} }

type waitArgs struct {
	Question string   `arg:"question" doc:"A question's id"`
	Tasks    []string `arg:"tasks" doc:"At most 100"`
	Until    until    `arg:"until" doc:"Default all"`
	ClaimID  string   `arg:"claim_id" doc:"Kept alive meanwhile"`
	Timeout  *int     `arg:"timeout_seconds" doc:"Default 45, at most 240"`
}

var wait = newTool("wait", reads,
	"Wait until a question, or tasks, have ended, and get the answer or results. "+
		"ended: false only means not yet: call again, or stop and come back any time. Answers are kept.",
	func(ctx context.Context, c *call, a waitArgs) (*mcp.CallToolResult, error) {
		w := board.Wait{Question: a.Question, Tasks: a.Tasks, Any: a.Until == untilAny, ClaimID: a.ClaimID, Timeout: timeout(a.Timeout)}
		if wantsHandle(ctx, w.Timeout) {
			h, err := c.board.WaitWithHandle(ctx, c.actor, w)
			return c.replyWithHandle(ctx, h, err)
		}
		waited, err := c.wait(ctx, w)
		if err != nil {
			return nil, err
		}
		return c.waitReply(waited), nil
	})

func (c *call) waitReply(w board.Waited) *mcp.CallToolResult {
	return c.replyWith(w.Messages, func(m *record.Maker) record.Reply { return c.waitedReply(m, w) })
}

func timeout(given *int) time.Duration {
	if given == nil {
		return defaultWait
	}
	return input.Seconds(*given)
}

func (b *bridge) waitedReply(m *record.Maker, w board.Waited) record.Reply {
	r := record.Reply{Ended: &w.Ended, CancelRequested: w.CancelRequested != "", ClaimLost: w.ClaimLost != ""}
	if w.Question != nil {
		r.Question = m.Question(*w.Question)
	} else {
		r.Tasks = record.Each(w.Tasks, m.Row)
	}
	if len(w.Tasks) == 1 && w.Tasks[0].Group {
		r.SubtaskCounts = w.Tasks[0].SubtaskCounts
	}
	switch {
	case r.ClaimLost:
		r.Next = w.ClaimLost
	case r.CancelRequested:
		r.Next = nextForCancelRequest(w.CancelRequested)
	case w.Question != nil:
		r.Next = b.nextForQuestion(*w.Question)
	case !w.Ended:
		r.Next = "Not ended yet. Call wait again, now or later."
	case r.SubtaskCounts.Total() >= batchSize:
		r.Next = "get_task with part results gives the subtasks' results."
	}
	return r
}

func (c *call) wait(ctx context.Context, w board.Wait) (board.Waited, error) {
	defer c.keepAlive(ctx, w.Timeout)()
	w.Worker = isWorker(ctx)
	return c.board.Wait(ctx, c.actor, w)
}

// keepAlive stops a client from timing out a call that is held open, until release is called. It sends progress notifications if the
// client asked for them, and otherwise just starts the response.
func (c *call) keepAlive(ctx context.Context, timeout time.Duration) (release func()) {
	token := c.request.Params.GetProgressToken()
	if timeout == 0 {
		return func() {}
	}
	if token == nil {
		_ = stream.Of(ctx).Comment() // the SDK goes on from here, and a client that is gone ends the call by itself
		return func() {}
	}
	released := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for n := 1.0; ; n++ {
			// A client that is gone ends the call by itself.
			_ = c.request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: n, Message: "Waiting"})
			select {
			case <-time.After(stream.KeepAlive - time.Second):
			case <-released:
				return
			}
		}
	})
	return func() {
		close(released)
		reporter.Wait()
	}
}
