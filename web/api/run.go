package api

import (
	"context"
	"fmt"
	"mime"
	"net/http"

	"docket/board"
	"docket/board/download"
	"docket/board/wire"
	"docket/board/wire/input"
	"docket/board/wire/record"
)

type runList struct {
	Runs       []record.Run `json:"runs"`
	NextCursor string       `json:"next_cursor,omitempty"`
}

func listRuns(ctx context.Context, c *call, p paging) error {
	page, err := c.board.Runs.List(ctx, c.actor, c.r.PathValue("task"), board.Paging(p))
	if err != nil {
		return err
	}
	return show(c, runList{record.Each(page.Items, c.records.Run), page.Next})
}

type runReply struct {
	Run record.Run `json:"run"`
}

func describeRun(ctx context.Context, c *call, a input.DescribeRun) error {
	run, err := c.board.Runs.Describe(ctx, c.actor, c.r.PathValue("claim"), a.Report())
	if err != nil {
		return err
	}
	return show(c, runReply{c.records.Run(run)})
}

type appendArgs struct {
	Offset *int64 `arg:"offset" api:"How many bytes were sent before. What the log already has is dropped, so a retry adds nothing."`
}

type appendReply struct {
	Offset int64 `json:"offset"`
}

func appendToLog(ctx context.Context, c *call, a appendArgs) error {
	if media, _, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type")); media == "multipart/form-data" {
		return invalid("Send the text itself as the body, not in a form: with curl, --data-binary @FILE.")
	}
	output, err := wire.ReadBody(c.r)
	if err != nil {
		return err
	}
	received, err := c.board.Runs.Append(ctx, c.actor, c.r.PathValue("claim"), a.Offset, output)
	if err != nil {
		return err
	}
	return show(c, appendReply{received})
}

func getLog(ctx context.Context, c *call, _ none) error {
	first, err := c.board.Runs.Read(ctx, c.actor, c.r.PathValue("claim"), 0)
	if err != nil {
		return err
	}
	tag := fmt.Sprintf(`"%d"`, first.Version)
	c.w.Header().Set("ETag", "W/"+tag)
	if c.isUnchanged(tag) {
		c.w.WriteHeader(http.StatusNotModified)
		return nil
	}
	download.ServeLog(c.w, c.r, c.board, c.actor, first)
	return nil
}
