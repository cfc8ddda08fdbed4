package web

import (
	"net/http"
	"time"

	"docket/board"
	"docket/web/internal/views"
	overviewview "docket/web/internal/views/overview"
)

// The lengths of the overview's lists. Some of what is stuck, and claims that wait for an answer, are folded away, so more of those are read.
const (
	questionsShown = 5
	stuckRead      = 30
	claimsRead     = 60
)

func (s *site) showOverview(v visit) (err error) {
	page := overviewview.Overview{
		Address: views.NewAddress("/", v.QueryParams()).Only(overviewview.StuckCursor, overviewview.WorkingCursor),
	}
	f, err := s.loadFrame(v, "")
	if err != nil {
		return err
	}
	page.Needs, err = s.loadNeeds(v, f.Waiting)
	if err != nil {
		return err
	}
	page.Stuck, err = s.board.Stuck(v.ctx, v.me, "", board.Paging{Limit: stuckRead, Cursor: v.QueryParam(overviewview.StuckCursor)})
	if err != nil {
		return err
	}
	page.StuckRows, err = s.stuckRows(v, f, page.Stuck)
	if err != nil {
		return err
	}
	page.Working, err = s.board.Working(v.ctx, v.me, "", board.Paging{Limit: claimsRead, Cursor: v.QueryParam(overviewview.WorkingCursor)})
	if err != nil {
		return err
	}
	page.Budgets, err = s.board.Budgets(v.ctx, v.me)
	if err != nil {
		return err
	}
	page.Schedules, err = s.board.Schedules.Problems(v.ctx, v.me)
	if err != nil {
		return err
	}
	page.Since, err = s.lastLook(v)
	if err != nil {
		return err
	}
	page.Ended, err = s.board.Ended(v.ctx, v.me, "", page.Since)
	if err != nil {
		return err
	}
	if page.IsNew(f) {
		assistants, err := s.board.Assistants(v.ctx, v.me)
		if err != nil {
			return err
		}
		page.HasAssistant = len(assistants) > 0
	}
	return s.send(v, page.In(f))
}

// loadNeeds lists the person's own questions, and then as many of those for anyone as there is room for.
func (s *site) loadNeeds(v visit, forMe int) (overviewview.Needs, error) {
	needs := overviewview.Needs{ForMeCount: forMe}
	mine, err := s.board.Inbox(v.ctx, v.me, board.ForMe, board.Paging{Limit: questionsShown})
	if err != nil {
		return needs, err
	}
	others, err := s.board.Inbox(v.ctx, v.me, board.ForAnyone, board.Paging{Limit: questionsShown})
	if err != nil {
		return needs, err
	}
	needs.ForMe, needs.ForAnyone = mine.Items, views.First(others.Items, questionsShown-len(mine.Items))
	needs.ForAnyoneCount, err = s.board.InboxCount(v.ctx, v.me, board.ForAnyone)
	return needs, err
}

// lastLook is the time from which to show what has ended. A live update is no visit, since nobody may be looking.
// If the visit cannot be stored, as on a full disk, the page is still shown.
func (s *site) lastLook(v visit) (time.Time, error) {
	if v.Request().Method == http.MethodGet && !isScripted(v) {
		since, err := s.board.VisitOverview(v.ctx, v.me)
		if err == nil {
			return since, nil
		}
		s.logServerError(v, board.ErrorOf(err))
	}
	return s.board.LastVisit(v.ctx, v.me)
}

func (s *site) markOverviewSeen(v visit) error {
	if err := s.board.MarkOverviewSeen(v.ctx, v.me); err != nil {
		return err
	}
	return goToOverview(v)
}

func goToOverview(v visit) error { return v.goTo("/") }
