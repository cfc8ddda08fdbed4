package web

import (
	"docket/board"
	"docket/web/internal/views"
	boardview "docket/web/internal/views/board"
)

func (s *site) showPipelines(v visit) (err error) {
	page := boardview.Pipelines{Address: views.NewAddress(views.ProjectPath(v.project())+"/pipelines", v.QueryParams())}
	page.Groups, err = s.board.ListTasks(v.ctx, v.me, board.TaskFilter{
		Project: v.project(), OpenGroups: true, IncludeOutlines: true, Paging: v.paging(),
	})
	if err != nil {
		return err
	}
	page.Templates, err = s.board.Templates.List(v.ctx, v.me, v.project())
	if err != nil {
		return err
	}
	return s.show(v, v.project(), page)
}
