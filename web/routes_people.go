package web

import (
	"docket/web/internal/sso"
	accountview "docket/web/internal/views/account"
)

func (s *site) routePeople(r router) {
	r.form("/people", s.showPeople, s.invite)
	r.form("/people/revoke-invitation", s.showRevokeInvitation, s.revokeInvitation)
	r.get("/people/manage", s.showManage)
	r.form("/people/role", s.showManage, s.changeRole)
	r.form("/people/disable", s.askAboutAccount(accountview.AskToDisable), s.disable)
	r.form("/people/enable", s.showManage, s.enable)
	r.form("/people/reset", s.showManage, s.makeResetLink)
	r.form("/people/revoke-reset", s.askAboutAccount(accountview.AskToRevokeReset), s.revokeResetLink)
	r.form("/people/revoke-all", s.showRevokeAll, s.revokeAll)
	r.get("/account-changes", s.showAccountChanges)
}

func (s *site) routeOwnAccount(r router) {
	r.form("/account", s.showOwnAccount, s.changeName)
	r.get("/account/password", s.showOwnAccount)
	r.POST("/account/password", s.requireSession(withForm(s.changePassword)))
	r.form("/account/sign-out", s.showSignOutBrowser, s.signOutBrowser)
	r.form("/account/sign-out-others", s.showSignOutOthers, s.signOutOthers)
	s.routeChannels(r, "/account/notifications", s.showOwnNotifications)
}

// routeSignIn adds the pages for somebody who is not signed in.
func (s *site) routeSignIn(r router) {
	r.Match(readMethods, "/setup", s.public(s.showSetup))
	r.POST("/setup", s.public(s.setUp))
	r.GET("/login", s.public(s.showSignIn))
	r.POST("/login", s.public(s.signIn))
	r.POST("/login/again", s.requireSession(withForm(s.signInAgain)))
	r.Match(readMethods, "/enter", s.public(s.showSignInLink))
	r.POST("/enter", s.public(s.signInByLink))
	r.POST("/logout", s.public(s.signOut))
	r.Match(readMethods, "/join", s.public(s.showJoin))
	r.POST("/join", s.public(s.join))
	r.Match(readMethods, "/reset", s.public(s.showReset))
	r.POST("/reset", s.public(s.resetPassword))
}

// routeSignOn adds single sign-on. Its pages are under /login, where [securityHeaders] lets a pop-up that an OAuth client
// opened for consent keep its link to that client.
func (s *site) routeSignOn(r router) {
	if s.sso == nil {
		return
	}
	r.POST("/login/sso", s.public(s.startSignOn))
	r.GET("/login/sso", s.public(s.showSignIn))
	r.GET(sso.CallbackPath, s.public(s.returnFromProvider))
	r.form("/account/link", s.showOwnAccount, s.startLinking)
	r.form("/people/unlink", s.askAboutAccount(accountview.AskToUnlink), s.unlink)
}
