package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"docket/board"
	"docket/web/internal/clients"
	"docket/web/internal/views"
)

func (s *site) showConnect(v visit) error {
	ref := v.QueryParam("task")
	if ref == "" {
		return s.show(v, "", views.Connect{Address: s.addressAlone(board.Scope{}), Draft: v.draft})
	}
	task, err := s.board.Task(v.ctx, v.me, ref)
	if err != nil {
		return err
	}
	return s.show(v, task.Project, views.Connect{Task: &task.Card, Address: s.addressAlone(board.Scope{Task: task.Key}), Draft: v.draft})
}

// addressAlone is empty unless a client needs nothing more.
func (s *site) addressAlone(scope board.Scope) string {
	if s.oauth == nil {
		return ""
	}
	return s.endpoint(scope)
}

// addToken replies with the token itself. A redirect would have to carry it in an address, or store it.
func (s *site) addToken(v visit) error {
	client, known := clients.Find(clients.ID(v.form.Get("client")))
	access := cmp.Or(views.Access(v.form.Get("access")), views.ReadWrite)
	if !known || !slices.Contains([]views.Access{views.ReadWrite, views.ReadOnly, views.Relay}, access) {
		return s.showConnect(v.refused(errBrokenForm))
	}
	scope, task, err := s.chosenScope(v)
	if err != nil {
		return s.showConnect(v.refused(err))
	}
	name := cmp.Or(strings.TrimSpace(v.form.Get("name")), client.AssistantName(v.me.Who().Name))
	token, err := s.board.AddToken(v.ctx, v.me, board.NewToken{
		Assistant: name, Scope: scope, ReadOnly: access == views.ReadOnly, MayAnswer: access == views.Relay,
	})
	if err != nil {
		return s.showConnect(v.refused(err))
	}
	return s.show(v, scope.Project, views.NewToken{
		Assistant: name, Client: client, URL: s.endpoint(scope), Token: token, Task: task, ReadOnly: access == views.ReadOnly,
	})
}

// chosenScope gives a task by its key, however it was named.
func (s *site) chosenScope(v visit) (board.Scope, *board.Card, error) {
	ref := strings.TrimSpace(v.FormValue("task"))
	if ref == "" {
		return board.Scope{Project: v.form.Get("project")}, nil, nil
	}
	task, err := s.board.Task(v.ctx, v.me, ref)
	return board.Scope{Project: task.Project, Task: task.Key}, &task.Card, err
}

func (s *site) endpoint(scope board.Scope) string {
	switch {
	case scope.Task != "":
		return s.publicURL + "/mcp/tasks/" + url.PathEscape(scope.Task)
	case scope.Project != "":
		return s.publicURL + "/mcp/projects/" + url.PathEscape(scope.Project)
	}
	return s.publicURL + "/mcp"
}

// latestToken is the newest token of the assistant that the request names.
func (s *site) latestToken(v visit) (board.Token, error) {
	tokens, err := s.board.Tokens(v.ctx, v.me)
	if err != nil {
		return board.Token{}, err
	}
	for _, token := range slices.Backward(tokens) {
		if strings.EqualFold(token.Assistant.Name, v.FormValue("assistant")) {
			return token, nil
		}
	}
	return board.Token{}, &board.Error{Code: board.NotFound, Message: "You have no assistant of that name. It may have been revoked."}
}

func (s *site) showFirstCall(v visit) error {
	token, err := s.latestToken(v)
	if err != nil {
		return err
	}
	return s.show(v, token.Scope.Project, views.FirstCall{Token: token})
}
