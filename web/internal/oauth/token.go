package oauth

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"docket/board"
	"docket/board/account"
)

const (
	byCode    = "authorization_code"
	byRefresh = "refresh_token"
)

var grantTypes = []string{byCode, byRefresh}

func (s *Server) exchange(w http.ResponseWriter, r *http.Request, form url.Values) error {
	e := account.Exchange{ClientID: clientOf(r, form), Verifier: form.Get("code_verifier"), Redirect: form.Get("redirect_uri")}
	exchange := s.board.Accounts.RedeemCode
	switch form.Get("grant_type") {
	case byCode:
		e.Secret = form.Get("code")
	case byRefresh:
		e.Secret, exchange = form.Get("refresh_token"), s.board.Accounts.Refresh
	default:
		return refusal{unsupportedGrantType, "The grant_type must be authorization_code or refresh_token."}
	}
	if form.Get("client_assertion") != "" && e.Secret != "" {
		if err := s.authenticate(r.Context(), form, &e); err != nil {
			return err
		}
	}
	if e.ClientID == "" || e.Secret == "" {
		return refusal{invalidRequest, "Give the client_id or a client_assertion, and the code or refresh_token."}
	}
	if resource := form.Get("resource"); resource != "" {
		scope, err := s.scopeOf(resource)
		if err != nil {
			return err
		}
		e.Resource = &scope
	}
	tokens, err := exchange(r.Context(), e)
	switch {
	case err == nil:
	case errors.Is(err, account.ErrClientProof):
		return as(invalidClient, err)
	case board.ErrorOf(err).Code == board.Invalid:
		return as(invalidTarget, err)
	default:
		return as(invalidGrant, err)
	}
	scope := readScope
	if !tokens.ReadOnly {
		scope += " " + writeScope
	}
	reply(w, http.StatusOK, struct {
		Access    string `json:"access_token"`
		Type      string `json:"token_type"`
		ExpiresIn int    `json:"expires_in"`
		Refresh   string `json:"refresh_token"`
		Scope     string `json:"scope"`
	}{tokens.Access, "Bearer", int(tokens.ExpiresIn.Seconds()), tokens.Refresh, scope})
	return nil
}

// clientOf also reads Basic authentication, which libraries try first even with no secret.
func clientOf(r *http.Request, form url.Values) string {
	user, _, _ := r.BasicAuth()
	id, _ := url.QueryUnescape(user)
	return cmp.Or(form.Get("client_id"), id)
}

// revoke succeeds for a token that is unknown too, as RFC 7009 says.
func (s *Server) revoke(_ http.ResponseWriter, r *http.Request, form url.Values) error {
	if form.Get("token") == "" {
		return refusal{invalidRequest, "Give the token."}
	}
	err := s.board.Accounts.RevokeGrant(r.Context(), form.Get("token"))
	if e, ok := errors.AsType[*board.Error](err); ok && e.Code == board.Forbidden {
		return nil
	}
	return err
}
