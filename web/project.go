package web

import (
	"docket/board"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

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
