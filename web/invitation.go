package web

import (
	"slices"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

// invite replies with the link itself, as addToken does with a token.
func (s *site) invite(v visit) error {
	link, err := s.board.Accounts.Invite(v.ctx, v.me, v.form.Get("email"), board.Role(v.form.Get("role")))
	if err != nil {
		return s.showPeople(v.refused(err))
	}
	return s.show(v, "", accountview.NewInvitation{Link: link, Site: s.publicURL, SignOn: s.signOn()})
}

func (s *site) showRevokeInvitation(v visit) error {
	invitations, err := s.board.Accounts.Invitations(v.ctx, v.me)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(invitations, func(i account.Invitation) bool { return i.Email == v.FormValue("email") })
	if i < 0 {
		return &board.Error{Code: board.NotFound, Message: "No invitation for that address is open. It may have been accepted."}
	}
	return s.show(v, "", accountview.AskToRevokeInvitation(invitations[i]))
}

func (s *site) revokeInvitation(v visit) error {
	if err := s.board.Accounts.RevokeInvitation(v.ctx, v.me, v.FormValue("email")); err != nil {
		return err
	}
	return v.goTo(views.InvitationRevoked.At("/people"))
}

func (s *site) showJoin(v visit) error { return s.showInvitation(v, v.QueryParam("link")) }

func (s *site) showInvitation(v visit, secret string) error {
	invitation, err := s.board.Accounts.CheckInvitation(v.ctx, secret)
	if err != nil {
		return s.showUsedLink(v, err)
	}
	return s.send(v, accountview.Join(secret, invitation, s.signOn(), v.draft))
}

func (s *site) join(v visit) error {
	session, err := s.board.Accounts.AcceptInvitation(v.ctx, account.Acceptance{
		Secret: v.QueryParam("link"), Name: v.form.Get("name"), Password: v.form.Get("password"), UserAgent: v.Request().UserAgent(),
	})
	if err != nil {
		return s.showJoin(v.refused(err))
	}
	return s.startSession(v, session, "/")
}
