package oauth

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"docket/board/account"
)

// Request is what a client asks of a person. Its Consent is the widest that they can give, and lacks the assistant's name.
type Request struct {
	account.Consent
	state, issuer string
}

// Read reads the consent page's query. If it fails with a Redirect that is not empty, the client can be told with [Request.Refused].
func (s *Server) Read(ctx context.Context, query url.Values) (r Request, err error) {
	r = Request{state: query.Get("state"), issuer: s.issuer}
	if id := query.Get("client_id"); strings.Contains(id, ":") {
		r.Client, err = s.fetchClient(ctx, id)
	} else {
		r.Client, err = s.board.Accounts.RegisteredClient(ctx, id)
	}
	if err != nil {
		return r, err
	}
	r.Redirect, err = r.Client.Redirect(query.Get("redirect_uri"))
	if err != nil {
		return r, err
	}
	scopes := strings.Fields(query.Get("scope")) // clients also send scopes of their own, which mean nothing here
	r.Challenge, r.ReadOnly = query.Get("code_challenge"), slices.Contains(scopes, readScope) && !slices.Contains(scopes, writeScope)
	err = checkOnce(query)
	switch {
	case err != nil:
	case query.Get("response_type") != "code":
		err = refusal{unsupportedResponseType, "The client must ask for response_type=code."}
	case query.Get("code_challenge_method") != "S256" || !account.IsChallenge(r.Challenge):
		err = refusal{invalidRequest, "The client must use PKCE, with a code_challenge made by S256."}
	default:
		r.Resource, err = s.scopeOf(query.Get("resource"))
	}
	return r, err
}

// Allowed is where to send a person who agreed, with the code from [account.Service.Grant].
func (r Request) Allowed(code string) string { return r.answer(url.Values{"code": {code}}) }

// Refused is where to send a person back to, with the error from [Server.Read]. With any other, or none, it says that they declined.
func (r Request) Refused(err error) string {
	said, ok := errors.AsType[refusal](err)
	if !ok {
		said = refusal{accessDenied, "The person did not allow it."}
	}
	return r.answer(url.Values{"error": {string(said.Code)}, "error_description": {said.described()}})
}

// answer adds parameters to the client's redirect address, and leaves that address's own query as it is.
func (r Request) answer(parameters url.Values) string {
	parameters.Set("iss", r.issuer)
	if r.state != "" {
		parameters.Set("state", r.state)
	}
	if strings.Contains(r.Redirect, "?") {
		return r.Redirect + "&" + parameters.Encode()
	}
	return r.Redirect + "?" + parameters.Encode()
}

// ReturnsTo is the host that gets the code, or empty for a program on the person's own computer.
func (r Request) ReturnsTo() string {
	if u, err := url.Parse(r.Redirect); err == nil && u.Scheme == "https" && !isLocal(u) {
		return u.Host
	}
	return ""
}
