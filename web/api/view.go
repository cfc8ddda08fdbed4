package api

import (
	"context"

	"docket/board/wire/record"
)

type viewList struct {
	Views []record.View `json:"views"`
}

func listViews(ctx context.Context, c *call, _ none) error {
	all, err := c.board.Views.Shared(ctx, c.actor, c.r.PathValue("project"))
	if err != nil {
		return err
	}
	return show(c, viewList{record.Each(all, record.SharedView)})
}
