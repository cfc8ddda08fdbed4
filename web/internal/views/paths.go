package views

import (
	"net/url"

	"docket/board"
)

// OwnChannelsPath is the address of a person's own notification channels.
const OwnChannelsPath = "/account/notifications"

// ProjectPath is the address of a board.
func ProjectPath(key string) string { return "/p/" + url.PathEscape(key) }

// TaskPath is the address of a task.
func TaskPath(key string) string { return "/t/" + url.PathEscape(key) }

// QuestionPath is the address of a question.
func QuestionPath(id string) string { return "/q/" + url.PathEscape(id) }

func WithQuery(path, name, value string) string {
	return path + "?" + url.Values{name: {value}}.Encode()
}

func TokenPath(path, assistant, id string) string {
	return path + "?" + url.Values{"assistant": {assistant}, "token": {id}}.Encode()
}

func RevokeTokenPath(t board.Token) string {
	return TokenPath("/connect/revoke", t.Assistant.Name, t.ID)
}
