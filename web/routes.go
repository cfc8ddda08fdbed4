package web

import (
	"net/http"

	"docket/board/transfer"
	"docket/web/internal/oauth"
	"docket/web/internal/sso"
	"docket/web/internal/static"
	"docket/web/internal/views"
)

func (s *site) route(r router) {
	r.Match(reads, "/healthz", s.health)
	r.Match(reads, static.Prefix+"*", serveStatic)

	r.get("/", s.showHome)
	r.get("/search", s.showSearch)
	r.get("/live", s.streamPulse)
	r.get("/inbox", s.live(s.showInbox))
	r.get("/inbox/arrivals", s.showArrivals)
	r.form("/q/:question", s.live(s.showQuestion), s.answer)

	s.routeProjects(r)
	s.routeSettings(r)
	s.routeTasks(r)
	s.routeAssistants(r)
	s.routePeople(r)
	s.routeOwnAccount(r)
	s.routeWaysIn(r)
	s.routeSignOn(r)
}

func (s *site) routeProjects(r router) {
	r.form("/projects/new", s.showNewProject, s.addProject)
	r.upload("/import", s.showImport, s.importFile)

	r.get("/p/:project", s.live(s.showLanes))
	r.form("/p/:project/list", s.live(s.showList), s.changeMany)
	r.form("/p/:project/new", s.showNewTask, s.createTask)
	r.get("/p/:project/insights", s.showInsights)
	r.get("/p/:project/export.json", s.export(".json", "application/json", transfer.WriteJSON))
	r.get("/p/:project/export.csv", s.export(".csv", "text/csv; charset=utf-8", transfer.WriteCSV))
}

func (s *site) routeSettings(r router) {
	const settings = "/p/:project/settings"
	r.form(settings, s.showSettings, s.saveSettings)

	r.form(settings+"/access", s.showAccess, s.setMembership)
	r.form(settings+"/access/remove", s.showRemoveMember, s.removeMember)
	r.form(settings+"/access/private", s.showSetPrivate(true), s.setPrivate(true))
	r.form(settings+"/access/open", s.showSetPrivate(false), s.setPrivate(false))

	r.form(settings+"/columns", s.showColumnSettings, s.addColumn)
	r.form(settings+"/columns/move", s.showColumnSettings, s.moveColumn)
	r.form(settings+"/columns/edit", s.showEditColumn, s.editColumn)
	r.form(settings+"/columns/remove", s.showRemoveColumn, s.removeColumn)

	r.get(settings+"/labels", s.showLabelSettings)
	r.form(settings+"/labels/rename", s.showRenameLabel, s.renameLabel)
	r.form(settings+"/labels/delete", s.showDeleteLabel, s.deleteLabel)

	s.routeChannels(r, settings+"/notifications", s.showNotificationSettings)
	r.form(settings+"/notifications/reminder", s.live(s.showNotificationSettings), s.saveReminder)
	r.get(settings+"/export", s.showExport)
}

func (s *site) routeTasks(r router) {
	r.get("/t/:task", s.live(s.showTask))
	r.form("/t/:task/edit", s.live(s.showEdit), s.editTask)
	r.form("/t/:task/comment", s.showTask, s.addComment)
	r.form("/t/:task/update", s.showTask, s.updateTask)
	r.form("/t/:task/move", s.showMove, s.moveTask)
	r.form("/t/:task/ask", s.showAsk, s.ask)
	for action, perform := range s.performers() {
		r.form("/t/:task/"+string(action), s.showAction(action), s.act(action, perform))
	}

	r.upload("/t/:task/attachments", s.showTask, s.upload)
	r.form("/t/:task/detach", s.showTask, s.removeAttachment)
	r.get("/attachments/:attachment", s.sendAttachment)
}

func (s *site) routeAssistants(r router) {
	r.get("/assistants", s.showAssistants)
	r.form("/connect", s.showConnect, s.addToken)
	r.get("/connect/status", s.showFirstCall)
	r.form("/connect/revoke", s.showRevoke, s.revoke)
	if s.oauth != nil {
		r.form(oauth.AuthorizePath, s.requested(s.showConsent), s.requested(s.consent))
	}
}

func (s *site) routePeople(r router) {
	r.form("/people", s.showPeople, s.invite)
	r.form("/people/revoke-invitation", s.showRevokeInvitation, s.revokeInvitation)
	r.get("/people/manage", s.showManage)
	r.form("/people/role", s.showManage, s.changeRole)
	r.form("/people/disable", s.askAboutAccount(views.AskToDisable), s.disable)
	r.form("/people/enable", s.showManage, s.enable)
	r.form("/people/reset", s.showManage, s.makeResetLink)
	r.form("/people/revoke-reset", s.askAboutAccount(views.AskToRevokeReset), s.revokeResetLink)
	r.get("/account-changes", s.showAccountChanges)
}

func (s *site) routeOwnAccount(r router) {
	r.form("/account", s.showOwnAccount, s.changeName)
	r.form("/account/password", s.showOwnAccount, s.changePassword)
	r.form("/account/sign-out", s.showSignOutBrowser, s.signOutBrowser)
	r.form("/account/sign-out-others", s.showSignOutOthers, s.signOutOthers)
	s.routeChannels(r, "/account/notifications", s.showOwnNotifications)
}

// routeWaysIn adds the pages for somebody who is not signed in.
func (s *site) routeWaysIn(r router) {
	r.GET("/setup", s.public(s.showSetup))
	r.POST("/setup", s.public(s.setUp))
	r.GET("/login", s.public(s.showSignIn))
	r.POST("/login", s.public(s.signIn))
	r.GET("/enter", s.public(s.enter))
	r.POST("/logout", s.public(s.signOut))
	r.Match(reads, "/join", s.public(s.showJoin))
	r.POST("/join", s.public(s.join))
	r.Match(reads, "/reset", s.public(s.showReset))
	r.POST("/reset", s.public(s.resetPassword))
}

// The trip's pages are under /login, where a window that a client opened for consent keeps its opener.
func (s *site) routeSignOn(r router) {
	if s.sso == nil {
		return
	}
	r.POST("/login/sso", s.public(s.startSignOn))
	r.GET("/login/sso", s.public(s.showSignIn))
	r.GET(sso.CallbackPath, s.public(s.returnFromProvider))
	r.form("/account/link", s.showOwnAccount, s.startLinking)
	r.form("/people/unlink", s.askAboutAccount(views.AskToUnlink), s.unlink)
}

// routeChannels adds a page that lists channels, with their forms. They are a project's if the path names one, and otherwise the person's own.
func (s *site) routeChannels(r router, path string, list handler) {
	list = s.live(list)
	r.form(path, list, s.addChannel(list))
	r.form(path+"/test", list, s.testChannel(list))
	r.form(path+"/remove", s.showRemoveChannel, s.removeChannel(list))
}

// withOAuth keeps the protocol's addresses apart from the pages, whose guards are for requests with a cookie.
func (s *site) withOAuth(pages http.Handler) http.Handler {
	if s.oauth == nil {
		return pages
	}
	mux := http.NewServeMux()
	mux.Handle("/", pages)
	mux.Handle(oauth.AuthorizePath, pages)
	mux.Handle("/oauth/", s.oauth)
	mux.Handle("/.well-known/", s.oauth)
	return mux
}
