package web

import (
	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

func (s *site) showMove(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	return s.show(v, task.Project, taskview.Move{Task: task, Draft: v.draft})
}

// moveTask replies with a prompt where a column needs more than the move says.
func (s *site) moveTask(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	f, err := s.frame(v, task.Project)
	if err != nil {
		return err
	}
	to, open := f.Column(v.form.Get("column")).Status, !task.Status.Ended() && !task.QuestionOnly && !v.me.ReadOnly()
	// A slip in a menu is easier than a slip in a drag.
	slip := v.form.Has("prompt")
	doubtful := slip || task.Status == board.InputRequired || task.SubtaskCounts.Total() > 0
	switch {
	case open && to == board.InputRequired && task.Status != to:
		return s.showAsk(v)
	case open && to == board.Completed && slip:
		return s.showAction(taskview.Complete)(v)
	case open && to == board.Cancelled && doubtful:
		return s.showAction(taskview.Cancel)(v)
	case open && to == board.Failed && doubtful:
		return s.showAction(taskview.Fail)(v)
	}
	if v.ctx, err = v.asSeen(); err != nil {
		return err
	}
	place := taskview.Position(v.form.Get("place"))
	_, err = s.board.MoveTask(v.ctx, v.me, board.Move{
		Task: task.Key, Column: v.form.Get("column"), Before: v.form.Get("before"), After: v.form.Get("after"),
		Top: place == taskview.Top, Up: place == taskview.Up, Down: place == taskview.Down,
	})
	switch {
	case err == nil:
		return v.goTo(views.TaskPath(task.Key))
	case open && to == board.Completed && board.ErrorOf(err).Code == board.Conflict:
		return s.promptAgain(v, taskview.Complete, task, err)
	case v.form.Has("menu"):
		return s.showMove(v.refused(err))
	default:
		return s.showTask(v.refused(err))
	}
}
