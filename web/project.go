package web

import (
	"strings"

	"docket/board"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

// projectsPageSize is the length of a page of projects.
const projectsPageSize = 100

func (s *site) showProjects(v visit) (err error) {
	page := boardview.Projects{Query: strings.TrimSpace(v.QueryParam("q"))}
	page.Found, err = s.board.ProjectNames(v.ctx, v.me, board.ProjectSearch{Text: page.Query, After: v.paging().Cursor, Limit: projectsPageSize + 1})
	if err != nil {
		return err
	}
	if len(page.Found) > projectsPageSize {
		page.Found, page.Next = page.Found[:projectsPageSize], page.Found[projectsPageSize-1].Key
	}
	return s.show(v, "", page)
}

func (s *site) showNewProject(v visit) error {
	return s.show(v, "", boardview.NewProject{Draft: v.draft})
}

func (s *site) addProject(v visit) error {
	project, err := s.board.AddProject(v.ctx, v.me, board.NewProject{
		Name: v.form.Get("project_name"), Key: v.form.Get("project_key"),
		Private: v.form.Has("private"), NeedsReview: v.form.Has("needs_review"),
	})
	if err != nil {
		return s.showNewProject(v.refused(err))
	}
	return v.goTo(views.ProjectPath(project.Key))
}
