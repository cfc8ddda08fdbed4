package api

import (
	"context"

	"docket/board/wire/record"
)

type templateList struct {
	Templates []record.Template `json:"templates"`
}

func listTemplates(ctx context.Context, c *call, _ none) error {
	all, err := c.board.Templates.List(ctx, c.actor, c.r.PathValue("project"))
	if err != nil {
		return err
	}
	return show(c, templateList{record.Each(all, record.ListedTemplate)})
}

type templateReply struct {
	Template record.Template `json:"template"`
}

func getTemplate(ctx context.Context, c *call, _ none) error {
	t, err := c.board.Templates.Get(ctx, c.actor, c.r.PathValue("project"), c.r.PathValue("template"))
	if err != nil {
		return err
	}
	return show(c, templateReply{record.WholeTemplate(t)})
}
