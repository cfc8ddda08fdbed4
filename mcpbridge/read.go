package mcpbridge

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/record"
)

type getBoardArgs struct {
	Project string `arg:"project"`
	Since   string `arg:"since" doc:"A time, or a span such as 24h. Gives a digest of what changed, what is stuck and what waits for your owner. One call is enough for a briefing."`
	Cursor  string `arg:"cursor"`
}

var getBoard = newTool("get_board", reads,
	"Start here, and after losing your place. Docket is a kanban board shared with people. "+
		"Gives projects with the team's instructions and templates, people, your claims, your open or uncollected questions, and what is stuck. For news, give since. "+
		"In all tools, task is a key (WEB-12) and project a key (WEB); both default to your scope's own.",
	func(ctx context.Context, c *call, a getBoardArgs) (*mcp.CallToolResult, error) {
		news, err := c.board.News(ctx, c.actor, a.Project, a.Since)
		if err != nil {
			return nil, err
		}
		o, err := c.board.OverviewAfter(ctx, c.actor, a.Project, a.Cursor)
		if err != nil {
			return nil, err
		}
		return c.reply(func(m *record.Maker) record.Reply {
			r := record.Reply{Next: cmp.Or(nextForBoard(o), nextForNews(news)), Overview: m.Board(o, news)}
			return m.WithMail(r, m.ListedMail(o.Messages))
		}), nil
	})

type getTaskArgs struct {
	Task   string      `arg:"task"`
	Part   record.Part `arg:"part"`
	Cursor string      `arg:"cursor"`
}

var getTask = newTool("get_task", reads,
	"Read a task with its questions, answers and latest comments. Read what a reply cut with part and cursor.",
	func(ctx context.Context, c *call, a getTaskArgs) (*mcp.CallToolResult, error) {
		read := c.board.ViewTask
		if a.Cursor == "" && (a.Part == "" || a.Part == record.Questions) {
			read = c.board.Task // only these replies carry the answers
		}
		t, err := read(ctx, c.actor, a.Task)
		if err != nil {
			return nil, err
		}
		if a.Part == "" && a.Cursor == "" {
			return c.taskReply(t), nil
		}
		page, carried, err := record.PartReader{Board: c.board, Actor: c.actor, Site: c.site, Task: t}.Read(ctx, a.Part, a.Cursor)
		c.carried = carried
		return resultOf(page), err
	})

func (c *call) taskReply(t board.Task) *mcp.CallToolResult {
	return c.replyWith(t.Messages, func(m *record.Maker) record.Reply {
		return record.Reply{Next: c.nextForTask(t), Task: m.Task(t)}
	})
}

func nextForNews(n board.News) string {
	if n.Changes == nil {
		return ""
	}
	cover := "Its counts cover everything"
	if n.Changes.Partial || n.Stuck.Capped {
		cover = "There was too much to count it all, so its counts are lower bounds"
	}
	return "This digest is enough to brief a person. " + cover + ", and an open `stuck` task has its description and status_message if it has any. " +
		"They should look first at `stuck` rows that are urgent or hold up other work, then at their questions " +
		"(`waiting_on_owner` has the oldest), then at the rest of `stuck`. If they ask for more, use list_tasks with updated_since."
}
