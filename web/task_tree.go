package web

import (
	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

// orderSteps moves one step, and leads back to its parent's page.
func (s *site) orderSteps(v visit) error {
	parent, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	change := board.TaskChange{Task: v.form.Get("step"), Before: v.form.Get("before"), After: v.form.Get("after")}
	if _, err := s.board.UpdateTask(v.ctx, v.me, change); err != nil {
		return s.showTask(v.refused(err))
	}
	return v.goTo(views.TaskPath(parent.Key) + "#subtasks")
}

func (s *site) showSend(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	return s.show(v, task.Project, taskview.Send{Task: task, Draft: v.draft})
}

func (s *site) sendTree(v visit) error {
	ctx, err := v.contextWithSeen()
	if err != nil {
		return s.showSend(v.refused(err))
	}
	made, err := s.board.SendTree(ctx, v.me, v.Param("task"), v.form.Get("project"))
	if err != nil {
		return s.showSend(v.refused(err))
	}
	return v.goTo(views.TaskPath(made.Key))
}
