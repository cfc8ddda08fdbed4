package mcpbridge

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

type createTaskArgs struct {
	input.CreateTask
	Wait    bool `arg:"wait" doc:"Also wait for it to end. Cancelling an MCP Tasks handle for it cancels the task and its subtasks"`
	Timeout *int `arg:"timeout_seconds"`
}

var createTask = newTool("create_task", adds, "Create a task, or a whole plan with its subtasks at once, or start a template.",
	func(ctx context.Context, c *call, a createTaskArgs) (*mcp.CallToolResult, error) {
		n := a.NewTask()
		if a.Wait && wantsHandle(ctx, timeout(a.Timeout)) {
			h, err := c.board.CreateWithHandle(ctx, c.actor, n)
			return c.replyWithHandle(ctx, h, err)
		}
		t, err := c.board.CreateTask(ctx, c.actor, n)
		if err != nil {
			return nil, err
		}
		if !a.Wait {
			return c.taskReply(t), nil
		}
		// The task exists now, so a failed wait is reported as "not ended yet". An error would invite creating it twice.
		w, err := c.wait(ctx, board.Wait{Tasks: []string{t.ID}, Timeout: timeout(a.Timeout)})
		if err == nil {
			if now, err := c.board.Task(ctx, c.actor, t.ID); err == nil {
				t = now
			}
		}
		return c.awaitedTaskReply(w, t), nil
	})

func (c *call) awaitedTaskReply(w board.Waited, t board.Task) *mcp.CallToolResult {
	result := c.replyWith(slices.Concat(w.Messages, t.Messages), func(m *record.Maker) record.Reply {
		r := record.Reply{Ended: new(t.Status.Ended()), Task: m.Task(t)}
		if !t.Status.Ended() {
			r.Next = "Created, and not ended yet. Call wait with tasks [" + t.Key + "], now or later."
		}
		return r
	})
	result.IsError = t.Status == board.Failed || t.Status == board.Cancelled
	return result
}

var updateTask = newTool("update_task", changes,
	"Change a task or report progress. Only what you give changes. To end a task, use finish_task.",
	func(ctx context.Context, c *call, a input.UpdateTask) (*mcp.CallToolResult, error) {
		t, err := c.board.UpdateTask(ctx, c.actor, a.TaskChange())
		if err != nil {
			return nil, err
		}
		return c.taskReply(t), nil
	})

var addComment = newTool("add_comment", adds, "Comment on a task. To get an answer, use ask_human.",
	func(ctx context.Context, c *call, a input.AddComment) (*mcp.CallToolResult, error) {
		comment, standing, err := c.board.AddComment(ctx, c.actor, a.NewComment())
		if err != nil {
			return nil, err
		}
		return c.replyWith(standing.Messages, func(m *record.Maker) record.Reply {
			return withCancelRequest(record.Reply{Comment: m.Comment(comment)}, standing)
		}), nil
	})
