package web

import (
	"net/http"

	"docket/web/internal/oauth"
	"docket/web/internal/static"
)

func (s *site) route(r router) {
	r.Match(readMethods, "/healthz", s.health)
	r.Match(readMethods, static.Prefix+"*", serveStatic)

	r.get("/", s.showHome)
	r.get("/search", s.showSearch)
	r.get("/live", s.streamChanges)
	r.get("/inbox", s.live(s.showInbox))
	r.get("/inbox/arrivals", s.showNewQuestions)
	r.form("/q/:question", s.live(s.showQuestion), s.answer)
	r.form("/q/:question/readdress", s.live(s.showQuestion), s.readdress)

	s.routeProjects(r)
	s.routeSettings(r)
	s.routeTasks(r)
	s.routeAssistants(r)
	s.routePeople(r)
	s.routeOwnAccount(r)
	s.routeSignIn(r)
	s.routeSignOn(r)
}

func (s *site) routeProjects(r router) {
	r.form("/projects/new", s.showNewProject, s.addProject)
	r.upload("/import", s.showImport, s.importFile)

	r.get("/p/:project", s.live(s.showBoard))
	r.form("/p/:project/list", s.live(s.showList), s.bulkAction)
	r.form("/p/:project/new", s.showNewTask, s.createTask)
	r.get("/p/:project/insights", s.showInsights)
	s.routeExports(r)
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
