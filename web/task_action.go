package web

import (
	"errors"

	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

// actionFunc performs an action on a task. It returns the task to show next, or the zero Task if it deleted the task.
type actionFunc func(v visit, task string) (board.Task, error)

func (s *site) taskActions() map[board.TaskAction]actionFunc {
	return map[board.TaskAction]actionFunc{
		board.ActionComplete: s.finishAs(board.Completed), board.ActionFail: s.finishAs(board.Failed),
		board.ActionCancel: s.cancel(false), board.ActionForceCancel: s.cancel(true),
		board.ActionArchive: s.archive(true), board.ActionRestore: s.archive(false),
		board.ActionPause: s.setPaused(true), board.ActionResume: s.setPaused(false),
		board.ActionGroup: s.setGroup(true), board.ActionUngroup: s.setGroup(false),
		board.ActionTakeBack: func(v visit, task string) (board.Task, error) { return s.board.TakeBack(v.ctx, v.me, task) },
		board.ActionReopen: func(v visit, task string) (board.Task, error) {
			return s.board.Reopen(v.ctx, v.me, task, v.form.Get("note"))
		},
		board.ActionRetrySteps: func(v visit, task string) (board.Task, error) { return s.board.RetryFailedSteps(v.ctx, v.me, task) },
		board.ActionDuplicate:  func(v visit, task string) (board.Task, error) { return s.board.Duplicate(v.ctx, v.me, task) },
		board.ActionDelete: func(v visit, task string) (board.Task, error) {
			return board.Task{}, s.board.DeleteTask(v.ctx, v.me, task)
		},
	}
}

func (s *site) showAction(action board.TaskAction) handler {
	return func(v visit) error {
		task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
		if err != nil {
			return err
		}
		return s.showPrompt(v, action, task)
	}
}

func (s *site) showPrompt(v visit, action board.TaskAction, task board.Task) error {
	return s.show(v, task.Project, taskview.ActionPrompt{Action: action, Task: task, Draft: v.draft})
}

// promptAgain shows an action's prompt again after a refusal. Unless the task has changed, it shows the task as it was read
// before the attempt, so that confirming covers only what the refusal's message was about.
func (s *site) promptAgain(v visit, action board.TaskAction, before board.Task, refusal error) error {
	if errors.Is(refusal, board.ErrChanged) {
		return s.showAction(action)(v.refused(refusal))
	}
	return s.showPrompt(v.refused(refusal), action, before)
}

func (s *site) performAction(action board.TaskAction, perform actionFunc) handler {
	return func(v visit) error {
		task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
		if err != nil {
			return err
		}
		v.ctx, err = v.contextWithSeen()
		if err != nil {
			return s.promptAgain(v, action, task, err)
		}
		if action == board.ActionArchive {
			v = v.undoable()
		}
		next, err := perform(v, task.Key)
		switch {
		case err != nil:
			return s.promptAgain(v, action, task, err)
		case next.Key == "":
			return v.goTo(views.TaskDeleted.At(views.ProjectPath(task.Project)))
		default:
			return s.goToWithUndo(v, localPath(v.form.Get("back"), views.TaskPath(next.Key)))
		}
	}
}

func (s *site) finishAs(status board.Status) actionFunc {
	return func(v visit, task string) (board.Task, error) {
		done, err := s.board.FinishTask(v.ctx, v.me, board.Finish{
			Task: task, Status: status, Summary: v.form.Get("note"), Result: v.form.Get("result"), Confirmed: v.form.Has("confirmed"),
		})
		return done.Task, err
	}
}

func (s *site) cancel(force bool) actionFunc {
	return func(v visit, task string) (board.Task, error) {
		cards, err := s.board.CancelTasks(v.ctx, v.me, board.Cancel{Tasks: []string{task}, Reason: v.form.Get("note"), Force: force})
		if err != nil {
			return board.Task{}, err
		}
		return board.Task{Card: cards[0]}, nil
	}
}

func (s *site) archive(archived bool) actionFunc {
	return func(v visit, task string) (board.Task, error) { return s.board.Archive(v.ctx, v.me, task, archived) }
}

func (s *site) setPaused(paused bool) actionFunc {
	return func(v visit, task string) (board.Task, error) { return s.board.SetPaused(v.ctx, v.me, task, paused) }
}

func (s *site) setGroup(group bool) actionFunc {
	return func(v visit, task string) (board.Task, error) { return s.board.SetGroup(v.ctx, v.me, task, group) }
}
