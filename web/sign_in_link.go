package web

import (
	"net/url"

	"docket/board"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

// SignInPath is the path of a link that signs in and goes on to next, for a secret from [board.Board.NewSignInSecret].
func SignInPath(secret, next string) string {
	return "/enter?" + url.Values{"link": {secret}, "next": {next}}.Encode()
}

func (s *site) showEnter(v visit) error {
	secret := v.QueryParam("link")
	link, err := s.board.CheckSignInSecret(v.ctx, secret)
	if err != nil {
		return s.passDeadLink(v, err)
	}
	return s.send(v, accountview.SignInByLink(SignInPath(secret, v.QueryParam("next")), link))
}

func (s *site) enter(v visit) error {
	session, err := s.board.SignInWithSecret(v.ctx, v.QueryParam("link"), v.Request().UserAgent())
	if err != nil {
		return s.passDeadLink(v, err)
	}
	return s.admit(v, session, localPath(v.QueryParam("next"), "/"))
}

// passDeadLink lets a browser that has used its sign-in link open it again.
func (s *site) passDeadLink(v visit, err error) error {
	if _, signedOut := s.person(v); signedOut != nil || board.ErrorOf(err).Code != board.NotFound {
		return err
	}
	return v.goTo(localPath(v.QueryParam("next"), "/"))
}

// showDeadLink leads on somebody who is signed in and opens a used link that sets a password. Anybody else gets the error.
func (s *site) showDeadLink(v visit, err error) error {
	me, signedOut := s.person(v)
	if signedOut != nil || board.ErrorOf(err).Code != board.NotFound {
		return err
	}
	v.draft = views.Draft{}
	return s.send(v, accountview.UsedLink(me.Who()))
}
