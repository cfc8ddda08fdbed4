package web

import (
	"strings"

	"docket/board"
	"docket/web/internal/views"
	taskview "docket/web/internal/views/task"
)

func (s *site) showAsk(v visit) (err error) {
	page := taskview.Ask{Draft: v.draft}
	page.Task, err = s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	page.People, err = s.board.Askable(v.ctx, v.me, page.Task.Project)
	if err != nil {
		return err
	}
	return s.show(v, page.Task.Project, page)
}

func (s *site) ask(v visit) error {
	n := board.NewQuestion{
		Task: v.Param("task"), Kind: board.QuestionKind(v.form.Get("kind")), Prompt: v.form.Get("prompt"), Details: v.form.Get("details"),
		To: strings.Fields(v.form.Get("to")),
	}
	if n.Kind == board.Choice {
		n.Options = splitList(v.form.Get("options"), "\n")
	}
	asked, err := s.board.Ask(v.ctx, v.me, n)
	if err != nil {
		return s.showAsk(v.refused(err))
	}
	return v.goTo(views.TaskPath(asked.Task.Key))
}
