package web_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"testing"

	"golang.org/x/oauth2"

	"docket/board"
	"docket/board/account"
	"docket/web"
)

const callback = "https://client.example/back?app=1"

// authority is a team whose site grants OAuth tokens, with one client that has registered.
type authority struct {
	*team
	client, verifier string
}

// newAuthority takes what fetches clients' documents, or nil.
func newAuthority(t *testing.T, documents *http.Client) *authority {
	a := &authority{team: newTeam(t), verifier: oauth2.GenerateVerifier()}
	a.serveWith(func(o *web.Options) { o.OAuth, o.Documents = true, documents })
	a.client = answerOf(a.register(`{"client_name":"Claude","scope":"","redirect_uris":["` + callback + `","http://localhost:1/cb"]}`).is(http.StatusCreated)).Client
	return a
}

func (a *authority) register(metadata string) page {
	return a.stranger().with("Content-Type", "application/json").send(http.MethodPost, "/oauth/register", metadata)
}

// changed is form with other values. An empty one removes its parameter.
func changed(form url.Values, pairs ...string) url.Values {
	maps.Copy(form, typing(pairs...))
	maps.DeleteFunc(form, func(_ string, values []string) bool { return values[0] == "" })
	return form
}

// request is the consent page's path.
func (a *authority) request(changes ...string) string {
	return "/oauth/authorize?" + changed(typing("client_id", a.client, "redirect_uri", callback, "response_type", "code", "state", "a b&c",
		"code_challenge", oauth2.S256ChallengeFromVerifier(a.verifier), "code_challenge_method", "S256", "resource", publicURL+"/mcp"), changes...).Encode()
}

// returned checks what every return to the client has, and gives the rest.
func (a *authority) returned(address string) url.Values {
	a.t.Helper()
	u := must(url.Parse(address))
	if q := u.Query(); u.Host != "client.example" || q.Get("app") != "1" || q.Get("state") != "a b&c" || q.Get("iss") != publicURL {
		a.t.Fatalf("the client is sent %s", address)
	}
	return u.Query()
}

func (a *authority) allow(consent page, typed ...string) (code string) {
	a.t.Helper()
	return a.returned(consent.is(http.StatusOK).press("Allow", typing(typed...)).is(http.StatusSeeOther).location()).Get("code")
}

func (a *authority) redeem(code string, changes ...string) page {
	return a.stranger().post("/oauth/token", changed(typing("grant_type", "authorization_code", "client_id", a.client, "code", code,
		"code_verifier", a.verifier, "redirect_uri", callback), changes...))
}

func (a *authority) refresh(token string) page {
	return a.stranger().post("/oauth/token", typing("grant_type", "refresh_token", "client_id", a.client, "refresh_token", token))
}

// connect goes the whole way, with changes to the request.
func (a *authority) connect(changes ...string) oauthAnswer {
	a.t.Helper()
	return answerOf(a.redeem(a.allow(a.tab.get(a.request(changes...)))).is(http.StatusOK))
}

type oauthAnswer struct {
	Client   string `json:"client_id"`
	Access   string `json:"access_token"`
	Refresh  string `json:"refresh_token"`
	Scope    string `json:"scope"`
	Error    string `json:"error"`
	Resource string `json:"resource"`
}

func answerOf(p page) (a oauthAnswer) {
	check(json.Unmarshal([]byte(p.body), &a))
	return a
}

func (p page) refusesWith(code string) {
	p.tab.site.t.Helper()
	if answerOf(p.is(http.StatusBadRequest)).Error != code {
		p.tab.site.t.Errorf("want %s, got %s", code, p.body)
	}
}

func (a *authority) bearer(token string) board.Actor {
	return must(a.Accounts.ActorAt(a.t.Context(), token, account.Address{Kind: account.FileAddress}))
}

func (a *authority) works(token string, at account.Address, want bool) {
	a.t.Helper()
	if _, err := a.Accounts.ActorAt(a.t.Context(), token, at); (err == nil) != want {
		a.t.Errorf("at %+v: want it to work %v, got %v", at, want, err)
	}
}
