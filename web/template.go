package web

import (
	"slices"
	"strconv"

	"docket/board"
	"docket/board/schedule"
	"docket/board/template"
	"docket/web/internal/views"
	templateview "docket/web/internal/views/template"
)

// templateHandler serves a page about one template.
type templateHandler func(visit, templateview.Template) error

func (s *site) withTemplate(h templateHandler) handler {
	return func(v visit) error {
		t, err := s.loadTemplate(v, v.project(), v.Param("template"))
		if isNotFound(err) && v.form != nil && s.mustSeeProject(v) == nil {
			v = v.refused(err)
			return s.show(v, v.project(), templateview.Removed{Typed: v.form})
		} else if err != nil {
			return err
		}
		return h(v, t)
	}
}

func (s *site) loadTemplate(v visit, project, name string) (templateview.Template, error) {
	t, err := s.board.Templates.Get(v.ctx, v.me, project, name)
	if err != nil {
		return templateview.Template{}, err
	}
	all, err := s.board.Schedules.List(v.ctx, v.me, project)
	return withSchedules(t, all), err
}

func withSchedules(t template.Template, all []schedule.Schedule) templateview.Template {
	own := slices.DeleteFunc(slices.Clone(all), func(s schedule.Schedule) bool { return s.Template != t.Name })
	return templateview.Template{Template: t, Schedules: own}
}

// version is that of the template or schedule which the form showed. Without one, the board takes any.
func (v visit) version() int {
	version, _ := strconv.Atoi(v.form.Get(templateview.VersionField))
	return version
}

func (s *site) showTemplates(v visit) error {
	summaries, err := s.board.Templates.List(v.ctx, v.me, v.project())
	if err != nil {
		return err
	}
	schedules, err := s.board.Schedules.List(v.ctx, v.me, v.project())
	if err != nil {
		return err
	}
	page := templateview.List{Flash: v.flash(), Draft: v.draft}
	for _, summary := range summaries {
		t := template.Template{Summary: summary}
		if templateview.ListsSteps(summary) {
			t, err = s.board.Templates.Get(v.ctx, v.me, summary.Project, summary.ID)
			if isNotFound(err) {
				continue // it has just been removed
			} else if err != nil {
				return err
			}
		}
		page.Templates = append(page.Templates, withSchedules(t, schedules))
	}
	return s.show(v, v.project(), page)
}

func isNotFound(err error) bool { return err != nil && board.ErrorOf(err).Code == board.NotFound }

func (s *site) addStarter(v visit) error {
	t, err := s.board.Templates.AddStarter(v.ctx, v.me, v.project(), v.form.Get("starter"))
	if err != nil {
		return s.showTemplates(v.refused(err))
	}
	return v.goTo(views.TemplateAdded.At(views.TemplatePath(t.Summary)))
}

func (s *site) showSaveTemplate(v visit) error {
	task, err := s.board.Task(v.ctx, v.me, v.Param("task"))
	if err != nil {
		return err
	}
	return s.show(v, task.Project, templateview.Save{Task: task.Card, Draft: v.draft})
}

func (s *site) saveTemplate(v visit) error {
	saved, err := s.board.SaveTemplate(v.ctx, v.me, v.Param("task"), v.form.Get("name"))
	if err != nil {
		return s.showSaveTemplate(v.refused(err))
	}
	if len(saved.Notes) == 0 {
		return v.goTo(views.TemplateAdded.At(views.TemplatePath(saved.Summary)))
	}
	// The notes are stored nowhere, so a redirect could not show them.
	page := templateview.Page{Template: templateview.Template{Template: saved.Template}, Flash: views.TemplateAdded, NotKept: saved.Notes}
	return s.show(v, saved.Project, page)
}

func (s *site) showTemplate(v visit, t templateview.Template) (err error) {
	t.Colours, err = s.board.LabelColours(v.ctx, v.me, t.Project)
	if err != nil {
		return err
	}
	return s.show(v, t.Project, templateview.Page{Template: t, Flash: v.flash(), Draft: v.draft})
}

func (s *site) showRenameTemplate(v visit, t templateview.Template) error {
	return s.show(v, t.Project, templateview.Rename{Template: t, Draft: v.draft})
}

func (s *site) renameTemplate(v visit, t templateview.Template) error {
	_, err := s.board.Templates.Update(v.ctx, v.me, t.Project, t.ID, template.Change{Version: v.version(), Name: v.form.Get("name")})
	if err != nil {
		return s.showRenameTemplate(v.refused(err), t)
	}
	return v.goTo(views.TemplateSaved.At(views.TemplatePath(t.Summary)))
}

func (s *site) showRemoveTemplate(v visit, t templateview.Template) error {
	return s.show(v, t.Project, templateview.Remove{Template: t, Draft: v.draft})
}

func (s *site) removeTemplate(v visit, t templateview.Template) error {
	if err := s.board.Templates.Remove(v.ctx, v.me, t.Project, t.ID); err != nil {
		return s.showRemoveTemplate(v.refused(err), t)
	}
	return v.goTo(views.TemplateRemoved.At(views.TemplatesPath(t.Project)))
}

// mustSeeProject is for a page that may otherwise ask the board nothing about its project.
func (s *site) mustSeeProject(v visit) error {
	_, err := s.board.Templates.List(v.ctx, v.me, v.project())
	return err
}
