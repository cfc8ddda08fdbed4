package web

import (
	"net/http"

	"docket/web/internal/oauth"
	"docket/web/internal/sso"
	"docket/web/internal/static"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

func (s *site) route(r router) {
	r.Match(readMethods, "/healthz", s.health)
	r.Match(readMethods, static.Prefix+"*", serveStatic)

	r.get("/search", s.showSearch)
	r.get("/find", s.showSuggestions)
	r.get("/live", s.streamChanges)
	r.getLive("/inbox", s.showInbox)
	r.get("/inbox/arrivals", s.showNewQuestions)
	r.formLive("/q/:question", s.showQuestion, s.answer)
	r.form("/q/:question/readdress", s.showReaddress, s.readdress)

	s.routeOverview(r)
	s.routeProjects(r)
	s.routeViews(r)
	s.routeTemplates(r)
	s.routeSettings(r)
	s.routeArchive(r)
	s.routeTasks(r)
	s.routeComments(r)
	s.routeRuns(r)
	s.routeDecisions(r)
	s.routeAssistants(r)
	s.routePeople(r)
	s.routeOwnAccount(r)
	s.routePush(r)
	s.routeSignIn(r)
	s.routeSignOn(r)
}

func (s *site) routeOverview(r router) {
	r.getLive("/", s.showOverview)
	r.form("/overview/seen", goToOverview, s.markOverviewSeen)
	r.getLive(views.MyTasksPath, s.showMyTasks)
	r.form(views.WatchPath(":task"), s.showTask, s.setWatching)
	r.form(views.UndoPath(":undo"), goToOverview, s.undo)

	r.form("/t/:task/dismiss", goToOverview, s.dismiss)
	r.form("/t/:task/reassign", s.showReassign, s.reassign)
	r.form("/t/:task/reschedule", s.showReschedule, s.reschedule)
	r.form("/t/:task/unblock", s.showUnblock, s.unblock)
}

func (s *site) routeProjects(r router) {
	r.form("/projects/new", s.showNewProject, s.addProject)
	r.upload("/import", s.showImport, s.importFile)

	r.getLive("/p/:project", s.showBoard)
	r.formLive("/p/:project/list", s.showList, s.bulkAction)
	r.form("/p/:project/new", s.showNewTask, s.createTask)
	r.getLive("/p/:project/pipelines", s.showPipelines)
	r.get("/p/:project/insights", s.showInsights)
	s.routeExports(r)
}

func (s *site) routeTemplates(r router) {
	const templates, schedules = "/p/:project/templates", "/p/:project/schedules"
	r.form("/t/:task/template", s.showSaveTemplate, s.live(s.saveTemplate))
	r.formLive(templates, s.showTemplates, s.addStarter)
	r.getLive(templates+"/started", s.showStarted)

	const one = templates + "/:template"
	r.getLive(one, s.withTemplate(s.showTemplate))
	r.form(one+"/rename", s.withTemplate(s.showRenameTemplate), s.withTemplate(s.renameTemplate))
	r.form(one+"/remove", s.withTemplate(s.showRemoveTemplate), s.withTemplate(s.removeTemplate))
	r.form(one+"/step", s.withTemplate(s.showStep), s.withTemplate(s.saveStep))
	r.form(one+"/step/remove", s.withTemplate(s.showRemoveStep), s.withTemplate(s.removeStep))
	r.form(one+"/start", s.withTemplate(s.showStart), s.withTemplate(s.start))
	r.form(one+"/start-several", s.withTemplate(s.showStartSeveral), s.withTemplate(s.startSeveral))
	r.form(one+"/schedule", s.withTemplate(s.showNewSchedule), s.withTemplate(s.addSchedule))

	r.get(schedules+"/preview", s.showSchedulePreview)
	r.form(schedules+"/:schedule", s.withSchedule(s.showScheduleForm), s.withSchedule(s.changeSchedule))
	r.form(schedules+"/:schedule/pause", s.withSchedule(goToTemplate), s.withSchedule(s.pauseSchedule))
	r.form(schedules+"/:schedule/resume", s.withSchedule(goToTemplate), s.withSchedule(s.resumeSchedule))
	r.form(schedules+"/:schedule/remove", s.withSchedule(s.showRemoveSchedule), s.withSchedule(s.removeSchedule))
}

func (s *site) routeSettings(r router) {
	const settings = "/p/:project/settings"
	r.form(settings, s.showSettings, s.saveSettings)

	r.form(settings+"/access", s.showAccess, s.setMembership)
	r.form(settings+"/access/remove", s.showRemoveMember, s.removeMember)
	r.form(settings+"/access/private", s.showSetPrivate(true), s.setPrivate(true))
	r.form(settings+"/access/open", s.showSetPrivate(false), s.setPrivate(false))

	r.form(settings+"/approvals", s.showApprovalSettings, s.savePolicy)
	r.form(settings+"/approvals/remove", s.showRemovePolicy, s.removePolicy)

	r.form(settings+"/columns", s.showColumnSettings, s.addColumn)
	r.form(settings+"/columns/move", s.showColumnSettings, s.moveColumn)
	r.form(settings+"/columns/edit", s.showEditColumn, s.editColumn)
	r.form(settings+"/columns/remove", s.showRemoveColumn, s.removeColumn)

	r.getLive(settings+"/labels", s.showLabelSettings)
	r.formLive(settings+"/labels/colour", s.showLabelSettings, s.setLabelColour)
	r.form(settings+"/labels/rename", s.showRenameLabel, s.renameLabel)
	r.form(settings+"/labels/delete", s.showDeleteLabel, s.deleteLabel)

	r.form(settings+"/github", s.showGitHubSettings, s.setRepository)
	r.form(settings+"/github/secret", s.showReplaceSecret, s.replaceSecret)
	r.form(settings+"/github/disconnect", s.showDisconnectGitHub, s.disconnectGitHub)

	s.routeChannels(r, settings+"/notifications", s.showNotificationSettings)
	r.formLive(settings+"/notifications/reminder", s.showNotificationSettings, s.saveReminder)
	r.get(settings+"/export", s.showExport)
}

// withOAuth serves OAuth's endpoints outside the pages' middleware, whose cross-site checks are for requests with a cookie.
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

func (s *site) routeTasks(r router) {
	r.getLive("/t/:task", s.showTask)
	r.formLive("/t/:task/edit", s.showEdit, s.editTask)
	r.form("/t/:task/description", s.showEarlierDescription, s.putBackDescription)
	r.form("/t/:task/schema", s.showResultSchema, s.setResultSchema)
	r.form("/t/:task/comment", s.showTask, s.addComment)
	r.form("/t/:task/update", s.showTask, s.updateTask)
	r.form("/t/:task/order", s.showTask, s.orderSteps)
	r.form("/t/:task/send", s.showSend, s.sendTree)
	r.form("/t/:task/move", s.showMove, s.moveTask)
	r.get("/t/:task/actions", s.showTaskActions)
	r.form("/t/:task/ask", s.showAsk, s.ask)
	for action, perform := range s.taskActions() {
		r.form("/t/:task/"+string(action), s.showAction(action), s.performAction(action, perform))
	}

	r.upload("/t/:task/attachments", s.showTask, s.upload)
	r.form("/t/:task/detach", s.showTask, s.removeAttachment)
	r.get("/attachments/:attachment", s.sendAttachment)
	r.get("/attachments/:attachment/diff", s.showDiff)
}

func (s *site) routeAssistants(r router) {
	r.get("/assistants", s.showAssistants)
	r.get(views.PermissionsPath, s.showPermissions)
	r.form(views.PermissionsPath+"/:permission", s.showPermission, s.revokePermission)
	r.form("/connect", s.showConnect, s.addToken)
	r.get("/connect/status", s.showFirstCall)
	r.form("/connect/revoke", s.showRevoke, s.revoke)
	if s.oauth != nil {
		r.form(oauth.AuthorizePath, s.withOAuthRequest(s.showConsent), s.withOAuthRequest(s.consent))
	}
}

// routeChannels adds a page that lists channels, with their forms. They are a project's if the path names one, and otherwise the person's own.
func (s *site) routeChannels(r router, path string, list handler) {
	r.getLive(path, list)
	list = s.live(list)
	r.POST(path, s.private(s.addChannel(list)))
	r.form(path+"/test", list, s.testChannel(list))
	r.form(path+"/switch-on", list, s.changeChannel(list, s.board.Notifications.SwitchOnChannel, views.ChannelSwitchedOn))
	r.form(path+"/resend", list, s.changeChannel(list, s.board.Notifications.ResendConfirmation, views.ConfirmationSent))
	r.form(path+"/confirm", s.showConfirmChannel, s.confirmChannel(list))
	r.form(path+"/remove", s.showRemoveChannel, s.changeChannel(list, s.board.Notifications.RemoveChannel, views.ChannelRemoved))
}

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
	r.form("/people/remove-passkeys", s.askAboutAccount(accountview.AskToRemovePasskeys), s.removePasskeysOf)
	r.get("/account-changes", s.showAccountChanges)
}

func (s *site) routeOwnAccount(r router) {
	r.form("/account", s.showOwnAccount, s.changeName)
	r.form("/account/time-zone", s.showOwnAccount, s.changeTimeZone)
	r.get("/account/password", s.showOwnAccount)
	r.POST("/account/password", s.requireSession(s.withForm(s.changePassword)))
	r.form("/account/passkeys", s.showOwnAccount, s.startAddingPasskey)
	r.form("/account/passkeys/add", s.showOwnAccount, s.addPasskey)
	r.form("/account/passkeys/rename", s.showRenamePasskey, s.renamePasskey)
	r.form("/account/passkeys/remove", s.showRemovePasskey, s.removePasskey)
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
	r.GET("/login/passkey", s.public(s.showSignIn))
	r.POST("/login/passkey", s.public(s.signInWithPasskey))
	r.POST("/login/again", s.requireSession(s.withForm(s.signInAgain)))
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
