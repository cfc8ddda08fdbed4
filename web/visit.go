package web

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"docket/board"
	"docket/board/reference"
	"docket/board/wire"
	"docket/web/internal/markdown"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// visit is one request for a page: echo's context, the person who makes it and the form that they posted.
// Handlers take it by value, so a change to it reaches only what they call.
type visit struct {
	echo.Context
	ctx  context.Context
	me   board.Actor
	form url.Values
	// draft is set once the board has refused the form.
	draft views.Draft
	// canStoreProof is set if the browser itself sent the form and runs scripts. It can then be given a page
	// that stores a new session's proof.
	canStoreProof bool
}

type handler func(visit) error

// refused returns the visit with a draft, so that the form's page shows what was typed and why it was refused.
func (v visit) refused(err error) visit {
	v.draft = views.Draft{Values: v.form, Refusal: board.ErrorOf(err)}
	return v
}

func (v visit) goTo(path string) error {
	return v.Redirect(http.StatusSeeOther, path)
}

// bareFrame is a frame without what the sidebar shows.
func (s *site) bareFrame(v visit, project string) frame.Frame {
	f := frame.Frame{Me: v.me, ProjectKey: project, Path: v.Request().URL.Path, MainOnly: v.Request().Header.Get(updateHeader) != ""}
	f.Reader = &frame.ProjectReader{
		Find: func(key string) (board.Project, error) { return s.board.ProjectByKey(v.ctx, v.me, key) },
		List: func(search board.ProjectSearch) ([]board.ProjectName, error) {
			return s.board.ProjectNames(v.ctx, v.me, search)
		},
	}
	if f.Project().IsArchived() {
		f.Me = f.Me.AsReader()
	}
	return f
}

// loadFrame loads what the sidebar shows. project is the key of the one that the page belongs to, if any.
func (s *site) loadFrame(v visit, project string) (f frame.Frame, err error) {
	f = s.bareFrame(v, project)
	if f.MainOnly && project != "" {
		return f, nil // which also keeps what is personal out of a shared update
	}
	names, err := f.Reader.List(board.ProjectSearch{Limit: frame.SidebarProjects + 1})
	if err != nil {
		return f, err
	}
	f.Projects, f.MoreProjects = views.First(names, frame.SidebarProjects), len(names) > frame.SidebarProjects
	archived, err := f.Reader.List(board.ProjectSearch{Archived: true, Limit: 1})
	if err != nil {
		return f, err
	}
	f.HasArchived = len(archived) > 0
	f.ViewID = v.QueryParam(views.ViewParam)
	f.Views, err = s.board.Views.Links(v.ctx, v.me)
	if err != nil {
		return f, err
	}
	f.Undo, err = s.loadUndoToast(v)
	if err != nil {
		return f, err
	}
	f.Waiting, err = s.board.InboxCount(v.ctx, v.me, board.ForMe)
	return f, err
}

// show sends a page beside the sidebar.
func (s *site) show(v visit, project string, page frame.Page) error {
	f, err := s.loadFrame(v, project)
	if err != nil {
		return err
	}
	return s.send(v, page.In(f))
}

// send renders the whole page before it writes any, so that an error cannot leave half a page. A refused form sets the status.
func (s *site) send(v visit, page templ.Component) error {
	v = s.withConfirmation(v)
	if r := v.Request(); r.Method == http.MethodPost && !isScripted(v) {
		v.ctx = frame.WithPostedFrom(v.ctx, referringPath(r))
	}
	findTasks := func(keys []string) ([]reference.Task, error) { return s.board.References.Find(v.ctx, v.me, keys) }
	v.ctx = views.WithTexts(v.ctx, &markdown.Page{FindTasks: findTasks})
	var body bytes.Buffer
	if err := page.Render(views.WithNow(v.ctx, s.now(v)), &body); err != nil {
		return err
	}
	status := http.StatusOK
	if refusal := v.draft.Refusal; refusal != nil {
		status = wire.Status(refusal.Code)
		s.logServerError(v, refusal)
	}
	return v.HTMLBlob(status, body.Bytes())
}

// pageSize is the length of a column, and of every other list that is read a page at a time.
const pageSize = 30

func (v visit) paging() board.Paging {
	return board.Paging{Limit: pageSize, Cursor: v.QueryParam("after")}
}

func (v visit) project() string { return strings.ToUpper(v.Param("project")) }

func (v visit) filter(a views.Address) board.TaskFilter {
	f := board.TaskFilter{
		Project: v.project(), Query: strings.TrimSpace(a.Get("q")), Assignee: a.Get("assignee"), Label: a.Get("label"),
		Priority: board.Priority(a.Get("priority")), Status: board.Status(a.Get("status")),
		Due: board.DueFilter(a.Get("due")), Blocked: a.Get("blocked") != "", Parent: a.Get("parent"),
	}
	if f.Assignee == views.Nobody {
		f.Assignee, f.Unassigned = "", true
	}
	if a.Get("ready") != "" {
		f.Ready = new(true)
	}
	return f
}

// flash is the message of the form that redirected here, if any.
func (v visit) flash() views.Flash { return views.Flash(v.QueryParam("done")) }
