package web

import (
	"io"

	"docket/board"
	"docket/board/decision"
	"docket/board/download"
	"docket/board/transfer"
	"docket/web/internal/views"
	decisionview "docket/web/internal/views/decision"
)

func (s *site) routeDecisions(r router) {
	r.get(views.DecisionsPath, s.live(s.showDecisions))
	s.routeDownload(r, views.DecisionsPath+".csv", s.sendDecisions)
	r.get(views.DecisionsPath+"/:decision", s.live(s.showDecision))
	r.form(views.DecisionsPath+"/:decision/blank", s.showBlank, s.blankDecision)
}

func (v visit) decisionFilter() decision.Filter {
	return decision.Filter{
		Project: v.QueryParam("project"), Kind: decision.Kind(v.QueryParam("kind")), State: decision.State(v.QueryParam("outcome")),
		Permissions: decision.Permissions(v.QueryParam("permissions")), DecidedBy: v.QueryParam("decided_by"), AskedBy: v.QueryParam("asked_by"),
		From: v.QueryParam("from"), To: v.QueryParam("to"),
	}
}

func (s *site) showDecisions(v visit) (err error) {
	page := decisionview.List{Address: views.NewAddress(views.DecisionsPath, v.QueryParams())}
	page.People, err = s.board.Decisions.People(v.ctx, v.me)
	if err != nil {
		return err
	}
	page.Page, err = s.board.Decisions.List(v.ctx, v.me, v.decisionFilter(), v.paging())
	if err != nil && board.ErrorOf(err).Code != board.Invalid {
		return err
	}
	if err != nil { // the filters stay on show, so that the wrong one can be changed
		v = v.refused(err)
		page.Draft = v.draft
	}
	return s.show(v, "", page)
}

func (s *site) sendDecisions(v visit) error {
	return s.download(v, "decisions", ".csv", download.CSV, func(w io.Writer) error {
		return transfer.WriteDecisions(v.ctx, w, s.board, v.me, v.decisionFilter())
	})
}

func (s *site) showDecision(v visit) error {
	d, err := s.board.Decisions.Get(v.ctx, v.me, v.Param("decision"))
	if err != nil {
		return err
	}
	return s.show(v, "", decisionview.Page{Decision: d, Flash: v.flash()})
}

// goToKeptDecision leads from the address of a question that was deleted to its decision. If there is none, it returns missing.
func (s *site) goToKeptDecision(v visit, missing error) error {
	if board.ErrorOf(missing).Code != board.NotFound || isScripted(v) { // an open page is told that its question is gone
		return missing
	}
	d, err := s.board.Decisions.Get(v.ctx, v.me, v.Param("question"))
	switch {
	case err == nil:
		return v.goTo(views.DecisionPath(d.ID))
	case board.ErrorOf(err).Code == board.NotFound:
		return missing
	}
	return err
}

func (s *site) showBlank(v visit) error {
	d, err := s.board.Decisions.Get(v.ctx, v.me, v.Param("decision"))
	if err != nil {
		return err
	}
	if v.me.Role() != board.Admin {
		return board.Forbidden.Errorf("Only an admin can blank a decision.")
	}
	return s.show(v, "", decisionview.Blank{Decision: d, Draft: v.draft})
}

func (s *site) blankDecision(v visit) error {
	if err := s.board.BlankDecision(v.ctx, v.me, v.Param("decision")); err != nil {
		return s.showBlank(v.refused(err))
	}
	return v.goTo(views.DecisionBlanked.At(views.DecisionPath(v.Param("decision"))))
}
