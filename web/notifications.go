package web

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/notify"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

func (s *site) channels(v visit, project string) (c settingsview.Channels, err error) {
	c = settingsview.Channels{Project: project, Site: s.publicURL, Flash: v.flash(), Draft: v.draft}
	c.List, err = s.board.Notifications.Channels(v.ctx, v.me, project)
	return c, err
}

func (v visit) goToChannels(flash views.Flash) error {
	return v.goTo(flash.At(settingsview.ChannelsPath(v.Param("project"))))
}

// addChannel shows a webhook's secret or an ntfy topic in its own reply, since a redirect would have to carry it in an address.
func (s *site) addChannel(list handler) handler {
	return func(v visit) error {
		n := notify.NewChannel{Kind: notify.ChannelKind(v.form.Get("kind")), Project: v.Param("project"), Address: v.form.Get("address")}
		c, err := s.board.Notifications.AddChannel(v.ctx, v.me, n)
		switch {
		case err != nil:
			return list(v.refused(err))
		case c.Kind == notify.WebhookChannel:
			return s.show(v, c.Project, settingsview.NewWebhook{Channel: c})
		case c.State == notify.ChannelUnconfirmed:
			return v.goToChannels(views.ConfirmationSent)
		case c.Kind == notify.NtfyChannel:
			return s.show(v, "", settingsview.NewTopic{Channel: c, Address: n.Address})
		}
		return v.goToChannels(views.ChannelAdded)
	}
}

// testTimeout is how long a page waits for a test's result. It allows for the pause that the board keeps between two tests, and for a slow receiver.
const testTimeout = 6 * time.Second

func (s *site) testChannel(list handler) handler {
	return func(v visit) error {
		id := v.FormValue("channel")
		if err := s.board.Notifications.TestChannel(v.ctx, v.me, id); err != nil {
			return list(v.refused(err))
		}
		// Without scripts, the next page is the only one that can show the result.
		if !isScripted(v) {
			if err := s.board.Notifications.AwaitTest(v.ctx, v.me, id, testTimeout); err != nil {
				return err
			}
		}
		return v.goTo(settingsview.ChannelAnchor(v.Param("project"), id))
	}
}

// namedChannel finds the channel that the request names. missing is what to say if there is none.
func (s *site) namedChannel(v visit, missing string) (notify.Channel, error) {
	channels, err := s.board.Notifications.Channels(v.ctx, v.me, v.Param("project"))
	if err != nil {
		return notify.Channel{}, err
	}
	i := slices.IndexFunc(channels, func(c notify.Channel) bool { return c.ID == v.FormValue("channel") })
	if i < 0 {
		return notify.Channel{}, &board.Error{Code: board.NotFound, Message: missing}
	}
	return channels[i], nil
}

func (s *site) showRemoveChannel(v visit) error {
	c, err := s.namedChannel(v, "That channel is already removed.")
	if err != nil {
		return err
	}
	return s.show(v, c.Project, settingsview.AskToRemoveChannel(c))
}

// showConfirmChannel changes nothing, since mail scanners open links.
func (s *site) showConfirmChannel(v visit) error {
	c, err := s.namedChannel(v, "This link is for an address that was removed, or that another account added. Sign in as the account that the mail names.")
	if err != nil {
		return err
	}
	return s.show(v, c.Project, settingsview.ConfirmAddress{Channel: c, Secret: v.QueryParam("link")})
}

func (s *site) confirmChannel(list handler) handler {
	return func(v visit) error {
		if err := s.board.Notifications.ConfirmChannel(v.ctx, v.me, v.FormValue("channel"), v.FormValue("link")); err != nil {
			return list(v.refused(err))
		}
		return v.goToChannels(views.ChannelConfirmed)
	}
}

// changeChannel handles a button that needs nothing but its channel's id.
func (s *site) changeChannel(list handler, change func(context.Context, board.Actor, string) error, done views.Flash) handler {
	return func(v visit) error {
		if err := change(v.ctx, v.me, v.FormValue("channel")); err != nil {
			return list(v.refused(err))
		}
		return v.goToChannels(done)
	}
}

func (s *site) showOwnNotifications(v visit) error {
	channels, err := s.channels(v, "")
	if err != nil {
		return err
	}
	return s.show(v, "", settingsview.OwnNotifications{Channels: channels, Mail: s.mail, Topic: "docket-" + strings.ToLower(rand.Text()[:20])})
}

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
