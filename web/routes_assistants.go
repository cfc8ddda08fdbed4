package web

import (
	"docket/web/internal/oauth"
	"docket/web/internal/views"
)

func (s *site) routeAssistants(r router) {
	r.get("/assistants", s.showAssistants)
	r.form("/connect", s.showConnect, s.addToken)
	r.get("/connect/status", s.showFirstCall)
	r.form("/connect/revoke", s.showRevoke, s.revoke)
	if s.oauth != nil {
		r.form(oauth.AuthorizePath, s.withOAuthRequest(s.showConsent), s.withOAuthRequest(s.consent))
	}
}

// routeChannels adds a page that lists channels, with their forms. They are a project's if the path names one, and otherwise the person's own.
func (s *site) routeChannels(r router, path string, list handler) {
	list = s.live(list)
	r.form(path, list, s.addChannel(list))
	r.form(path+"/test", list, s.testChannel(list))
	r.form(path+"/switch-on", list, s.changeChannel(list, s.board.SwitchOnChannel, views.ChannelSwitchedOn))
	r.form(path+"/resend", list, s.changeChannel(list, s.board.ResendConfirmation, views.ConfirmationSent))
	r.form(path+"/confirm", s.showConfirmChannel, s.confirmChannel(list))
	r.form(path+"/remove", s.showRemoveChannel, s.changeChannel(list, s.board.RemoveChannel, views.ChannelRemoved))
}
