package sso

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"docket/board"
	"docket/board/account"
)

// derive makes the state, nonce and PKCE verifier from the secret in the browser's cookie. So they are tied to that browser,
// any server can check them, and the database holds none of them.
func derive(purpose, secret string) string {
	sum := sha256.Sum256([]byte(purpose + " " + secret))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// State is the OAuth state for a login attempt's secret. The provider sends it back with the browser.
func State(secret string) string { return derive("state", secret) }

// Address is where to send the browser.
func (p *Provider) Address(ctx context.Context, t account.SignOnAttempt) (string, error) {
	e, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(derive("nonce", t.Secret)), oauth2.S256ChallengeOption(derive("verifier", t.Secret))}
	if t.AddingPasskey() {
		// Whoever has stolen Docket's cookie may have the provider's too, so the provider is asked not to rely on its own session.
		options = append(options, oauth2.SetAuthURLParam("max_age", "0"))
	}
	return e.oauth.AuthCodeURL(State(t.Secret), options...), nil
}

var (
	errDenied    = &board.Error{Code: board.Forbidden, Message: "The sign-in was cancelled, or the provider did not allow it."}
	errNotForYou = &board.Error{Code: board.Forbidden, Message: "The provider's answer was not meant for this sign-in. Start it again."}
)

// Identify checks the query that the browser came back with, and asks the provider who it is.
func (p *Provider) Identify(ctx context.Context, t account.SignOnAttempt, answer url.Values) (account.Identity, error) {
	if err := p.checkAnswer(answer); err != nil {
		return account.Identity{}, err
	}
	e, err := p.discover(ctx)
	if err != nil {
		return account.Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := e.oauth.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(derive("verifier", t.Secret)))
	if err != nil {
		return account.Identity{}, p.unavailable(err, exchangeAdvice(err))
	}
	c, err := p.verify(ctx, e, token, t)
	if err != nil {
		return account.Identity{}, err
	}
	if c.incomplete() && e.UserInfoEndpoint() != "" {
		// Userinfo only adds to the token, so its failure matters only when there is no address without it.
		if more, err := userInfo(ctx, e, token, c.Subject); err == nil {
			c.fillFrom(more)
		} else if c.Email == "" {
			return account.Identity{}, p.unavailable(err, "The provider did not say what your email address is. Try again shortly.")
		}
	}
	return c.identity(p.issuer), nil
}

func (p *Provider) checkAnswer(answer url.Values) error {
	switch code := answer.Get("error"); {
	case answer.Has("iss") && answer.Get("iss") != p.issuer:
		return errNotForYou
	case code == "access_denied":
		return errDenied
	case code != "" || answer.Get("code") == "":
		return p.unavailable(fmt.Errorf("%q: %q", code, answer.Get("error_description")),
			"The provider refused the request. It must let the client of --oidc-client-id use the code flow, with the scopes openid, email and profile.")
	}
	return nil
}

func exchangeAdvice(err error) string {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok || refusal.Response.StatusCode >= 500:
		return "The provider does not answer. Try again shortly."
	case refusal.ErrorCode == "invalid_grant":
		return "The provider no longer accepts this sign-in. Start it again."
	}
	return "The provider does not accept this server. Its --oidc-client-id or --oidc-client-secret may be wrong."
}

// verify adds what go-oidc leaves to its caller: the nonce and the authorized party.
func (p *Provider) verify(ctx context.Context, e *endpoints, token *oauth2.Token, t account.SignOnAttempt) (c claims, err error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := e.Verifier(&oidc.Config{ClientID: p.options.ClientID, Now: p.options.Board.Now}).Verify(ctx, raw)
	if err == nil {
		err = id.Claims(&c)
	}
	if err != nil {
		return c, p.unavailable(err, "The provider's ID token is not valid. The server's clock, --oidc-issuer or --oidc-client-id may be wrong.")
	}
	if id.Nonce != derive("nonce", t.Secret) || c.Party != "" && c.Party != p.options.ClientID {
		return c, errNotForYou
	}
	c.Verified = cmp.Or(c.Verified, c.OwnerVerified)
	return c, nil
}

func userInfo(ctx context.Context, e *endpoints, token *oauth2.Token, subject string) (c claims, err error) {
	info, err := e.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return c, err
	}
	if info.Subject != subject {
		return c, errors.New("userinfo is about another subject than the ID token")
	}
	err = info.Claims(&c)
	return c, err
}
