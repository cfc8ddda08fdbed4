package web

import (
	"cmp"

	"docket/board"
	overviewview "docket/web/internal/views/overview"
)

// The handlers here mend what the overview lists as stuck. Retry is not among them, since it is the task's own Reopen.

func (s *site) dismiss(v visit) error {
	ctx, err := v.contextWithSeen()
	if err != nil {
		return err
	}
	if _, err := s.board.Dismiss(ctx, v.me, v.Param("task"), board.StuckReason(v.form.Get("reason"))); err != nil {
		return err
	}
	return v.goTo(backToRow(v))
}

func (s *site) showReaddress(v visit) error {
	item, err := s.board.InboxItem(v.ctx, v.me, v.Param("question"))
	if err != nil {
		return err
	}
	return s.show(v, item.Project, overviewview.Readdress{Item: item, Draft: v.draft, Back: backToRow(v)})
}

func (s *site) showReassign(v visit) (err error) {
	page := overviewview.Reassign{Draft: v.draft, Back: backToRow(v)}
	page.Task, err = s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	page.Choices.People, err = s.board.People(v.ctx, v.me, page.Task.Project)
	if err != nil {
		return err
	}
	_, state, err := s.board.StuckFor(v.ctx, v.me, page.Task.Key, board.StuckLapsed)
	if err != nil {
		return err
	}
	page.Lapsed = state == board.StillStuck
	return s.show(v, page.Task.Project, page)
}

func (s *site) reassign(v visit) error {
	before, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	if before.Assignee == nil && v.form.Get("assignee") == "" {
		return s.showReassign(v.refused(board.Invalid.Errorf("It is already assigned to nobody. Choose somebody.")))
	}
	if err := s.changeAsSeen(v, fieldChange(v.form)); err != nil {
		return s.showReassign(v.refused(err))
	}
	return v.goTo(backToRow(v))
}

func (s *site) showReschedule(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	return s.show(v, task.Project, overviewview.Reschedule{Task: task, Draft: v.draft, Back: backToRow(v)})
}

func (s *site) reschedule(v visit) error {
	ctx, err := v.contextWithSeen()
	if err != nil {
		return err
	}
	if _, err := s.board.Reschedule(ctx, v.me, v.Param("task"), v.form.Get("due")); err != nil {
		return s.showReschedule(v.refused(err))
	}
	return v.goTo(backToRow(v))
}

func (s *site) showUnblock(v visit) (err error) {
	page := overviewview.Unblock{Draft: v.draft, Back: backToRow(v)}
	page.Task, err = s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	page.Blocker, err = s.board.Task(v.ctx, v.me, v.QueryParam("blocker"))
	if err != nil {
		return err
	}
	return s.show(v, page.Task.Project, page)
}

func (s *site) unblock(v visit) error {
	if err := s.changeAsSeen(v, board.TaskChange{RemoveBlockedBy: []string{v.QueryParam("blocker")}}); err != nil {
		return s.showUnblock(v.refused(err))
	}
	return v.goTo(backToRow(v))
}

// backToRow is the address of the row that led here. Without scripts, that is where the receipt is shown.
func backToRow(v visit) string {
	return localPath(cmp.Or(v.form.Get("back"), v.QueryParam("back")), "/")
}

// changeAsSeen changes the task in the path, unless the state that the form showed is out of date.
func (s *site) changeAsSeen(v visit, change board.TaskChange) error {
	ctx, err := v.contextWithSeen()
	if err != nil {
		return err
	}
	change.Task = v.Param("task")
	_, err = s.board.UpdateTask(ctx, v.me, change)
	return err
}
