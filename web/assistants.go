package web

import (
	"docket/web/internal/views"
)

func (s *site) showAssistants(v visit) error {
	assistants, err := s.board.Assistants(v.ctx, v.me)
	if err != nil {
		return err
	}
	return s.show(v, "", views.Assistants{All: assistants, News: v.news()})
}

func (s *site) showRevoke(v visit) error {
	token, err := s.latestToken(v)
	if err != nil {
		return err
	}
	return s.show(v, "", views.AskToRevoke(token.Assistant))
}

func (s *site) revoke(v visit) error {
	if err := s.board.Revoke(v.ctx, v.me, v.FormValue("assistant")); err != nil {
		return err
	}
	return v.goTo(views.AssistantRevoked.At("/assistants"))
}
