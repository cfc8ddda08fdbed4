package web

import (
	"net/url"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

// SetupPath is the path of the first-run form, for a secret from [account.Service.NewSetupSecret].
func SetupPath(secret string) string {
	return "/setup?link=" + url.QueryEscape(secret)
}

func (s *site) showSetup(v visit) error {
	secret := v.FormValue("link")
	if secret == "" {
		return v.goTo("/")
	}
	if err := s.board.Accounts.CheckSetupSecret(v.ctx, secret); err != nil {
		return s.showUsedLink(v, err)
	}
	return s.send(v, accountview.Setup(secret, s.signOn(), v.draft))
}

func (s *site) setUp(v visit) error {
	session, err := s.board.SetUp(v.ctx, board.Setup{
		Secret:    v.FormValue("link"),
		Admin:     account.NewPerson{Name: v.form.Get("name"), Email: v.form.Get("email"), Password: v.form.Get("password")},
		Project:   board.NewProject{Name: v.form.Get("project_name"), Key: v.form.Get("project_key"), TimeZone: browserZone(v)},
		UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return s.showSetup(v.refused(err))
	}
	if s.board.Accounts.SignOn().NoPasswords {
		return s.startSession(v, session, views.SetUpDone.At("/account"))
	}
	return s.startSession(v, session, "/connect")
}
