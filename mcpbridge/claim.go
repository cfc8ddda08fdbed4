package mcpbridge

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/usage"
	"docket/board/wire"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

// knownSpentKey holds a request's [wire.KnownSpentHeader].
type knownSpentKey struct{}

var claimTask = newTool("claim_task", adds,
	"Take a task before working on it; the reply has all you need to start. "+
		"Give its claim_id in later calls: each renews the claim, which otherwise lapses. For a group of small tasks, give parent and count: no need to read it first.",
	func(ctx context.Context, c *call, a input.ClaimTask) (*mcp.CallToolResult, error) {
		defer c.keepAlive(ctx, input.Seconds(a.Timeout))()
		n := a.NewClaim()
		if known, ok := ctx.Value(knownSpentKey{}).(string); ok {
			n.StopWaiting = func(spent []usage.Budget) bool {
				return known != wire.KnownSpent(record.Each(record.PassedOverFor(spent), func(p record.PassedOver) string { return p.Project }))
			}
		}
		if a.Count != nil {
			return c.claimBatch(ctx, n, *a.Count)
		}
		claimed, err := c.board.ClaimTask(ctx, c.actor, n)
		if err != nil {
			return nil, err
		}
		return c.replyWith(claimed.Task.Messages, func(m *record.Maker) record.Reply {
			r := record.Reply{Next: c.nextForClaim(claimed), ClaimID: claimed.ClaimID, Token: claimed.Token, PassedOver: record.PassedOverFor(claimed.SpentBudgets)}
			if claimed.ClaimID != "" {
				r.Task = m.Task(claimed.Task)
			}
			return r
		}), nil
	})

var finishTask = newTool("finish_task", changes,
	"End a task for good, or hand it back for another to take. Completed work may go to a person for review first. Give outcome, or items.",
	func(ctx context.Context, c *call, a input.FinishTaskOrItems) (*mcp.CallToolResult, error) {
		if err := a.Check(); err != nil {
			return nil, err
		}
		if len(a.Items) > 0 {
			return c.finishBatch(ctx, a.Items)
		}
		f := a.Finish()
		f.Worker = isWorker(ctx)
		done, err := c.board.FinishTask(ctx, c.actor, f)
		if errors.Is(err, board.ErrUnseenMessage) {
			return nil, c.refuseWithMessages(err, done.Unseen)
		}
		if err != nil {
			return nil, err
		}
		return c.replyWith(done.Task.Messages, func(m *record.Maker) record.Reply {
			r := record.Reply{Next: record.NextForFinish(f, done.Task), Task: m.Task(done.Task)}
			if done.Deferred {
				r.Next = record.NextForDeferred
			}
			if done.Review != nil {
				r.Next, r.Question = c.nextForQuestion(*done.Review), m.Question(*done.Review)
			}
			return r
		}), nil
	})

type cancelTaskArgs struct {
	Task   string   `arg:"task"`
	Tasks  []string `arg:"tasks"`
	Reason string   `arg:"reason"`
}

var cancelTask = newTool("cancel_task", changesOnce,
	"Cancel up to 100 tasks with their subtasks. A claimed one ends when its holder stops.",
	func(ctx context.Context, c *call, a cancelTaskArgs) (*mcp.CallToolResult, error) {
		if a.Task != "" {
			a.Tasks = append(a.Tasks, a.Task)
		}
		cards, err := c.board.CancelTasks(ctx, c.actor, board.Cancel{Tasks: a.Tasks, Reason: a.Reason})
		if err != nil {
			return nil, err
		}
		return c.replyWith(c.messagesOn(ctx, a.Tasks...), func(m *record.Maker) record.Reply {
			return record.Reply{Next: nextForCancel(cards), Tasks: record.Each(cards, m.Row)}
		}), nil
	})
