package web

import (
	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

func (s *site) showNewTask(v visit) error {
	choices, err := s.loadChoices(v, v.project())
	if err != nil {
		return err
	}
	return s.show(v, v.project(), taskview.NewTask{Choices: choices, Draft: v.draft})
}

func (s *site) createTask(v visit) error {
	retries, err := typedRetries(v.form)
	if err != nil {
		return s.showNewTask(v.refused(err))
	}
	task, err := s.board.CreateTask(v.ctx, v.me, board.NewTask{
		Project:     v.Param("project"),
		Title:       v.form.Get("title"),
		Description: v.form.Get("description"),
		Column:      v.form.Get("column"),
		Priority:    board.Priority(v.form.Get("priority")),
		Assignee:    v.form.Get("assignee"),
		Due:         v.form.Get("due"),
		Labels:      typedLabels(v.form.Get("labels")),
		NeedsReview: v.form.Has("needs_review"),
		Retries:     retries,
	})
	if err != nil {
		return s.showNewTask(v.refused(err))
	}
	if isScripted(v) {
		return v.goTo(views.TaskPath(task.Key)) // a script does not follow this, but reads the new key from it
	}
	return v.goTo(localPath(v.form.Get("back"), views.TaskPath(task.Key)))
}
