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

// moveTask moves a card, or replies with a prompt if the board wants the person asked first.
func (s *site) moveTask(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	f, err := s.loadFrame(v, task.Project)
	if err != nil {
		return err
	}
	attempt := board.MoveAttempt{By: v.me, To: f.Column(v.form.Get("column")).Status, FromStatusMenu: v.form.Has("prompt")}
	switch task.PromptBefore(attempt) {
	case board.PromptForQuestion:
		return s.showAsk(v)
	case board.PromptToComplete:
		return s.showAction(board.ActionComplete)(v)
	case board.PromptToCancel:
		return s.showAction(board.ActionCancel)(v)
	case board.PromptToFail:
		return s.showAction(board.ActionFail)(v)
	}
	v.ctx, err = v.contextWithSeen()
	if err != nil {
		return err
	}
	place := taskview.Position(v.form.Get("place"))
	v = v.undoable()
	_, err = s.board.MoveTask(v.ctx, v.me, board.Move{
		Task: task.Key, Column: v.form.Get("column"), Before: v.form.Get("before"), After: v.form.Get("after"),
		Top: place == taskview.Top, Up: place == taskview.Up, Down: place == taskview.Down,
	})
	switch {
	case err == nil:
		return s.goToWithUndo(v, views.TaskPath(task.Key))
	case task.PromptAfter(attempt, err) == board.PromptToComplete:
		return s.promptAgain(v, board.ActionComplete, task, err)
	case v.form.Has("menu"):
		return s.showMove(v.refused(err))
	default:
		return s.showTask(v.refused(err))
	}
}
