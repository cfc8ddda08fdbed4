package web

import (
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

func (s *site) showAssistants(v visit) error {
	assistants, err := s.board.Assistants(v.ctx, v.me)
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.Assistants{All: assistants, Flash: v.flash()})
}

// showRevoke asks about one token if the request names it, and otherwise about the whole assistant.
func (s *site) showRevoke(v visit) error {
	token, all, err := s.namedToken(v)
	if err != nil {
		return err
	}
	if v.QueryParams().Has("token") {
		return s.show(v, "", accountview.AskToRevokeToken(token, token.IsLastOf(all, s.board.Now())))
	}
	return s.show(v, "", accountview.AskToRevokeAssistant(token.Assistant))
}

func (s *site) revoke(v visit) error {
	if v.QueryParams().Has("token") {
		if err := s.board.Accounts.RevokeToken(v.ctx, v.me, v.FormValue("assistant"), v.QueryParam("token")); err != nil {
			return err
		}
		return v.goTo(views.TokenRevoked.At("/assistants"))
	}
	if err := s.board.Accounts.Revoke(v.ctx, v.me, v.FormValue("assistant")); err != nil {
		return err
	}
	return v.goTo(views.AssistantRevoked.At("/assistants"))
}
