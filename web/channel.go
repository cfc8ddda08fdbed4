package web

import (
	"slices"
	"time"

	"docket/board"
	"docket/web/internal/views"
)

func (s *site) channels(v visit, project string) (c views.Channels, err error) {
	c = views.Channels{Project: project, Site: s.publicURL, News: v.news(), Draft: v.draft}
	c.List, err = s.board.Channels(v.ctx, v.me, project)
	return c, err
}

func (v visit) goToChannels(news views.News) error {
	return v.goTo(news.At(views.ChannelsPath(v.Param("project"))))
}

// addChannel replies with what is shown only once, since a redirect would have to carry it in an address.
func (s *site) addChannel(list handler) handler {
	return func(v visit) error {
		n := board.NewChannel{Kind: board.ChannelKind(v.form.Get("kind")), Project: v.Param("project"), Address: v.form.Get("address")}
		c, err := s.board.AddChannel(v.ctx, v.me, n)
		switch {
		case err != nil:
			return list(v.refused(err))
		case c.Kind == board.WebhookChannel:
			return s.show(v, c.Project, views.NewWebhook{Channel: c})
		case c.Kind == board.NtfyChannel:
			return s.show(v, "", views.NewTopic{Channel: c, Address: n.Address})
		}
		return v.goToChannels(views.ChannelAdded)
	}
}

// testPatience covers the board's gap between two tests, and a receiver that is a little slow.
const testPatience = 6 * time.Second

func (s *site) testChannel(list handler) handler {
	return func(v visit) error {
		id := v.FormValue("channel")
		if err := s.board.TestChannel(v.ctx, v.me, id); err != nil {
			return list(v.refused(err))
		}
		// Without scripts, the next page is the only one that can show the result.
		if !isScripted(v) {
			if err := s.board.AwaitTest(v.ctx, v.me, id, testPatience); err != nil {
				return err
			}
		}
		return v.goTo(views.ChannelPlace(v.Param("project"), id))
	}
}

func (s *site) showRemoveChannel(v visit) error {
	channels, err := s.board.Channels(v.ctx, v.me, v.Param("project"))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(channels, func(c board.Channel) bool { return c.ID == v.FormValue("channel") })
	if i < 0 {
		return &board.Error{Code: board.NotFound, Message: "That channel is already removed."}
	}
	return s.show(v, channels[i].Project, views.AskToRemoveChannel(channels[i]))
}

func (s *site) removeChannel(list handler) handler {
	return func(v visit) error {
		if err := s.board.RemoveChannel(v.ctx, v.me, v.FormValue("channel")); err != nil {
			return list(v.refused(err))
		}
		return v.goToChannels(views.ChannelRemoved)
	}
}
