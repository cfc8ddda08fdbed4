package web

import (
	"docket/board"
	"docket/web/internal/views"
	overviewview "docket/web/internal/views/overview"
)

func (s *site) showMyTasks(v visit) (err error) {
	page := overviewview.MyTasks{Address: views.NewAddress(views.MyTasksPath, v.QueryParams())}
	page.NeedsInput, err = s.myTasks(v, board.InputRequired)
	if err != nil {
		return err
	}
	page.Working, err = s.myTasks(v, board.Working)
	if err != nil {
		return err
	}
	page.Watched, err = s.board.Watches.List(v.ctx, v.me, board.Paging{Limit: pageSize, Cursor: v.QueryParam(overviewview.WatchedParam)})
	if err != nil {
		return err
	}
	return s.show(v, "", page)
}

func (s *site) myTasks(v visit, status board.Status) (board.Page[board.Card], error) {
	return s.board.ListTasks(v.ctx, v.me, board.TaskFilter{
		Assignee: "me", Status: status, Sort: board.ByPriority,
		Paging: board.Paging{Limit: pageSize, Cursor: v.QueryParam(string(status))},
	})
}
