package web

import (
	"errors"

	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

// performer does to a task what an action's form asks, and gives the task to show next, if there is one.
type performer func(v visit, task string) (board.Task, error)

func (s *site) performers() map[taskview.Action]performer {
	return map[taskview.Action]performer{
		taskview.Complete: s.finishAs(board.Completed), taskview.Fail: s.finishAs(board.Failed),
		taskview.Cancel: s.cancel(false), taskview.ForceCancel: s.cancel(true),
		taskview.Archive: s.archive(true), taskview.Restore: s.archive(false),
		taskview.TakeBack: func(v visit, task string) (board.Task, error) { return s.board.TakeBack(v.ctx, v.me, task) },
		taskview.Reopen: func(v visit, task string) (board.Task, error) {
			return s.board.Reopen(v.ctx, v.me, task, v.form.Get("note"))
		},
		taskview.Duplicate: func(v visit, task string) (board.Task, error) { return s.board.Duplicate(v.ctx, v.me, task) },
		taskview.Delete: func(v visit, task string) (board.Task, error) {
			return board.Task{}, s.board.DeleteTask(v.ctx, v.me, task)
		},
	}
}

func (s *site) showAction(action taskview.Action) handler {
	return func(v visit) error {
		task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
		if err != nil {
			return err
		}
		return s.showPrompt(v, action, task)
	}
}

func (s *site) showPrompt(v visit, action taskview.Action, task board.Task) error {
	return s.show(v, task.Project, taskview.ActionPrompt{Action: action, Task: task, Draft: v.draft})
}

// promptAgain shows a refused action. Unless the task has changed, it shows the task as it was before the action was
// tried, so that a confirmation covers nothing that came after its message was worked out.
func (s *site) promptAgain(v visit, action taskview.Action, before board.Task, refusal error) error {
	if errors.Is(refusal, board.ErrChanged) {
		return s.showAction(action)(v.refused(refusal))
	}
	return s.showPrompt(v.refused(refusal), action, before)
}

func (s *site) act(action taskview.Action, perform performer) handler {
	return func(v visit) error {
		task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
		if err != nil {
			return err
		}
		if v.ctx, err = v.asSeen(); err != nil {
			return s.promptAgain(v, action, task, err)
		}
		next, err := perform(v, task.Key)
		switch {
		case err != nil:
			return s.promptAgain(v, action, task, err)
		case next.Key == "":
			return v.goTo(views.ProjectPath(task.Project))
		default:
			return v.goTo(views.TaskPath(next.Key))
		}
	}
}

func (s *site) finishAs(status board.Status) performer {
	return func(v visit, task string) (board.Task, error) {
		done, err := s.board.FinishTask(v.ctx, v.me, board.Finish{
			Task: task, Status: status, Summary: v.form.Get("note"), Result: v.form.Get("result"), Confirmed: v.form.Has("confirmed"),
		})
		return done.Task, err
	}
}

func (s *site) cancel(force bool) performer {
	return func(v visit, task string) (board.Task, error) {
		cards, err := s.board.CancelTasks(v.ctx, v.me, board.Cancel{Tasks: []string{task}, Reason: v.form.Get("note"), Force: force})
		if err != nil {
			return board.Task{}, err
		}
		return board.Task{Card: cards[0]}, nil
	}
}

func (s *site) archive(archived bool) performer {
	return func(v visit, task string) (board.Task, error) { return s.board.Archive(v.ctx, v.me, task, archived) }
}
