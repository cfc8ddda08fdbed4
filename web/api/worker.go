package api

import (
	"context"

	"docket/board"
	"docket/board/wire/record"
)

// These routes are for programs such as docket work, which run another program for a task. No tool matches them.

func deferFinish(ctx context.Context, c *call, _ none) error {
	f, err := c.board.DeferFinish(ctx, c.actor, c.r.PathValue("claim"))
	if err != nil {
		return err
	}
	return show(c, record.DeferredFinish(f))
}

func getDeferredFinish(ctx context.Context, c *call, _ none) error {
	f, err := c.board.DeferredFinish(ctx, c.actor, c.r.PathValue("claim"))
	if err != nil {
		return err
	}
	return show(c, record.DeferredFinish(f))
}

func listBaseCommits(ctx context.Context, c *call, _ none) error {
	base, err := c.board.BaseCommits(ctx, c.actor, c.r.PathValue("task"))
	if err != nil {
		return err
	}
	return show(c, record.BaseCommits{
		Commits: record.Each(base.Commits, func(b board.BaseCommit) record.BaseCommit { return record.BaseCommit(b) }),
		Missing: record.Each(base.Missing, func(m board.MissingCommit) record.MissingCommit { return record.MissingCommit(m) }),
	})
}

type abandonedSessionList struct {
	Sessions   []record.AbandonedSession `json:"sessions"`
	NextCursor string                    `json:"next_cursor,omitempty"`
}

func listAbandonedSessions(ctx context.Context, c *call, p paging) error {
	page, err := c.board.Runs.Abandoned(ctx, c.actor, board.Paging(p))
	if err != nil {
		return err
	}
	return show(c, abandonedSessionList{record.Each(page.Items, record.AbandonedSessionOf), page.Next})
}
