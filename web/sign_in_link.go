package web

import (
	"net/url"

	"docket/board"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

// SignInPath is the path of a link that signs in and goes on to next, for a secret from [account.Service.NewSignInSecret].
func SignInPath(secret, next string) string {
	return "/enter?" + url.Values{"link": {secret}, "next": {next}}.Encode()
}

func (s *site) showSignInLink(v visit) error {
	secret := v.QueryParam("link")
	link, err := s.board.Accounts.CheckSignInSecret(v.ctx, secret)
	if err != nil {
		return s.skipUsedLink(v, err)
	}
	return s.send(v, accountview.SignInByLink(SignInPath(secret, v.QueryParam("next")), link))
}

func (s *site) signInByLink(v visit) error {
	session, err := s.board.Accounts.SignInWithSecret(v.ctx, v.QueryParam("link"), v.Request().UserAgent())
	if err != nil {
		return s.skipUsedLink(v, err)
	}
	return s.startSession(v, session, localPath(v.QueryParam("next"), "/"))
}

// skipUsedLink sends somebody who is signed in on to the page that a used sign-in link leads to. Anybody else gets the error.
func (s *site) skipUsedLink(v visit, err error) error {
	if _, sessionErr := s.signedInPerson(v); sessionErr != nil || board.ErrorOf(err).Code != board.NotFound {
		return err
	}
	return v.goTo(localPath(v.QueryParam("next"), "/"))
}

// showUsedLink tells somebody who is signed in that a setup, invitation or reset link has been used. Anybody else gets the error.
func (s *site) showUsedLink(v visit, err error) error {
	me, sessionErr := s.signedInPerson(v)
	if sessionErr != nil || board.ErrorOf(err).Code != board.NotFound {
		return err
	}
	v.draft = views.Draft{}
	return s.send(v, accountview.UsedLink(me.Who()))
}
