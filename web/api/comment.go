package api

import (
	"context"
	"net/http"

	"docket/board"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

type commentList struct {
	Comments   []*record.Comment `json:"comments"`
	NextCursor string            `json:"next_cursor,omitempty"`
}

func listComments(ctx context.Context, c *call, p paging) error {
	page, err := c.board.Comments(ctx, c.actor, c.r.PathValue("task"), board.Paging(p))
	if err != nil {
		return err
	}
	return show(c, commentList{record.Each(page.Items, c.records.Comment), page.Next})
}

func addComment(ctx context.Context, c *call, a input.AddComment) error {
	a.Task, a.RequestID = c.r.PathValue("task"), requestID(c.r)
	comment, standing, err := c.board.AddComment(ctx, c.actor, a.NewComment())
	if err != nil {
		return err
	}
	c.carry(standing.Messages)
	c.setLocation("/comments/" + comment.ID)
	return c.reply(http.StatusCreated, record.Reply{Comment: c.records.Comment(comment), CancelRequested: standing.MustStop})
}

func getComment(ctx context.Context, c *call, _ none) error {
	comment, err := c.board.Comment(ctx, c.actor, c.r.PathValue("comment"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, record.Reply{Comment: c.records.Comment(comment)})
}

type commentChange struct {
	Body string `arg:"body,required" doc:"Markdown"`
}

func editComment(ctx context.Context, c *call, a commentChange) error {
	comment, err := c.board.EditComment(ctx, c.actor, board.CommentChange{Comment: c.r.PathValue("comment"), Body: a.Body})
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, record.Reply{Comment: c.records.Comment(comment)})
}

func deleteComment(ctx context.Context, c *call, _ none) error {
	comment, err := c.board.DeleteComment(ctx, c.actor, c.r.PathValue("comment"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, record.Reply{Comment: c.records.Comment(comment)})
}
