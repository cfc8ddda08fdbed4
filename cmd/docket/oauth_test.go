package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"docket/cmd/docket/internal/client"
)

// consenter is Ana's browser, and a client's callback on another origin, which leads on to a third as real ones do.
type consenter struct {
	browser
	callback string
	returned chan url.Values
	signedIn bool
}

func newConsenter(t *testing.T) *consenter {
	c := &consenter{browser: newBrowser(t), returned: make(chan url.Values, 1)}
	done := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Connected") }))
	t.Cleanup(done.Close)
	back := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.returned <- r.URL.Query()
		http.Redirect(w, r, done.URL, http.StatusFound)
	}))
	t.Cleanup(back.Close)
	c.callback = back.URL + "/callback"
	return c
}

func (c *consenter) allow(address string) url.Values {
	c.t.Helper()
	if c.open(address); !c.signedIn {
		c.signIn()
		c.signedIn = true
	}
	c.press("Allow")
	return receive(c.t, c.returned, "the callback")
}

// ageing is the library's own token source, with a way to make its token seem old.
type ageing struct {
	mu     sync.Mutex
	source oauth2.TokenSource
	expire func()
}

func (a *ageing) Token() (*oauth2.Token, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.source.Token()
}

func (c *consenter) goClient(tokens *ageing) auth.OAuthHandler {
	return must(auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Go client", RedirectURIs: []string{c.callback}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			q := c.allow(args.URL)
			return &auth.AuthorizationResult{Code: q.Get("code"), State: q.Get("state"), Iss: q.Get("iss")}, nil
		},
		NewTokenSource: func(ctx context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			tokens.source = config.TokenSource(ctx, token)
			tokens.expire = func() {
				tokens.mu.Lock()
				defer tokens.mu.Unlock()
				tokens.source = config.TokenSource(ctx, &oauth2.Token{RefreshToken: token.RefreshToken})
			}
			return tokens, nil
		},
	}))
}

func TestTheGoClientConnectsToEachAddressKnowingOnlyThat(t *testing.T) {
	ana, h := newConsenter(t), newTeam(t)
	server := h.serve()
	connect(t, server.url+"/mcp", h.token("by-hand")).call("create_task", object{"title": "Name it"})
	local := strings.Replace(server.url, "127.0.0.1", "localhost", 1)
	for _, address := range []string{local + "/mcp", server.url + "/mcp/projects/web?prompts=1", server.url + "/mcp/tasks/WEB-1"} {
		tokens := new(ageing)
		claude := connectBy(t, &mcp.StreamableClientTransport{Endpoint: address, OAuthHandler: ana.goClient(tokens)})
		before := must(tokens.Token()).AccessToken
		// This SDK has no handles, so those calls go over the bare wire with its tokens.
		id := wireTo(t, must(client.New(address, before))).askForHandle().Text("taskId")

		tokens.expire()
		if got := claude.call("get_task", object{"task": "WEB-1"}).Task.Key; got != "WEB-1" {
			t.Fatalf("%s gave %q", address, got)
		}
		after := must(tokens.Token()).AccessToken
		signInAna(t, server).answer("Which name?", url.Values{"value": {"Juniper"}})
		if got := wireTo(t, must(client.New(address, after))).poll(id); after == before || answerIn(got.Result.At("result")) != "Juniper" {
			t.Errorf("%s: there was no refresh, or the handle is %s", address, got.Line())
		}
		if challenge := challengeAt(server.url+"/mcp", after); strings.Contains(challenge, "invalid_token") == strings.HasSuffix(address, "/mcp") {
			t.Errorf("at /mcp, the token of %s gets %q", address, challenge)
		}
		if challengeAt(server.url+"/api/v1/projects", after) == "" {
			t.Errorf("the token of %s works in the API", address)
		}
	}
}

// challengeAt is empty if the token is taken.
func challengeAt(address, token string) string {
	response, err := (&http.Client{Transport: bearer(token)}).Get(address)
	must(0, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		return ""
	}
	return response.Header.Get("WWW-Authenticate")
}

func TestTheTypeScriptClientsConnectKnowingOnlyTheAddress(t *testing.T) {
	node, ana, h := needNode(t), newConsenter(t), newTeam(t)
	server := h.serve()
	for era, path := range map[string]string{"new": "/mcp/projects/WEB", "old": "/mcp"} {
		script, log := exec.CommandContext(t.Context(), node, "testdata/oauth-client.js", era, server.url+path, ana.callback), new(output)
		script.Stderr = log
		in, lines := must(script.StdinPipe()), bufio.NewScanner(must(script.StdoutPipe()))
		must(0, script.Start())
		next := func() string {
			if !lines.Scan() {
				t.Fatalf("the %s client: %v\n%s", era, script.Wait(), log)
			}
			return lines.Text()
		}
		fmt.Fprintln(in, ana.allow(next()).Encode())
		next()
		signInAna(t, server).answer("Which name?", url.Values{"value": {"Juniper"}})
		fmt.Fprintln(in)
		if got := next(); got != "Juniper" || script.Wait() != nil {
			t.Errorf("the %s client got %q\n%s", era, got, log)
		}
	}
}

func TestWithOAuthOffNothingLeadsAClientToIt(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	server := h.serve("--oauth=false")
	if challenge := challengeAt(server.url+"/mcp", "none"); challenge != `Bearer realm="Docket"` {
		t.Errorf("the challenge is %q", challenge)
	}
	for _, path := range []string{"/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-authorization-server", "/oauth/authorize"} {
		response, err := http.Get(server.url + path)
		must(0, err)
		if response.Body.Close(); response.StatusCode != http.StatusNotFound {
			t.Errorf("%s: %s", path, response.Status)
		}
	}
	connect(t, server.url+"/mcp", h.token("claude")).call("get_board", nil)
}
