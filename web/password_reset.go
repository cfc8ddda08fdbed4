package web

import (
	"docket/board/account"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

func (s *site) makeResetLink(v visit) error {
	newLink, revokes := s.board.Accounts.NewResetLink, v.form.Has(accountview.RevokeField)
	if revokes {
		newLink = s.board.Accounts.NewRevokingResetLink
	}
	link, err := newLink(v.ctx, v.me, v.FormValue("email"))
	if err != nil {
		return s.showManage(v.refused(err))
	}
	return s.show(v, "", accountview.NewResetLink{Link: link, Site: s.publicURL, Revokes: revokes})
}

func (s *site) revokeResetLink(v visit) error {
	return s.backToManage(v, views.ResetRevoked, s.board.Accounts.RevokeResetLink(v.ctx, v.me, v.FormValue("email")))
}

func (s *site) showReset(v visit) error {
	secret := v.QueryParam("link")
	email, err := s.board.Accounts.CheckResetLink(v.ctx, secret)
	if err != nil {
		return s.showUsedLink(v, err)
	}
	return s.send(v, accountview.ResetPassword(secret, email, v.draft))
}

func (s *site) resetPassword(v visit) error {
	session, err := s.board.Accounts.ResetPassword(v.ctx, account.PasswordReset{
		Secret: v.QueryParam("link"), Password: v.form.Get("password"), UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return s.showReset(v.refused(err))
	}
	return s.startSession(v, session, views.PasswordChanged.At("/account"))
}
