package web_test

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/web"
)

const withAcme = "Continue with Acme"

// company is a team whose people can sign in with the provider Acme.
type company struct {
	*team
	provider *mockoidc.MockOIDC
}

func newCompany(t *testing.T, rules account.SignOn) *company {
	return newCompanyAt(t, rules, publicURL)
}

// newCompanyAt takes "" for the server's own address, which a real browser needs to come back to.
func newCompanyAt(t *testing.T, rules account.SignOn, public string) *company {
	t.Helper()
	t.Parallel()
	provider := startProvider(t)
	s := &site{Board: boardtest.New(t, board.Options{}), t: t, public: public, sent: new(atomic.Int64)}
	s.Project(board.NewProject{Key: "WEB", Name: "Website"})
	ana := s.Person("Ana", board.Admin) // while passwords are on
	rules.Issuer = provider.Issuer()
	s.Board = boardtest.New(t, board.Options{Path: s.Path, SignOn: rules})
	s.adjust = func(o *web.Options) {
		o.OAuth, o.SignOn = true, &web.Provider{ClientID: provider.ClientID, ClientSecret: provider.ClientSecret, Name: "Acme"}
	}
	s.serve("127.0.0.1:0")
	t.Cleanup(s.stop)
	return &company{&team{site: s, ana: ana, tab: s.as(ana), claude: s.Assistant(ana, account.NewToken{Assistant: "claude"})}, provider}
}

// startProvider is on another site than Docket where loopback has room for one, so that browsers hold back cookies as they really would.
func startProvider(t *testing.T) *mockoidc.MockOIDC {
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		listener = must(net.Listen("tcp", "127.0.0.1:0"))
	}
	provider := must(mockoidc.NewServer(nil))
	check(provider.AddMiddleware(askFirst))
	check(provider.Start(listener, nil))
	t.Cleanup(func() { _ = provider.Server.Close() })
	return provider
}

// askFirst stops a real browser at a page of the provider's, from which the way back then starts.
func askFirst(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Sec-Fetch-Mode") != "navigate" || r.URL.Query().Has("asked") {
			next.ServeHTTP(w, r)
			return
		}
		fmt.Fprintf(w, `<!DOCTYPE html><link rel="icon" href="data:,"><a href="%s&asked">It is me</a>`, html.EscapeString(r.URL.RequestURI()))
	})
}

// claims go into an ID token, over the usual ones.
type claims map[string]any

func verified(subject, email string) claims {
	return claims{"sub": subject, "email": email, "email_verified": true}
}

func (c claims) and(name string, value any) claims {
	c = maps.Clone(c)
	c[name] = value
	return c
}

// employee is somebody at the provider. Their token is timed by the board's clock.
type employee struct {
	token, userinfo claims
	now             time.Time
}

func (e employee) ID() string { return fmt.Sprint(e.token["sub"]) }

func (e employee) Userinfo([]string) ([]byte, error) { return json.Marshal(e.userinfo) }

func (e employee) Claims(_ []string, usual *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	all := jwt.MapClaims{"iss": usual.Issuer, "aud": usual.Audience, "nonce": usual.Nonce, "exp": e.now.Add(time.Hour).Unix()}
	maps.Copy(all, e.token)
	return all, nil
}

// expect says who comes to the provider next.
func (c *company) expect(token claims) {
	c.provider.QueueUser(employee{token, claims{"sub": token["sub"]}, c.Now()})
}

// wayBack is a browser that the provider has answered, and the path that it is sent to.
type wayBack struct {
	tab  tab
	path string
}

// visitProvider follows a page that leaves for the provider, with changes to what it asks for.
func (c *company) visitProvider(from tab, leaving page, changes ...string) wayBack {
	c.t.Helper()
	address := must(url.Parse(leaving.is(http.StatusOK).one(named("a", "continue there")).get("href")))
	address.RawQuery = changed(address.Query(), changes...).Encode()
	response, err := http.DefaultTransport.RoundTrip(must(http.NewRequestWithContext(c.t.Context(), http.MethodGet, address.String(), nil)))
	check(err)
	defer response.Body.Close()
	path, ok := strings.CutPrefix(response.Header.Get("Location"), c.public)
	if !ok {
		c.t.Fatalf("the provider answers %s, and leads to %q", response.Status, path)
	}
	return wayBack{from.with("Cookie", leaving.tab.header.Get("Cookie")+"; "+from.header.Get("Cookie")), path}
}

// leave presses a page's button, and comes as far as the provider's answer.
func (c *company) leave(p page, button string, who claims, changes ...string) wayBack {
	c.t.Helper()
	c.expect(who)
	return c.visitProvider(p.tab, p.press(button, nil), changes...)
}

func (w wayBack) with(changes ...string) wayBack {
	u := must(url.Parse(w.path))
	return wayBack{w.tab, u.Path + "?" + changed(u.Query(), changes...).Encode()}
}

// arrive gives a page whose cookie is the sign-in, if one began.
func (w wayBack) arrive() page {
	p := w.tab.get(w.path)
	p.tab, p.cookie = w.tab, nil
	for _, cookie := range (&http.Response{Header: p.header}).Cookies() {
		if strings.HasSuffix(cookie.Name, "docket_session") {
			p.tab, p.cookie = w.tab.with("Cookie", cookie.Name+"="+cookie.Value).with("Docket-Proof", p.header.Get("Docket-Proof")), cookie
		}
	}
	return p
}

func (c *company) signInPage() page { return c.stranger().get("/login") }

func (c *company) signOn(who claims) page {
	c.t.Helper()
	return c.leave(c.signInPage(), withAcme, who).arrive()
}

func (p page) signsIn(email string) board.Actor {
	s := p.tab.site
	s.t.Helper()
	me := must(s.Accounts.ActorForSession(s.t.Context(), p.is(http.StatusSeeOther).cookie.Value))
	if me.Who().Email != email {
		s.t.Errorf("signed in as %s, want %s", me.Who().Email, email)
	}
	return me
}

func (p page) keepsOut(status int, why string) page {
	p.tab.site.t.Helper()
	if p.is(status); p.cookie != nil || !strings.Contains(p.text(), why) {
		p.tab.site.t.Errorf("want %q and no sign-in; got %q and the cookie %v", why, p.alert(), p.cookie)
	}
	return p
}

// link ties an account to the subject that is its address.
func (s *site) link(email string) {
	must(s.Accounts.SignInWithIdentity(s.t.Context(), account.SignOnAttempt{}, account.Identity{Subject: email, Email: email, EmailVerified: true}, ""))
}
