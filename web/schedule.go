package web

import (
	"net/url"

	"docket/board"
	"docket/board/schedule"
	"docket/web/internal/views"
	templateview "docket/web/internal/views/template"
)

// scheduleHandler serves a page about one schedule of a template.
type scheduleHandler func(visit, templateview.Template, schedule.Schedule) error

func (s *site) withSchedule(h scheduleHandler) handler {
	return func(v visit) error {
		sch, err := s.board.Schedules.Get(v.ctx, v.me, v.Param("schedule"))
		if err != nil {
			return err
		}
		if sch.Project != v.project() {
			return errNoPage
		}
		t, err := s.loadTemplate(v, sch.Project, sch.Template)
		if err != nil {
			return err
		}
		return h(v, t, sch)
	}
}

func goToTemplate(v visit, t templateview.Template, _ schedule.Schedule) error {
	return v.goTo(views.TemplatePath(t.Summary))
}

func (s *site) showNewSchedule(v visit, t templateview.Template) error {
	return s.showScheduleForm(v, t, schedule.Schedule{})
}

func (s *site) showScheduleForm(v visit, t templateview.Template, sch schedule.Schedule) error {
	page := templateview.ScheduleForm{Template: t, Schedule: sch, Draft: v.draft}
	preview, err := s.previewTimes(v, page.Times())
	if err != nil {
		return err
	}
	page.Preview = preview
	return s.show(v, t.Project, page)
}

// previewTimes words a fault in the fields as part of the preview, since it is asked for while they are still being typed.
func (s *site) previewTimes(v visit, fields url.Values) (p templateview.Preview, err error) {
	p.Project = v.project()
	p.Cron, err = templateview.CronOf(fields)
	if err == nil {
		p.Next, err = s.board.Schedules.Preview(v.ctx, v.me, p.Project, p.Cron)
	}
	if err == nil {
		return p, nil
	}
	if refusal := board.ErrorOf(err); refusal.Code == board.Invalid || refusal.Code == board.TooLarge {
		p.Problem = refusal.Message
		return p, nil
	}
	return p, err
}

func (s *site) showSchedulePreview(v visit) error {
	if err := s.mustSeeProject(v); err != nil {
		return err
	}
	preview, err := s.previewTimes(v, v.QueryParams())
	if err != nil {
		return err
	}
	return s.send(v, preview.View())
}

// submitSchedule handles either button of a schedule's form. Only a browser without scripts has the one for a preview.
func (s *site) submitSchedule(v visit, t templateview.Template, sch schedule.Schedule, save func(cron string, inputs map[string]string) error) error {
	if v.form.Has("preview") && !v.me.ReadOnly() {
		v.draft.Values = v.form
		return s.showScheduleForm(v, t, sch)
	}
	cron, err := templateview.CronOf(v.form)
	if err != nil {
		return s.showScheduleForm(v.refused(err), t, sch)
	}
	if err := save(cron, templateview.TypedInputs(v.form)); err != nil {
		return s.showScheduleForm(v.refused(err), t, sch)
	}
	return v.goTo(views.ScheduleSaved.At(views.TemplatePath(t.Summary)))
}

func (s *site) addSchedule(v visit, t templateview.Template) error {
	return s.submitSchedule(v, t, schedule.Schedule{}, func(cron string, inputs map[string]string) error {
		_, err := s.board.Schedules.Add(v.ctx, v.me, schedule.NewSchedule{
			Project: t.Project, Template: t.Name, TemplateVersion: v.version(), Cron: cron, Inputs: inputs,
		})
		return err
	})
}

func (s *site) changeSchedule(v visit, t templateview.Template, sch schedule.Schedule) error {
	return s.submitSchedule(v, t, sch, func(cron string, inputs map[string]string) error {
		_, err := s.board.Schedules.Change(v.ctx, v.me, sch.ID, schedule.Change{Version: v.version(), Cron: cron, Inputs: inputs})
		return err
	})
}

func (s *site) pauseSchedule(v visit, t templateview.Template, sch schedule.Schedule) error {
	if _, err := s.board.Schedules.Pause(v.ctx, v.me, sch.ID); err != nil {
		return s.showTemplate(v.refused(err), t)
	}
	return goToTemplate(v, t, sch)
}

func (s *site) resumeSchedule(v visit, t templateview.Template, sch schedule.Schedule) error {
	if _, err := s.board.Schedules.Resume(v.ctx, v.me, sch.ID, v.version()); err != nil {
		return s.showTemplate(v.refused(err), t)
	}
	return goToTemplate(v, t, sch)
}

func (s *site) showRemoveSchedule(v visit, t templateview.Template, sch schedule.Schedule) error {
	return s.show(v, t.Project, templateview.RemoveSchedule{Template: t, Schedule: sch, Draft: v.draft})
}

func (s *site) removeSchedule(v visit, t templateview.Template, sch schedule.Schedule) error {
	if err := s.board.Schedules.Remove(v.ctx, v.me, sch.ID); err != nil {
		return s.showRemoveSchedule(v.refused(err), t, sch)
	}
	return v.goTo(views.ScheduleRemoved.At(views.TemplatePath(t.Summary)))
}
