package web

import (
	"crypto/rand"
	"strings"

	settingsview "docket/web/internal/views/settings"
)

func (s *site) showOwnNotifications(v visit) error {
	channels, err := s.channels(v, "")
	if err != nil {
		return err
	}
	return s.show(v, "", settingsview.OwnNotifications{Channels: channels, Mail: s.mail, Topic: "docket-" + strings.ToLower(rand.Text()[:20])})
}
