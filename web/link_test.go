package web_test

import (
	"net/http"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
	"docket/web"
)

func TestAPreviewUsesUpNoLink(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	links := []struct{ path, button string }{
		{web.SignInPath(must(m.Accounts.NewSignInSecret(t.Context(), m.ana.Email)), "/account"), "Sign in"},
		{m.tab.post("/people", typing("email", "cat@example.com")).oneTimeLink(), "Join"},
		{m.tab.post("/people/reset?email="+ben.Email, nil).oneTimeLink(), "Save password"},
	}
	for _, link := range links {
		m.staysUnchanged(func() {
			for _, method := range []string{http.MethodGet, http.MethodHead} {
				if p := m.stranger().send(method, link.path, "").is(http.StatusOK); p.cookie != nil {
					t.Errorf("%s %s signed in", method, link.path)
				}
			}
		})
		m.stranger().get(link.path).press(link.button, typing("name", "Cat", "password", boardtest.Password)).follow().tab.get("/account").is(http.StatusOK)
		m.stranger().get(link.path).is(http.StatusNotFound).shows("has been used")
	}
}

func TestTheDemosLinkSignsChromiumInWithoutAClickAndGoesOnWorking(t *testing.T) {
	m := newTeam(t)
	link := web.SignInPath(must(m.Accounts.NewReusableSignInSecret(t.Context(), m.ana.Email)), "/t/"+m.add(board.NewTask{Title: "Plan"}))
	m.stranger().get(link).press("Sign in", nil).follow().shows("Plan")
	m.Clock.Advance(48 * time.Hour)
	visitor := m.browse(boardtest.Person{}, link)
	visitor.click("#comment textarea", "")
	visitor.keys("From a second browser")
	visitor.click("button", "Add comment")
	visitor.sees(".timeline", "From a second browser")
}

func TestAUsedLinkLeadsOnWhoeverIsNowSignedIn(t *testing.T) {
	s := newSiteAt(t, publicURL)
	use := func(link, button string) tab {
		t.Helper()
		typed := typing("name", "Somebody", "email", "ana@example.com", "password", boardtest.Password, "project_name", "Website", "project_key", "WEB")
		b := s.stranger().get(link).press(button, typed).is(http.StatusSeeOther).tab
		b.get(link).is(http.StatusOK).shows("You are signed in", "has been used").shows("Go to Docket").lacks("Not found")
		return b
	}
	ana := use(web.SetupPath(must(s.Accounts.NewSetupSecret(t.Context()))), "Create board")
	use(ana.post("/people", typing("email", "cat@example.com")).oneTimeLink(), "Join")
	use(ana.post("/people/reset?email=cat@example.com", nil).oneTimeLink(), "Save password")

	link := web.SignInPath(must(s.Accounts.NewSignInSecret(t.Context(), "cat@example.com")), "/people")
	s.stranger().get(link).press("Sign in", nil).tab.get(link).follow().shows("People", "cat@example.com · Member")
}
