package web

import (
	"time"

	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

func (s *site) showNotificationSettings(v visit) error {
	project, err := s.projectForAdmin(v)
	if err != nil {
		return err
	}
	var page settingsview.ProjectNotifications
	page.Channels, err = s.channels(v, project.Key)
	if err != nil {
		return err
	}
	page.Reminder, err = s.board.ReminderTime(v.ctx, v.me, project.Key)
	if err != nil {
		return err
	}
	return s.show(v, project.Key, page)
}

func (s *site) saveReminder(v visit) error {
	again := s.live(s.showNotificationSettings)
	// A time that cannot be read must not turn reminders off.
	after, err := time.ParseDuration(v.form.Get("reminder"))
	if err != nil {
		return again(v.refused(errBrokenForm))
	}
	if err := s.board.SetReminderTime(v.ctx, v.me, v.Param("project"), after); err != nil {
		return again(v.refused(err))
	}
	return v.goToSettings(settingsview.NotificationsSection, views.ReminderSaved)
}
