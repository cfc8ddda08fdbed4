package web

import (
	"net/http"

	"docket/web/internal/views"
	inboxview "docket/web/internal/views/inbox"
)

// showNewQuestions tells a script which questions have come for the person since the projects' stamps in its query.
func (s *site) showNewQuestions(v visit) error {
	arrived, err := s.board.Arrivals(v.ctx, v.me, views.ReadStamps(v.QueryParams()))
	if err != nil {
		return err
	}
	return v.JSON(http.StatusOK, inboxview.DescribeNewQuestions(arrived))
}
