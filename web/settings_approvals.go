package web

import (
	"strconv"

	"docket/board/approval"
	"docket/board/policy"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

func (s *site) showApprovalSettings(v visit) (err error) {
	page := settingsview.Approvals{Flash: v.flash(), Draft: v.draft}
	page.Project, err = s.projectForAdmin(v)
	if err != nil {
		return err
	}
	page.Candidates, err = s.board.PolicyCandidates(v.ctx, v.me, page.Project.Key)
	if err != nil {
		return err
	}
	return s.show(v, page.Project.Key, page)
}

func (s *site) savePolicy(v visit) error {
	// The board reads zero as a removal, which has a page of its own.
	needed, err := strconv.Atoi(v.form.Get("needed"))
	if err != nil || needed == 0 {
		return s.showApprovalSettings(v.refused(errBrokenForm))
	}
	wanted := policy.Policy{Needed: needed, NotOwn: v.form.Has("not_own"), Passkey: v.form.Has("passkey")}
	return s.replacePolicy(v, approval.NewPolicy{Policy: wanted, Approvers: v.form["approver"]}, views.PolicySaved)
}

func (s *site) showRemovePolicy(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, settingsview.AskToRemovePolicy(project))
}

func (s *site) removePolicy(v visit) error {
	return s.replacePolicy(v, approval.NewPolicy{}, views.PolicyRemoved)
}

// replacePolicy is refused if the policy is no longer the one that the form showed.
func (s *site) replacePolicy(v visit, n approval.NewPolicy, done views.Flash) error {
	n.Seen = new(v.seen(settingsview.PolicyField))
	if err := s.board.SetPolicy(v.ctx, v.me, v.Param("project"), n); err != nil {
		return s.showApprovalSettings(v.refused(err))
	}
	return v.goToSettings(settingsview.ApprovalsSection, done)
}
