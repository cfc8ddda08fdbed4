package mcpbridge

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/record"
)

type editCommentArgs struct {
	Comment string `arg:"comment,required" doc:"Its id"`
	Body    string `arg:"body" doc:"Replaces its text"`
	Delete  bool   `arg:"delete"`
}

var editComment = newTool("edit_comment", changes, "Edit or delete one of your own comments.",
	func(ctx context.Context, c *call, a editCommentArgs) (_ *mcp.CallToolResult, err error) {
		var comment board.Comment
		switch {
		case a.Delete == (a.Body != ""):
			err = board.Invalid.Errorf("Give either body, to edit the comment, or delete.")
		case a.Delete:
			comment, err = c.board.DeleteComment(ctx, c.actor, a.Comment)
		default:
			comment, err = c.board.EditComment(ctx, c.actor, board.CommentChange{Comment: a.Comment, Body: a.Body})
		}
		if err != nil {
			return nil, err
		}
		return c.reply(func(m *record.Maker) record.Reply { return record.Reply{Comment: m.Comment(comment)} }), nil
	})
