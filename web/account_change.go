package web

import "docket/web/internal/views"

func (s *site) showAccountChanges(v visit) error {
	changes, err := s.board.Accounts.Changes(v.ctx, v.me, v.paging())
	if err != nil {
		return err
	}
	return s.show(v, "", views.AccountChanges{Page: changes})
}
