package web

import accountview "docket/web/internal/views/account"

func (s *site) showAccountChanges(v visit) error {
	changes, err := s.board.AccountChanges(v.ctx, v.me, v.paging())
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.AccountChanges{Page: changes})
}
