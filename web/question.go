package web

import (
	"strings"

	"docket/board"
	"docket/board/form"
	"docket/web/internal/views"
	inboxview "docket/web/internal/views/inbox"
	taskview "docket/web/internal/views/task"
)

func (s *site) showQuestion(v visit) error {
	item, err := s.board.InboxItem(v.ctx, v.me, v.Param("question"))
	if err != nil {
		return s.goToKeptDecision(v, err)
	}
	texts, err := s.readTexts(v, item)
	if err != nil {
		return err
	}
	diff, err := s.firstDiff(v, item)
	if err != nil {
		return err
	}
	back := localPath(v.form.Get("back"), views.QuestionPath(item.ID))
	return s.show(v, item.Project, inboxview.Question{Item: item, Texts: texts, Diff: diff, Back: back, Draft: v.draft})
}

func (s *site) answer(v visit) error {
	question, err := s.board.Question(v.ctx, v.me, v.Param("question"))
	if err != nil {
		return err
	}
	// A form that names neither button must not count as a yes.
	decision := inboxview.Decision(v.form.Get("decision"))
	if decision != inboxview.Accept && decision != inboxview.Decline {
		return s.showQuestion(v.refused(errBrokenForm))
	}
	note, err := noteWithLineNotes(v.form)
	if err != nil {
		return s.showQuestion(v.refused(err))
	}
	answer := board.NewAnswer{
		Question: question.ID, Decline: decision == inboxview.Decline,
		Note: note, Value: v.form.Get("value"), Values: map[string]form.Value{},
		EditHidden: !v.form.Has("editing"), PastBlockers: strings.Fields(v.form.Get("past_blockers")),
		Shown: v.form.Get(inboxview.ShownField),
	}
	// A closed editor may still hold the text from before another approver's edit. That is no edit of this person's.
	if answer.EditHidden && answer.Shown != question.TextID {
		v.form.Del("exact_action")
	}
	// A decline needs no tick, and reports an edit only if it differs from the present text.
	if answer.Decline {
		answer.Shown = question.TextID
	}
	answer.Standing = inboxview.StandingChoice(v.form)
	if v.form.Has("exact_action") {
		answer.ExactAction = new(v.form.Get("exact_action"))
	}
	// Every field is given, so that one which was emptied does not fall back to its default.
	for i, field := range question.Fields {
		answer.Values[field.Name] = form.TextValue(v.form[inboxview.FieldName(i)]...)
	}
	if _, err := s.board.AnswerQuestion(v.ctx, v.me, answer); err != nil {
		return s.showQuestion(v.refused(err))
	}
	return v.goTo(localPath(v.form.Get("back"), views.QuestionPath(question.ID)))
}

func (s *site) readdress(v visit) error {
	question, err := s.board.Readdress(v.ctx, v.me, v.Param("question"), v.form["to"])
	if err != nil {
		return s.showReaddress(v.refused(err))
	}
	return v.goTo(localPath(v.form.Get("back"), views.QuestionPath(question.ID)))
}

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
