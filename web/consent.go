package web

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/board"
	"docket/web/internal/clients"
	"docket/web/internal/oauth"
	accountview "docket/web/internal/views/account"
)

// withOAuthRequest reads the client's request for a handler. It shows an error on a page and never redirects with it,
// since anybody can register a client's redirect address.
func (s *site) withOAuthRequest(next func(visit, oauth.Request) error) handler {
	return func(v visit) error {
		r, err := s.oauth.Read(v.ctx, v.QueryParams())
		if err == nil {
			return next(v, r)
		} else if r.Redirect == "" {
			return err
		}
		return s.showConsentError(v, r, err)
	}
}

func (s *site) showConsentError(v visit, r oauth.Request, err error) error {
	refusal, ok := errors.AsType[*board.Error](err)
	if !ok {
		refusal = &board.Error{Code: board.Invalid, Message: err.Error()}
	}
	return s.send(v.refused(refusal), accountview.ConsentError(r, refusal.Message, r.Refused(err)))
}

func (s *site) showConsent(v visit, r oauth.Request) error {
	// The form names the redirect address that the page shows, in case the client's metadata changes before it is sent.
	query := v.Request().URL.Query()
	query.Set("redirect_uri", r.Redirect)
	page := accountview.Consent{
		Request: r, Me: v.me, Action: oauth.AuthorizePath + "?" + query.Encode(), Draft: v.draft,
	}
	err := s.suggestName(v, &page)
	if err != nil {
		return err
	}
	switch {
	case r.Resource.Task != "":
		var task board.Task
		task, err = s.board.Task(v.ctx, v.me, r.Resource.Task)
		page.ScopeName = task.Key + " " + task.Title
	case r.Resource.Project != "":
		var lanes board.Lanes
		lanes, err = s.board.Lanes(v.ctx, v.me, r.Resource.Project, 1)
		page.ScopeName = lanes.Project.Name + " (" + lanes.Project.Key + ")"
	default:
		page.Projects, err = s.board.ProjectNames(v.ctx, v.me, board.ProjectSearch{})
	}
	if err != nil {
		return s.showConsentError(v, r, err)
	}
	// Browsers apply form-action to the redirects that follow a form, and this one leads to the client's site.
	v.Response().Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, " form-action 'self';", "", 1))
	return s.send(v, page.Standalone())
}

// suggestName offers a name that no assistant has, unless the client is one whose connection was lost.
// A client names itself, so joining an assistant that is at work must be the person's own choice.
func (s *site) suggestName(v visit, page *accountview.Consent) (err error) {
	page.Name, err = s.board.Accounts.AssistantToReconnect(v.ctx, v.me, page.Consent)
	if page.Name != "" || err != nil {
		page.Reconnecting = true
		return err
	}
	assistants, err := s.board.Assistants(v.ctx, v.me)
	if err != nil {
		return err
	}
	usual := clients.NameFor(page.Client.Name, v.me.Who().Name)
	page.Name = usual
	for n := 2; slices.ContainsFunc(assistants, func(a board.Assistant) bool { return strings.EqualFold(a.Name, page.Name) }); n++ {
		page.Name, page.Taken = fmt.Sprint(usual, "-", n), usual
	}
	return nil
}

func (s *site) consent(v visit, r oauth.Request) error {
	if v.form.Get("decision") != accountview.Allow {
		return v.goTo(r.Refused(nil))
	}
	c := r.Consent
	c.Assistant, c.Scope = v.form.Get("name"), board.Scope{Project: v.form.Get("project"), Task: strings.TrimSpace(v.form.Get("task"))}
	c.ReadOnly = c.ReadOnly || accountview.Access(v.form.Get("access")) != accountview.ReadWrite
	code, err := s.board.Accounts.Grant(v.ctx, v.me, c)
	if err != nil {
		return s.showConsent(v.refused(err), r)
	}
	return v.goTo(r.Allowed(code))
}
