package web

import (
	"strconv"

	"docket/web/internal/views"
)

func (s *site) showInsights(v visit) error {
	weeks := views.UsualWeeks
	if asked := v.QueryParam("weeks"); asked != "" {
		weeks, _ = strconv.Atoi(asked) // the board refuses what this gives for anything but a number
	}
	insights, err := s.board.Insights(v.ctx, v.me, v.Param("project"), weeks)
	if err != nil {
		return err
	}
	return s.show(v, insights.Project, views.Insights{Insights: insights})
}
