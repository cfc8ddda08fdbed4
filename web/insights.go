package web

import (
	"strconv"

	boardview "docket/web/internal/views/board"
)

func (s *site) showInsights(v visit) error {
	weeks := boardview.DefaultWeeks
	if asked := v.QueryParam("weeks"); asked != "" {
		weeks, _ = strconv.Atoi(asked) // anything but a number gives 0, which the board refuses
	}
	insights, err := s.board.Insights(v.ctx, v.me, v.Param("project"), weeks)
	if err != nil {
		return err
	}
	return s.show(v, insights.Project, boardview.Insights{Insights: insights})
}
