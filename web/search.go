package web

import (
	"strings"

	"docket/board"
	boardview "docket/web/internal/views/board"
)

func (s *site) showSearch(v visit) (err error) {
	page := boardview.Search{Query: strings.TrimSpace(v.QueryParam("q"))}
	if page.Query != "" {
		page.Found, err = s.board.ListTasks(v.ctx, v.me, board.TaskFilter{Query: page.Query, Project: v.QueryParam("project"), Sort: board.ByKey, Reversed: true, Paging: v.paging()})
		if err != nil {
			v = v.refused(err)
		}
	}
	page.Draft = v.draft
	return s.show(v, "", page)
}
