package main

import (
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
)

// provider is an OpenID Connect provider on loopback, which keeps its port while it is down.
type provider struct {
	*mockoidc.MockOIDC
	down atomic.Bool
}

func newProvider(t *testing.T) *provider {
	p := &provider{MockOIDC: must(mockoidc.NewServer(nil))}
	must(0, p.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if p.down.Load() {
				panic(http.ErrAbortHandler)
			}
			next.ServeHTTP(w, r)
		})
	}))
	must(0, p.Start(must(net.Listen("tcp", "127.0.0.1:0")), nil))
	t.Cleanup(func() { _ = p.Server.Close() })
	return p
}

func (h *home) serveWith(p *provider, flags ...string) *process {
	h.env = append(h.env, "DOCKET_OIDC_CLIENT_SECRET="+p.ClientSecret)
	return h.serve(append([]string{"--oidc-issuer", p.Issuer(), "--oidc-client-id=" + p.ClientID}, flags...)...)
}

var toProvider = regexp.MustCompile(`href="([^"]+)">continue there`)

// leave posts a form that leads to the provider, and gives the address there.
func (p *provider) leave(who person, path, subject, email string) string {
	p.QueueUser(&mockoidc.MockUser{Subject: subject, Email: email, EmailVerified: true})
	return toProvider.FindStringSubmatch(who.submit(path, url.Values{"next": {"/account"}}))[1]
}

// signOn gives the account's page.
func (p *provider) signOn(who person, path, subject, email string) string {
	who.t.Helper()
	return who.read(who.http.Get(p.leave(who, path, subject, email))) //nolint:bodyclose // read closes it
}

func TestAFirstRunWithoutPasswordsLinksTheAdminAndLetsADomainJoin(t *testing.T) {
	h, acme := newHome(t), newProvider(t)
	server := h.serveWith(acme, "--passwords=false", "--oidc-domain", "example.org,example.com", "--oidc-role", "viewer", "--oidc-name", "Acme")
	ana := newPerson(t, server)
	wantIn(t, ana.submit(strings.TrimPrefix(server.link, server.url),
		url.Values{"name": {"Ana"}, "email": {"ana@example.com"}, "project_name": {"Website"}, "project_key": {"WEB"}}), "Link your account to Acme")
	wantIn(t, acme.signOn(ana, "/account/link", "1", "a.lind@example.org"), "Your account is linked")
	acme.signOn(newPerson(t, server), "/login/sso", "2", "bo@example.com")
	h.run("user", "add", "cat@example.net", "--name", "Catherine", "--no-password")
	wantIn(t, acme.signOn(newPerson(t, server), "/login/sso", "3", "cat@example.net"), "Catherine")
	if got := signIn(t, server, "cat@example.net", ""); got != http.StatusForbidden {
		t.Errorf("an empty password got HTTP %d", got)
	}
	wantIn(t, ana.open("/account-changes"), "(viewer) with single sign-on")
}

func TestTheCommandLineIsTheWayBackInWhileTheProviderIsDown(t *testing.T) {
	h, acme := newTeam(t), newProvider(t)
	acme.down.Store(true)
	server := h.serveWith(acme, "--passwords=false")
	server.log.await(t, "single sign-on does not work yet")
	wantIn(t, server.log.String(), "--oidc-issuer", server.url+"/login/sso/callback")
	if sso, byPassword := status(t, "POST", server.url+"/login/sso", "", "Content-Type", "application/x-www-form-urlencoded"),
		signIn(t, server, "ana@example.com", password); sso != http.StatusServiceUnavailable || byPassword != http.StatusForbidden {
		t.Errorf("single sign-on got HTTP %d, and the password %d", sso, byPassword)
	}

	link := func() string {
		return strings.TrimSpace(h.run("user", "sign-in-link", "ana@example.com", "--public-url", strings.ToUpper(server.url)+"/"))
	}
	ana, voided, latest := newPerson(t, server), link(), link()
	ana.submit(strings.TrimPrefix(latest, server.url), nil)
	wantIn(t, ana.open("/account-changes"), "made a link that signs in as")
	if first, again := status(t, "GET", voided, ""), status(t, "GET", latest, ""); first != http.StatusNotFound || again != http.StatusNotFound {
		t.Errorf("the earlier link got HTTP %d, and the used one %d", first, again)
	}

	acme.down.Store(false)
	acme.signOn(newPerson(t, server), "/login/sso", "old", "ana@example.com")
	h.run("user", "unlink", "ana@example.com")
	wantIn(t, ana.open("/account"), "Sign in to Docket")
	wantIn(t, acme.signOn(ana, "/login/sso", "new", "ana@example.com"), "Linked")
}

func TestAWrongClientSecretNamesItsFlagAndStaysOutOfTheLog(t *testing.T) {
	h, acme := newTeam(t), newProvider(t)
	server := h.serveWith(acme, "--oidc-client-secret", `hush"hush`)
	ana := newPerson(t, server)
	response, err := ana.http.Get(acme.leave(ana, "/login/sso", "1", "ana@example.com"))
	must(0, err)
	defer response.Body.Close()
	if server.log.await(t, "--oidc-client-secret"); strings.Contains(server.log.String(), "hush") {
		t.Errorf("the log holds the secret:\n%s", server.log)
	}
}

func TestAWrongSignOnSettingNamesItsFlag(t *testing.T) {
	h, acme := newTeam(t), newProvider(t)
	const serve = "serve --listen 127.0.0.1:0 "
	issuer := serve + "--oidc-issuer " + acme.Issuer()
	for args, says := range map[string]string{
		serve + "--passwords=false":                 "--passwords=false needs --oidc-issuer",
		serve + "--oidc-client-id a":                "need --oidc-issuer",
		serve + "--oidc-issuer " + acme.Server.Addr: "--oidc-issuer must start with https://",
		issuer:          "needs --oidc-client-id",
		issuer + "?a=b": "no query",
		issuer + "/.well-known/openid-configuration":             "--oidc-issuer must end before",
		issuer + " --oidc-domain *.example.com":                  "--oidc-domain takes whole domains",
		issuer + " --oidc-role admin":                            "--oidc-role must be one of",
		"user sign-in-link bo@example.com":                       "bo@example.com",
		"user sign-in-link a@b.c --public-url b.c":               "--public-url must be",
		"user unlink ana@example.com":                            "is not linked",
		"user add a@b.c --name A --no-password --password-stdin": "can't be used together",
	} {
		h.refuses(says, strings.Fields(args)...)
	}
}
