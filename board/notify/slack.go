package notify

import "strings"

type (
	slackPayload struct {
		// Text is what a phone's notification shows.
		Text   string       `json:"text"`
		Mrkdwn bool         `json:"mrkdwn"`
		Unfurl bool         `json:"unfurl_links"`
		Blocks []slackBlock `json:"blocks"`
	}
	slackBlock struct {
		Type     string      `json:"type"`
		Text     *slackText  `json:"text,omitempty"`
		Elements []slackText `json:"elements,omitempty"`
	}
	slackText struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji *bool  `json:"emoji,omitempty"`
	}
)

// slackEscaper escapes the three characters from which Slack makes links and mentions, such as <!channel>.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slackMessage keeps users' text in plain_text objects. Only the links are markup.
func slackMessage(m message) slackPayload {
	p := slackPayload{Text: slackEscaper.Replace(m.subject)}
	add := func(text, link string) {
		p.Blocks = append(p.Blocks,
			slackBlock{Type: "section", Text: &slackText{Type: "plain_text", Text: slackEscaper.Replace(text), Emoji: new(bool)}},
			slackBlock{Type: "context", Elements: []slackText{{Type: "mrkdwn", Text: "<" + slackEscaper.Replace(link) + "|Open in Docket>"}}})
	}
	for _, i := range m.items {
		add(joinNonEmpty("\n", i.headline, i.shortDetail()), i.link)
	}
	if m.rest != "" {
		add(m.rest, m.link)
	}
	return p
}
