package mcpbridge

import (
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

// batchSize is the number of subtasks from which replies treat a task as a batch.
const batchSize = 20

// createdReply does not send a batch's titles back to the model that has just written them.
func (c *call) createdReply(t board.Task) *mcp.CallToolResult {
	if len(t.Subtasks) < batchSize {
		return c.taskReply(t)
	}
	for i := range t.Subtasks {
		t.Subtasks[i].Title = ""
	}
	next := "To do its subtasks yourself, call claim_task with parent " + t.Key + " and count 100."
	return c.replyWith(t.Messages, func(m *record.Maker) record.Reply { return record.Reply{Next: next, Task: m.Task(t)} })
}

func (c *call) claimBatch(ctx context.Context, n board.NewClaim, count int) (*mcp.CallToolResult, error) {
	batch, err := c.board.ClaimBatch(ctx, c.actor, board.NewBatch{NewClaim: n, Count: count, Fits: record.BatchFits})
	if err != nil {
		return nil, err
	}
	return resultOf(record.FitBatch(batch, func(r *record.Batch) string { return nextForBatch(batch, r) })), nil
}

func (c *call) finishBatch(ctx context.Context, items []input.FinishItem) (*mcp.CallToolResult, error) {
	done, err := c.board.FinishBatch(ctx, c.actor, input.ItemsToFinish(items, isWorker(ctx)))
	if err != nil {
		return nil, err
	}
	reply, carried := record.FitItems(done)
	c.carried = carried
	return resultOf(reply), nil
}

func nextForBatch(b board.Batch, r *record.Batch) string {
	switch {
	case len(r.Claims) == 0:
		return nextForNoClaim(b.PassedOver)
	case !slices.ContainsFunc(r.Claims, func(c record.BatchClaim) bool { return !c.Ended }):
		return "The claims that this request_id made have ended. To claim again, use a new request_id."
	}
	next := []string{
		"Do them, then call finish_task once with items. Finishing some renews the rest, which lapse after lease_seconds.",
		"A group ends by itself with its last step, so there is no need to read it afterwards.",
	}
	ifAny := func(is func(record.BatchClaim) bool, sentence string) {
		if slices.ContainsFunc(r.Claims, is) {
			next = append(next, sentence)
		}
	}
	ifAny(func(c record.BatchClaim) bool { return len(c.Omitted) > 0 }, "Where a claim lists `omitted`, first read that with get_task.")
	ifAny(func(c record.BatchClaim) bool { return c.Ended }, "Leave those that have ended.")
	ifAny(func(c record.BatchClaim) bool { return c.CancelRequested }, "Finish those with cancel_requested as cancelled.")
	switch {
	case b.Shortened:
		next = append(next, "More are ready than fit in this reply: claim again afterwards.")
	case len(b.AtLimit) > 0:
		next = append(next, "A work-in-progress limit held others back: claim again afterwards.")
	}
	return strings.Join(next, " ")
}
