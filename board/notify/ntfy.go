package notify

import (
	"context"
	"net/url"
	"path"
)

// maxNtfyItems keeps a message under 4,096 bytes, past which ntfy makes it an attachment.
const maxNtfyItems = 5

// sendNtfy publishes a message to the ntfy topic at address. It uses ntfy's JSON API, at the server's root, so that no user's
// text goes in an HTTP header.
func (s *sender) sendNtfy(ctx context.Context, address string, m message) Report {
	u, err := url.Parse(address)
	if err != nil {
		return failureReport(err)
	}
	topic := path.Base(u.Path)
	u.Path, u.RawPath = path.Dir(path.Clean(u.Path)), ""
	body := m.items[0].shortDetail()
	if len(m.items) > 1 {
		body = ""
		for _, i := range m.items[:min(len(m.items), maxNtfyItems)] {
			body = joinNonEmpty("\n", body, i.headline, i.link)
		}
		if len(m.items) > maxNtfyItems {
			body += "\n…"
		}
	}
	return post(ctx, s.http, u.String(), struct {
		Topic   string `json:"topic"`
		Title   string `json:"title"`
		Message string `json:"message"`
		Click   string `json:"click"`
	}{topic, m.subject, joinNonEmpty("\n", body, m.link), m.link}, nil)
}
