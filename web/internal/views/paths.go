package views

import (
	"net/url"

	"docket/board/account"
	"docket/board/template"
)

// OwnChannelsPath is the address of a person's own notification channels.
const OwnChannelsPath = "/account/notifications"

// MyTasksPath is the address of the open tasks that are assigned to the person.
const MyTasksPath = "/my-tasks"

// ProjectPath is the address of a board.
func ProjectPath(key string) string { return "/p/" + url.PathEscape(key) }

// TaskPath is the address of a task.
func TaskPath(key string) string { return "/t/" + url.PathEscape(key) }

// TemplatesPath is the address of a project's templates and schedules.
func TemplatesPath(project string) string { return ProjectPath(project) + "/templates" }

// TemplatePath is the address of a template.
func TemplatePath(t template.Summary) string {
	return TemplatesPath(t.Project) + "/" + url.PathEscape(t.ID)
}

// QuestionPath is the address of a question.
func QuestionPath(id string) string { return "/q/" + url.PathEscape(id) }

// WithQuery adds one query parameter to a path that has none.
func WithQuery(path, name, value string) string {
	return path + "?" + url.Values{name: {value}}.Encode()
}

// TokenPath adds the query that names one of an assistant's tokens.
func TokenPath(path, assistant, id string) string {
	return path + "?" + url.Values{"assistant": {assistant}, "token": {id}}.Encode()
}

// RevokeTokenPath is the address of the page that revokes a token.
func RevokeTokenPath(t account.Token) string {
	return TokenPath("/connect/revoke", t.Assistant.Name, t.ID)
}

// DecisionsPath is the address of the audit record.
const DecisionsPath = "/decisions"

// DecisionPath is the address of a decision, by its question's id.
func DecisionPath(id string) string { return DecisionsPath + "/" + url.PathEscape(id) }

// PasskeysPath is where a person manages their passkeys.
const PasskeysPath = "/account#passkeys"

// CommentPath is the page that shows one comment in full.
func CommentPath(id string) string { return "/comments/" + id }
