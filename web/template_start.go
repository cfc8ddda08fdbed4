package web

import (
	"strings"

	"docket/board"
	"docket/board/template"
	"docket/web/internal/views"
	templateview "docket/web/internal/views/template"
)

func (s *site) showStart(v visit, t templateview.Template) error {
	return s.show(v, t.Project, templateview.Start{Template: t, Draft: v.draft})
}

func (s *site) start(v visit, t templateview.Template) error {
	var set template.Set
	for name, value := range templateview.TypedInputs(v.form) {
		set.Inputs = append(set.Inputs, template.Input{Name: name, Value: value})
	}
	return s.startSets(v, t, []template.Set{set}, s.showStart)
}

func (s *site) showStartSeveral(v visit, t templateview.Template) error {
	return s.show(v, t.Project, templateview.StartSeveral{Template: t, Draft: v.draft})
}

func (s *site) startSeveral(v visit, t templateview.Template) error {
	// The columns may have meant other inputs in the version that the form showed.
	if err := t.MustBeVersion(v.version()); err != nil {
		return s.showStartSeveral(v.refused(err), t)
	}
	sets, err := t.ParseLines(v.form.Get("lines"))
	if err != nil {
		return s.showStartSeveral(v.refused(err), t)
	}
	return s.startSets(v, t, sets, s.showStartSeveral)
}

// startSets leads to what was started, or back to the form if the start is refused.
func (s *site) startSets(v visit, t templateview.Template, sets []template.Set, showForm templateHandler) error {
	started, err := s.board.StartTemplate(v.ctx, v.me, board.TemplateStart{Project: t.Project, Template: t.ID, Version: v.version(), Sets: sets})
	if err != nil {
		return showForm(v.refused(err), t)
	}
	if len(started) == 1 {
		return v.goTo(views.TaskPath(started[0].Key))
	}
	return v.goTo(templateview.StartedPath(t.Project, started))
}

func (s *site) showStarted(v visit) error {
	if err := s.mustSeeProject(v); err != nil {
		return err
	}
	var page templateview.Started
	for _, key := range views.First(strings.Fields(v.QueryParam("tasks")), template.MaxSets) {
		task, err := s.board.Task(v.ctx, v.me, key)
		if err != nil && !isNotFound(err) {
			return err
		}
		if task.Project == v.project() {
			page.Tasks = append(page.Tasks, task.Card)
		}
	}
	return s.show(v, v.project(), page)
}
