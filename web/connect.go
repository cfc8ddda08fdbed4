package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"docket/board"
	"docket/board/account"
	"docket/web/internal/clients"
	accountview "docket/web/internal/views/account"
)

func (s *site) showConnect(v visit) error {
	ref := v.QueryParam("task")
	if ref == "" {
		return s.show(v, "", accountview.Connect{Site: s.publicURL, Address: s.oauthAddress(board.Scope{}), Draft: v.draft})
	}
	h, err := s.board.Handover(v.ctx, v.me, ref, "")
	if err != nil {
		return err
	}
	return s.show(v, h.Task.Project, accountview.Connect{Handover: &h, Address: s.oauthAddress(board.Scope{Task: h.Task.Key}), Draft: v.draft})
}

// oauthAddress is the MCP address for a client that signs in with OAuth, and so needs no token. It is empty if OAuth is off.
func (s *site) oauthAddress(scope board.Scope) string {
	if s.oauth == nil {
		return ""
	}
	return s.endpoint(scope)
}

// addToken replies with the token itself. A redirect would have to carry it in an address, or store it.
func (s *site) addToken(v visit) error {
	client, known := clients.Find(clients.ID(v.form.Get("client")))
	access := cmp.Or(accountview.Access(v.form.Get("access")), accountview.ReadWrite)
	if !known || !access.IsKnown() {
		return s.showConnect(v.refused(errBrokenForm))
	}
	name, scope := strings.TrimSpace(v.form.Get("name")), board.Scope{Project: v.form.Get("project")}
	handover, err := s.chosenHandover(v, name)
	if err != nil {
		return s.showConnect(v.refused(err))
	}
	if handover != nil {
		name, scope = cmp.Or(name, handover.Assignee), board.Scope{Project: handover.Task.Project, Task: handover.Task.Key}
	}
	submitOnly := access == accountview.Submit || access == accountview.SubmitAndRelay
	if submitOnly && name == "" {
		return s.showConnect(v.refused(&board.Error{Code: board.Invalid, Message: "Give the outside agent a name of its own."}))
	}
	name = cmp.Or(name, client.AssistantName(v.me.Who().Name))
	token, err := s.board.Accounts.AddToken(v.ctx, v.me, account.NewToken{
		Assistant: name, Scope: scope, ReadOnly: access == accountview.ReadOnly, SubmitOnly: submitOnly,
		MayAnswer: access == accountview.Relay || access == accountview.SubmitAndRelay,
	})
	if err != nil {
		return s.showConnect(v.refused(err))
	}
	return s.show(v, scope.Project, accountview.NewToken{
		Assistant: name, Client: client, URL: s.endpoint(scope), Token: token, Handover: handover, ReadOnly: access == accountview.ReadOnly || v.me.ReadOnly(),
		SubmitOnly: submitOnly, Site: s.publicURL,
	})
}

// chosenHandover is nil unless the token is for one task.
func (s *site) chosenHandover(v visit, assistant string) (*board.Handover, error) {
	ref := strings.TrimSpace(v.FormValue("task"))
	if ref == "" {
		return nil, nil
	}
	h, err := s.board.Handover(v.ctx, v.me, ref, assistant)
	return &h, err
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

// namedToken finds the token that the request names among all that the person can see. Given only an assistant, it takes the newest.
func (s *site) namedToken(v visit) (named account.Token, all []account.Token, err error) {
	all, err = s.board.Accounts.Tokens(v.ctx, v.me)
	if err != nil {
		return named, nil, err
	}
	for _, token := range slices.Backward(all) {
		if strings.EqualFold(token.Assistant.Name, v.FormValue("assistant")) && token.ID == cmp.Or(v.QueryParam("token"), token.ID) {
			return token, all, nil
		}
	}
	return named, nil, &board.Error{Code: board.NotFound, Message: "You have no such assistant or token. It may have been revoked."}
}

func (s *site) showFirstCall(v visit) error {
	token, _, err := s.namedToken(v)
	if err != nil {
		return err
	}
	return s.show(v, token.Scope.Project, accountview.FirstCall{Token: token})
}
