package web_test

import (
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
	"docket/web"
)

func credentials(p boardtest.Person) url.Values {
	return typing("email", p.Email, "password", boardtest.Password)
}

func TestTheFirstRunLinkMakesTheAdminOnceAndLeadsToConnect(t *testing.T) {
	s := newSiteAt(t, publicURL)
	link := web.SetupPath(must(s.Accounts.NewSetupSecret(t.Context())))
	s.stranger().get("/inbox").follow().shows("Open the link that the terminal printed")
	s.stranger().get(web.SetupPath("wrong")).is(http.StatusNotFound).lacks("Create board")

	typed := typing("name", "Ana", "email", "ana@example.com", "project_name", "Website", "project_key", "not a key")
	form := s.stranger().get(link).press("Create board", typed).is(http.StatusBadRequest).keeps(typed).shows("A password needs")
	form = form.press("Create board", typing("password", boardtest.Password)).is(http.StatusBadRequest).keeps(typed).lacks(boardtest.Password)
	finish := typing("password", boardtest.Password, "project_key", "web")
	connect := form.press("Create board", finish).follow().shows("Create token")
	connect.tab.get("/").shows("No tasks yet", "Connect an assistant").click("Go to the board").shows("Website", "This board is empty")

	if s.Changes(func() { s.stranger().post(link, finish).is(http.StatusNotFound).shows("has been used") }) {
		t.Error("the link worked twice")
	}
	s.stranger().get("/login").lacks("terminal")
}

func TestSigningInReturnsToThePageAskedForOnThisSiteOnly(t *testing.T) {
	m := newTeam(t)
	form := m.stranger().get("/search?q=a+b").follow()
	form = form.press("Sign in", typing("email", m.ana.Email, "password", "not my password")).is(http.StatusForbidden)
	form.keeps(typing("email", m.ana.Email)).shows("do not match").lacks("not my password")
	form.press("Sign in", credentials(m.ana)).follow().keeps(typing("q", "", "q", "a b", "q", ""))

	for _, next := range []string{"https://example.com/", "//example.com", "/%2Fexample.com/é", `/\example.com`, "/\t/example.com", "/\r\nX: y", "javascript:x", ""} {
		m.stranger().get("/login?" + typing("next", next).Encode()).keeps(typing("next", "/"))
	}
	if to := form.press("Sign in", typing("password", boardtest.Password, "next", "/%2Fexample.com/é")).location(); to != "/" {
		t.Errorf("went to %q", to)
	}
}

func TestFailedSignInsAreThrottledWhateverAddressTheyClaim(t *testing.T) {
	m := newTeam(t)
	for i := range 10 {
		m.stranger().with("X-Forwarded-For", "192.0.2."+strconv.Itoa(i)).post("/login", typing("email", m.ana.Email)).is(http.StatusForbidden)
	}
	m.stranger().post("/login", credentials(m.ana)).is(http.StatusTooManyRequests).shows("Too many failed sign-ins")
	m.Clock.Advance(16 * time.Minute)
	m.stranger().post("/login", credentials(m.ana)).is(http.StatusSeeOther)
}

func TestSigningOutEndsTheSessionItself(t *testing.T) {
	m := newTeam(t)
	if out := m.tab.get("/inbox").press("Sign out", nil); out.cookie.MaxAge >= 0 {
		t.Errorf("the cookie stays: %v", out.cookie)
	}
	sentToSignIn(t, m.tab.get("/inbox"))
}

func TestTheCookieIsKeptFromScriptsAndIsSecureOnHTTPS(t *testing.T) {
	for public, secure := range map[string]bool{publicURL: false, "https://docket.example.com": true} {
		t.Run(strconv.FormatBool(secure), func(t *testing.T) {
			s := newSiteAt(t, public)
			in := s.stranger().post("/login", credentials(s.Person("Max", board.Member)))
			if c := in.cookie; !c.HttpOnly || c.Secure != secure || c.SameSite != http.SameSiteLaxMode || c.MaxAge <= 0 {
				t.Errorf("got %v", c)
			}
			in.follow().is(http.StatusOK).shows("No projects yet")
		})
	}
}
