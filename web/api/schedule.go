package api

import (
	"context"

	"docket/board/wire/record"
)

type scheduleList struct {
	Schedules []record.Schedule `json:"schedules"`
}

func listSchedules(ctx context.Context, c *call, _ none) error {
	all, err := c.board.Schedules.List(ctx, c.actor, c.r.PathValue("project"))
	if err != nil {
		return err
	}
	return show(c, scheduleList{record.Each(all, record.ScheduleOf)})
}
