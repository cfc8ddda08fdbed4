package mcpbridge

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

var listTasks = newTool("list_tasks", reads, "List or search tasks, as short rows.",
	func(ctx context.Context, c *call, a input.ListTasks) (*mcp.CallToolResult, error) {
		page, err := c.board.ListTasks(ctx, c.actor, a.TaskFilter())
		if err != nil {
			return nil, err
		}
		return resultOf(record.FitPage(c.site, page, func(m *record.Maker, cards []board.Card) record.Reply {
			return record.Reply{Tasks: record.Each(cards, m.ListedRow)}
		})), nil
	})
