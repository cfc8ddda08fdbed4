package api

import (
	"context"
	"net/http"

	"docket/board/wire/record"
)

type boardArgs struct {
	Project string `arg:"project"`
	Since   string `arg:"since" doc:"A time, a day, or a span such as 24h or 7d. Adds what has changed since then."`
}

func getBoard(ctx context.Context, c *call, a boardArgs) error {
	news, err := c.board.News(ctx, c.actor, a.Project, a.Since)
	if err != nil {
		return err
	}
	o, err := c.board.Overview(ctx, c.actor, a.Project)
	if err != nil {
		return err
	}
	reply := record.Reply{Overview: c.records.Board(o, news)}
	return c.reply(http.StatusOK, c.records.WithMail(reply, c.records.ListedMail(o.Messages)))
}

type projectList struct {
	Projects []record.Project `json:"projects"`
}

type projectListArgs struct {
	Archived bool `arg:"archived" doc:"Lists the archived projects instead."`
}

func listProjects(ctx context.Context, c *call, a projectListArgs) error {
	list := c.board.Projects
	if a.Archived {
		list = c.board.ArchivedProjects
	}
	projects, err := list(ctx, c.actor)
	if err != nil {
		return err
	}
	return show(c, projectList{record.Each(projects, c.records.Project)})
}

type projectReply struct {
	Project record.Project `json:"project"`
}

func getProject(ctx context.Context, c *call, _ none) error {
	o, err := c.board.Overview(ctx, c.actor, c.r.PathValue("project"))
	if err != nil {
		return err
	}
	return show(c, projectReply{c.records.Project(o.Projects[0])})
}
