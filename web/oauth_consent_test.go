package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/outbound"
)

func TestConsentSurvivesSignInAndMakesAnOrdinaryAssistantThatCannotApprove(t *testing.T) {
	a := newAuthority(t, nil)
	a.tab.get("/connect").shows("only the address", publicURL+"/mcp")
	signIn := a.stranger().get(a.request()).follow()
	consent := signIn.press("Sign in", typing("email", "ana@example.com", "password", boardtest.Password)).follow()
	consent.shows("Claude", "client.example", "Every project", "Read and write")
	if signIn.header.Get("Cross-Origin-Opener-Policy")+consent.header.Get("Cross-Origin-Opener-Policy") != "" || consent.header.Get("X-Frame-Options") != "DENY" {
		t.Errorf("the headers are %v", consent.header)
	}
	tokens := answerOf(a.redeem(a.allow(consent)).is(http.StatusOK))
	claude := a.bearer(tokens.Access)
	id := must(a.Ask(t.Context(), claude, board.NewQuestion{Kind: board.Approval, Prompt: "Ship?"})).Question.ID
	if _, err := a.AnswerQuestion(t.Context(), claude, board.NewAnswer{Question: id}); err == nil || tokens.Scope != "read write" {
		t.Errorf("it approved, or its scope is %q", tokens.Scope)
	}
	id = must(a.Ask(t.Context(), claude, board.NewQuestion{Kind: board.Text, Prompt: "Which?"})).Question.ID
	if _, err := a.AnswerQuestion(t.Context(), claude, board.NewAnswer{Question: id, Value: "This"}); err == nil {
		t.Error("it relayed an answer")
	}
	for _, other := range []board.Actor{claude, board.Operator()} {
		c := account.Consent{Client: must(a.Accounts.RegisteredClient(t.Context(), a.client)), Redirect: callback, Challenge: strings.Repeat("a", 43), Assistant: "more"}
		if _, err := a.Accounts.Grant(t.Context(), other, c); err == nil || !strings.Contains(err.Error(), "let a client in") {
			t.Errorf("somebody who is not a person consented: %v", err)
		}
	}
	a.tab.get("/assistants").shows("claude-ana", "signed in through Claude")
	a.tab.get("/account-changes").shows(`connected claude-ana through "Claude"`)

	a.tab.post("/connect/revoke", typing("assistant", "claude-ana")).is(http.StatusSeeOther)
	a.works(tokens.Access, account.Address{}, false)
	a.refresh(tokens.Refresh).refusesWith("invalid_grant")
}

func TestAClientJoinsAnAssistantOnlyIfThePersonSaysSo(t *testing.T) {
	a := newAuthority(t, nil)
	a.connect()
	consent := a.tab.get(a.request()).shows("claude-ana is already connected")
	for typed, want := range map[string]string{"": "claude-ana-2", "claude-ana": "claude-ana"} {
		var changes []string
		if typed != "" {
			changes = []string{"name", typed}
		}
		if got := a.bearer(answerOf(a.redeem(a.allow(consent, changes...))).Access).Who().Name; got != want {
			t.Errorf("the grant is for %s, want %s", got, want)
		}
	}
}

func TestThePersonCanNarrowAGrantAndNeverWidenIt(t *testing.T) {
	a := newAuthority(t, nil)
	mine, other := a.add(board.NewTask{Title: "Mine"}), a.add(board.NewTask{Title: "Other"})
	a.Project(board.NewProject{Key: "OPS"})
	project := a.tab.get(a.request("resource", publicURL+"/mcp/projects/web")).shows("Website (WEB)")
	if a.Changes(func() { project.press("Allow", typing("project", "OPS")).is(http.StatusNotFound) }) {
		t.Error("a refused consent stored something")
	}
	narrow := a.bearer(answerOf(a.redeem(a.allow(project, "task", mine, "access", "read"))).Access)
	if _, err := a.Task(t.Context(), narrow, other); err == nil || !narrow.ReadOnly() || must(a.Task(t.Context(), narrow, mine)).Title != "Mine" {
		t.Error("the grant is not what was chosen")
	}
	viewer := a.as(a.Person("Vi", board.Viewer))
	for _, consent := range []page{a.tab.get(a.request("scope", "read offline_access")), viewer.get(a.request())} {
		if scope := answerOf(a.redeem(a.allow(consent.lacks("Read and write"), "access", "write"))).Scope; scope != "read" {
			t.Errorf("the scope is %q", scope)
		}
	}
	check(a.Accounts.SetPrivate(t.Context(), a.ana.Actor, "WEB", true))
	for _, resource := range []string{"/mcp/projects/WEB", "/mcp/tasks/" + mine, "/mcp/tasks/WEB-99"} {
		viewer.get(a.request("resource", publicURL+resource)).is(http.StatusNotFound).lacks("Website", "Mine", "Allow")
	}
}

func TestOnlyAPersonsOwnPostConsents(t *testing.T) {
	a := newAuthority(t, nil)
	allow := typing("decision", "allow", "name", "spy", "access", "write")
	if a.Changes(func() {
		a.tab.with("Sec-Fetch-Site", "cross-site").post(a.request(), allow).is(http.StatusForbidden)
		a.tab.with("Origin", "https://client.example").post(a.request(), allow).is(http.StatusForbidden)
		a.stranger().with("Authorization", "Bearer "+a.claude.Token).post(a.request(), allow).follow().shows("Sign in")
		a.tab.get(a.request() + "&" + allow.Encode()).is(http.StatusOK)
		if q := a.returned(a.tab.get(a.request()).press("Deny", nil).is(http.StatusSeeOther).location()); q.Get("error") != "access_denied" || q.Has("code") {
			t.Errorf("denying gives %v", q)
		}
	}) {
		t.Error("something was granted")
	}
}

func TestARedirectMustBeRegisteredButForItsPortOnThisComputer(t *testing.T) {
	a := newAuthority(t, nil)
	for _, address := range []string{
		"", "https://client.example/back", callback + "&x=1", "https://client.example:444/back?app=1", "https://client.example.evil.example/back?app=1",
		"http://localhost:1/other", "http://127.0.0.1:1/cb", "http://localhost:1@evil.example/cb", "https://localhost:1/cb",
	} {
		a.tab.get(a.request("redirect_uri", address)).is(http.StatusBadRequest).shows("not an address that it registered").lacks("Go back to")
		a.tab.post(a.request("redirect_uri", address), typing("decision", "allow", "name", "x")).is(http.StatusBadRequest)
	}
	a.tab.get(a.request("client_id", "nobody")).is(http.StatusNotFound).shows("not registered")
	back := a.tab.get(a.request("redirect_uri", "http://localhost:53124/cb")).shows("A program on this computer").press("Allow", nil).location()
	if !strings.HasPrefix(back, "http://localhost:53124/cb?code=") {
		t.Errorf("it returns to %s", back)
	}
}

func TestABrokenRequestSaysWhyAndLinksBackWithTheError(t *testing.T) {
	a := newAuthority(t, nil)
	for path, want := range map[string][2]string{
		a.request("code_challenge", ""):                      {"invalid_request", "PKCE"},
		a.request("code_challenge_method", "plain"):          {"invalid_request", "PKCE"},
		a.request("response_type", "token"):                  {"unsupported_response_type", "response_type=code"},
		a.request("resource", "https://other.example/mcp"):   {"invalid_target", "--public-url"},
		a.request("resource", publicURL+"/api/v1"):           {"invalid_target", "/mcp"},
		a.request() + "&resource=" + url.QueryEscape("/mcp"): {"invalid_request", "more than once"},
	} {
		p := a.tab.get(path).is(http.StatusBadRequest).shows(want[1])
		if got := a.returned(p.one(attr("rel", "noreferrer")).get("href")).Get("error"); got != want[0] {
			t.Errorf("%s: the error is %s", path, got)
		}
		a.tab.post(path, typing("decision", "allow", "name", "x")).is(http.StatusBadRequest)
	}
}

func TestRegistrationTakesRealClientsRefusesUnsafeOnesAndIsLimited(t *testing.T) {
	a := newAuthority(t, nil)
	a.connect()
	unused := answerOf(a.register(`{"redirect_uris":["cursor://anysphere.cursor-mcp/oauth/callback","https://www.cursor.com/cb","http://[::1]/cb"],
		"token_endpoint_auth_method":"client_secret_post","contacts":"me","logo_uri":null}`).is(http.StatusCreated).shows(`"token_endpoint_auth_method":"none"`)).Client
	for _, address := range []string{"javascript:alert(1)", "JaVaScript:a", " javascript:a", "data:text/html,a", "file:///a", "http://client.example/", "https://a.example/#b", "/back", "https://а.example/",
		"microsoft-edge:https://a.example/", "x-safari-https://a.example/", "googlechromes://a.example/"} {
		a.register(`{"redirect_uris":["https://a.example/","` + address + `"]}`).refusesWith("invalid_redirect_uri")
	}
	a.register(`{}`).refusesWith("invalid_redirect_uri")
	a.register(`{"redirect_uris":"https://a.example/"}`).refusesWith("invalid_client_metadata")
	a.register(`{"client_name":"` + strings.Repeat("a", 64<<10) + `"}`).refusesWith("invalid_client_metadata")
	const plain = `{"redirect_uris":["https://a.example/"]}`
	for range 58 {
		a.register(plain).is(http.StatusCreated)
	}
	a.register(plain).is(http.StatusTooManyRequests).shows("60 registrations an hour")

	a.Clock.Advance(400 * 24 * time.Hour)
	a.register(plain).is(http.StatusCreated)
	must(a.Accounts.RegisteredClient(t.Context(), a.client))
	if _, err := a.Accounts.RegisteredClient(t.Context(), unused); err == nil {
		t.Error("a client that never had a grant is still kept")
	}
}

func TestMetadataGivesTheAddressAsTypedAndNeverSaysWhatExists(t *testing.T) {
	a := newAuthority(t, nil)
	const described = "/.well-known/oauth-protected-resource"
	for _, path := range []string{"", "/mcp", "/mcp/", "/mcp?prompts=1", "/mcp/projects/web", "/mcp/projects/NONE", "/mcp/tasks/WEB-99"} {
		p := a.stranger().with("X-Forwarded-Host", "evil.example").get(described + path).is(http.StatusOK).shows(`"authorization_servers":["` + publicURL + `"]`)
		if got := answerOf(p).Resource; got != publicURL+path {
			t.Errorf("the resource of %q is %s", path, got)
		}
	}
	for _, path := range []string{described + "/api/v1", described + "/mcp/tasks", "/.well-known/openid-configuration", "/.well-known/oauth-authorization-server/mcp"} {
		a.stranger().get(path).is(http.StatusNotFound)
	}
	a.stranger().get("/.well-known/oauth-authorization-server").is(http.StatusOK).
		shows(`"issuer":"`+publicURL+`"`, `"code_challenge_methods_supported":["S256"]`, `"token_endpoint_auth_methods_supported":["none"]`).
		lacks("jwks_uri", "client_id_metadata_document_supported")
}

// serveDocuments counts its requests.
func serveDocuments(t *testing.T, fetches *atomic.Int64) *httptest.Server {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetches.Add(1)
		id, name := "https://"+r.Host+r.URL.Path, "<b>Chat</b>"
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/client.json", http.StatusFound)
		case "/other":
			id = "https://client.example/client.json"
		case "/huge":
			name = strings.Repeat("a", 16<<10)
		}
		fmt.Fprintf(w, `{"client_id":%q,"client_name":%q,"redirect_uris":[%q]}`, id, name, callback)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestAClientCanBeKnownByItsDocument(t *testing.T) {
	var fetches atomic.Int64
	server := serveDocuments(t, &fetches)
	trusting := outbound.Client(nil)
	trusting.Transport = server.Client().Transport
	a := newAuthority(t, trusting)
	a.client = server.URL + "/client.json"
	a.stranger().get("/.well-known/oauth-authorization-server").shows(`"client_id_metadata_document_supported":true`)
	a.stranger().get(a.request()).is(http.StatusSeeOther)
	for _, id := range []string{server.URL, server.URL + "/a/../client.json", a.client + "#a", strings.Replace(a.client, "https", "http", 1)} {
		a.tab.get(a.request("client_id", id)).is(http.StatusBadRequest).shows("must start with https://")
	}
	if fetches.Load() != 0 {
		t.Error("a document was fetched for a stranger, or from a wrong address")
	}
	for path, says := range map[string]string{"/moved": "HTTP 302", "/other": "its own address as client_id", "/huge": "16 KiB"} {
		a.tab.get(a.request("client_id", server.URL+path)).is(http.StatusBadRequest).shows(says)
	}
	a.tab.get(a.request("redirect_uri", "https://evil.example/")).is(http.StatusBadRequest)
	code := a.allow(a.tab.get(a.request("redirect_uri", "")).shows("<b>Chat</b>"))
	a.works(answerOf(a.redeem(code).is(http.StatusOK)).Access, account.Address{}, true)
}

func TestADocumentIsNotFetchedFromThisMachineOrWithTheRouteOff(t *testing.T) {
	for says, documents := range map[string]*http.Client{"--allow-network": outbound.Client(nil), "--oauth-documents=false": nil} {
		t.Run(says, func(t *testing.T) {
			var fetches atomic.Int64
			a := newAuthority(t, documents)
			a.tab.get(a.request("client_id", serveDocuments(t, &fetches).URL+"/client.json")).is(http.StatusBadRequest).shows(says)
			if fetches.Load() != 0 {
				t.Error("it was fetched")
			}
		})
	}
}

func TestAxeFindsNothingSeriousInConsent(t *testing.T) {
	a := newAuthority(t, nil)
	key := a.add(board.NewTask{Title: strings.Repeat("long", 100)})
	w := a.browse(a.ana, a.request())
	w.audit("consent")
	w.open(a.request("resource", publicURL+"/mcp/tasks/"+key, "redirect_uri", "http://localhost:1/cb", "scope", "read")).audit("consent to a task")
	w.open(a.request("response_type", "refused")).audit("a broken request")
}
