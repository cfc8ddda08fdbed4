package web

import (
	"strconv"

	boardview "docket/web/internal/views/board"
)

func (s *site) showInsights(v visit) error {
	weeks := boardview.DefaultWeeks
	if asked := v.QueryParam("weeks"); asked != "" {
		weeks, _ = strconv.Atoi(asked) // the board refuses what this gives for anything but a number
	}
	insights, err := s.board.Insights(v.ctx, v.me, v.Param("project"), weeks)
	if err != nil {
		return err
	}
	return s.show(v, insights.Project, boardview.Insights{Insights: insights})
}
