package web

import (
	"net/http"

	"docket/web/internal/views"
	inboxview "docket/web/internal/views/inbox"
)

// showArrivals tells a script of the questions that have come for the person. Its query holds the stamps of an earlier pulse.
func (s *site) showArrivals(v visit) error {
	arrived, err := s.board.Arrivals(v.ctx, v.me, views.ReadStamps(v.QueryParams()))
	if err != nil {
		return err
	}
	return v.JSON(http.StatusOK, inboxview.DescribeNewQuestions(arrived))
}
