package web

import (
	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

func (s *site) showEdit(v visit) error { return s.showTaskPage(v, true) }

func textFrom(field func(name string) string) board.TaskText {
	return board.TaskText{Title: field("title"), Description: field("description")}
}

func (s *site) editTask(v visit) error {
	task, err := s.board.EditText(v.ctx, v.me, v.Param("task"), textFrom(v.seen), textFrom(v.form.Get))
	if err != nil {
		return s.showEdit(v.refused(err))
	}
	return v.goTo(views.TaskPath(task.Key))
}

func (s *site) showEarlierDescription(v visit) (err error) {
	page := taskview.EarlierDescription{Event: v.QueryParam("event"), Draft: v.draft}
	page.Task, err = s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	page.Earlier, err = s.board.EarlierDescription(v.ctx, v.me, page.Task.Key, page.Event)
	if err != nil {
		return err
	}
	return s.show(v, page.Task.Project, page)
}

func (s *site) putBackDescription(v visit) error {
	task, err := s.board.PutBackDescription(v.ctx, v.me, v.Param("task"), v.QueryParam("event"), v.seen("description"))
	if err != nil {
		return s.showEarlierDescription(v.refused(err))
	}
	return v.goTo(views.TaskPath(task.Key))
}

func (s *site) showResultSchema(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	return s.show(v, task.Project, taskview.ResultSchema{Task: task, Draft: v.draft})
}

func (s *site) setResultSchema(v visit) error {
	task, err := s.board.SetResultSchema(v.ctx, v.me, v.Param("task"), v.seen("schema"), v.form.Get("result_schema"))
	if err != nil {
		return s.showResultSchema(v.refused(err))
	}
	return v.goTo(views.TaskPath(task.Key))
}
