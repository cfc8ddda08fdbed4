package web_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/web"
)

// cookieOnly is what another server on the same host gets of a sign-in. A browser without scripts has no more.
func (s *site) cookieOnly(p boardtest.Person) tab {
	return s.stranger().with("Cookie", "docket_session="+p.Session)
}

func (p page) confirm(password string) page {
	p.tab.site.t.Helper()
	return p.press("Continue", typing("docket-password", password))
}

// uploadWithPassword posts a file as a browser without scripts does.
func (b tab) uploadWithPassword(path, password, content string) page {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	check(form.WriteField("docket-password", password))
	must(must(form.CreateFormFile("file", "plan.csv")).Write([]byte(content)))
	check(form.WriteField("project", "WEB"))
	check(form.WriteField("act", "import"))
	check(form.Close())
	return b.with("Content-Type", form.FormDataContentType()).send(http.MethodPost, path, body.String())
}

func TestOverPlainHTTPTheCookieAloneChangesAndExportsNothing(t *testing.T) {
	m := newCompany(t, account.SignOn{})
	m.Person("Vera", board.Viewer)
	m.Project(board.NewProject{Key: "HUSH"})
	m.furnish("HUSH", secret)
	pages := m.tab.crawl("/p/HUSH", "/people/manage?email=vera@example.com")
	proof := m.tab.header.Get("Docket-Proof")
	thief, othersProof := m.cookieOnly(m.ana), m.as(m.Person("Max", board.Member)).header.Get("Docket-Proof")
	m.staysUnchanged(func() {
		// Changing a password needs the current one, and signing in needs no cookie.
		needsNoProof := regexp.MustCompile(`^/(account/password|login)`)
		guarded := map[string]page{}
		for path, p := range pages {
			for _, form := range p.all(func(e element) bool { return needsNoProof.MatchString(e.get("action")) }) {
				form.Parent.RemoveChild(form.Node)
			}
			guarded[path] = p
		}
		if sent := thief.postEverything(guarded, regexp.MustCompile(``), func(p page) { p.is(http.StatusForbidden) }); sent < 100 {
			t.Errorf("only %d posts", sent)
		}
		for _, b := range []tab{thief, thief.with("Docket-Proof", m.ana.Session), thief.with("Docket-Proof", othersProof)} {
			b.post("/logout", nil).is(http.StatusForbidden)
			b.upload("/t/HUSH-1/attachments", "a.txt", "A").is(http.StatusForbidden)
			b.importing(plan, typing("project", "WEB", "act", "import")).is(http.StatusForbidden)
			for _, path := range []string{"/p/HUSH/export.json", "/p/HUSH/export.csv"} {
				b.get(path).lacks(secret)
				b.post(path, nil).is(http.StatusForbidden).lacks(secret)
			}
		}
	})
	for path, p := range thief.crawl("/p/HUSH", "/login", "/enter", "/login/again") {
		if strings.Contains(p.body, proof) || p.header.Get("Docket-Proof") != "" {
			t.Errorf("%s gives the proof away", path)
		}
	}
}

func TestWithoutScriptsAFormAsksForThePasswordAndKeepsWhatWasTyped(t *testing.T) {
	m := newTeam(t)
	path := "/t/" + m.add(board.NewTask{Title: "Plan"})
	plain := m.cookieOnly(m.ana)
	asked := plain.get(path).press("Add comment", typing("body", "One \"line\"\n<and> two")).is(http.StatusForbidden)
	asked = asked.confirm("a wrong guess").is(http.StatusForbidden).shows("not your password").lacks("a wrong guess")
	m.tab.get(path).lacks("and> two")
	asked.confirm(boardtest.Password).follow().shows("<and> two")

	plain.get("/p/WEB/settings/export").click("Export CSV").lacks("Plan").confirm(boardtest.Password).is(http.StatusOK).shows("WEB-1,Plan")
	for _, form := range []element{plain.get(path).one(attr("id", "attach")), plain.get("/import").one(attr("id", "import"))} {
		if !strings.Contains(form.text(), `name="docket-password"`) { // the parser reads a noscript element as text
			t.Errorf("the form %s has no place for the password", form.get("id"))
		}
	}
	plain.uploadWithPassword(path+"/attachments", "a wrong guess", "A").is(http.StatusForbidden).shows("not your password")
	plain.uploadWithPassword(path+"/attachments", boardtest.Password, strings.Repeat("a", 1<<20)).follow().shows("Attachments 1", "plan.csv")
	plain.uploadWithPassword("/import", boardtest.Password, plan).shows("Imported into WEB").lacks(boardtest.Password)

	asked = plain.get(path).press("Add comment", typing("body", "Another"))
	for range 10 {
		asked.confirm("a wrong guess").is(http.StatusForbidden)
	}
	asked.confirm(boardtest.Password).is(http.StatusTooManyRequests).shows("Too many failed sign-ins")
	m.stranger().post("/login", credentials(m.ana)).is(http.StatusTooManyRequests)
	m.Clock.Advance(16 * time.Minute)
	plain.get(path).press("Sign out", nil).confirm(boardtest.Password).is(http.StatusSeeOther)
	sentToSignIn(t, plain.get(path))
}

func TestWithoutScriptsOrAPasswordAFormSaysToUseHTTPS(t *testing.T) {
	c := newCompany(t, account.SignOn{NoPasswords: true})
	c.staysUnchanged(func() {
		c.cookieOnly(c.ana).get("/account").press("Save name", typing("name", "Eve")).is(http.StatusForbidden).shows("HTTPS").lacks(`type="password"`)
	})
}

func TestOverHTTPSTheCookieIsEnough(t *testing.T) {
	s := newSiteAt(t, "https://docket.example.com")
	s.Project(board.NewProject{Key: "WEB"})
	in := s.stranger().post("/login", typing("email", s.Person("Ana", board.Admin).Email, "password", boardtest.Password, "docket-proof", ""))
	if in.header.Get("Docket-Proof") != "" {
		t.Error("a proof was given")
	}
	in.is(http.StatusSeeOther).tab.post("/account", typing("name", "Anna")).follow().shows("Your name is saved")
	in.tab.get("/p/WEB/export.csv").is(http.StatusOK).lacks("<form")
}

func TestEveryWayInGivesTheProof(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	ben := c.Person("Ben", board.Member)
	works := func(in page) {
		t.Helper()
		if in.header.Get("Docket-Proof") == "" {
			t.Errorf("%s gave no proof", in.path)
		}
		in.tab.post("/account/sign-out-others", nil).follow().shows("Signed-in browsers 1")
	}
	chosen := typing("name", "Cat", "password", "a new password", "current", boardtest.Password)
	works(c.stranger().get(c.tab.post("/people", typing("email", "cat@example.com")).oneTimeLink()).press("Join", chosen))
	works(c.as(ben).post("/account/password", chosen))
	works(c.stranger().get(c.tab.post("/people/reset?email="+ben.Email, nil).oneTimeLink()).press("Save password", chosen))
	works(c.stranger().get(web.SignInPath(must(c.Accounts.NewSignInSecret(t.Context(), ben.Email)), "/")).press("Sign in", nil))
	works(c.stranger().post("/login", credentials(c.ana)))

	back := c.leave(c.signInPage(), withAcme, anaAtAcme)
	in := back.arrive()
	works(in)
	replay := wayBack{back.tab.with("Cookie", back.tab.header.Get("Cookie")+"; docket_session="+in.cookie.Value), back.path}.arrive()
	if replay.is(http.StatusForbidden).lacks(in.header.Get("Docket-Proof")).header.Get("Docket-Proof") != "" {
		t.Error("the callback gave a proof twice")
	}
}

// With the secret of a sign-on in progress, another server could link its own identity, or accept the invitation.
func TestTheSignOnCookieAloneHoldsNoSecret(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	invitation := must(c.Accounts.Invite(t.Context(), c.ana.Actor, "cat@example.com", board.Member)).Secret
	cookie := c.stranger().get("/join?link="+invitation).press(withAcme, nil).cookie.Value
	for part := range strings.SplitSeq(cookie, ".") {
		if _, err := c.Accounts.ResumeSignOn(t.Context(), part); err == nil || strings.Contains(part, invitation) {
			t.Errorf("the cookie %s holds a secret", cookie)
		}
	}
}

func TestASessionWithoutAProofSignsInAgainOnlyOverPlainHTTP(t *testing.T) {
	m := newTeam(t)
	const old = "QSYQ4WSFHZQHITI6R757DBSKQW" // as sessions were before they had proofs
	db := m.Raw()
	defer db.Close()
	must(db.Exec(`UPDATE sessions SET hash = $1`, fmt.Sprintf("%x", sha256.Sum256([]byte(old)))))
	sentToSignIn(t, m.stranger().with("Cookie", "docket_session="+old).get("/account"))

	m.serveWith(func(o *web.Options) { o.PublicURL = "https://docket.example.com" })
	m.stranger().with("Cookie", "__Host-docket_session="+old).post("/account", typing("name", "Anna")).follow().shows("Your name is saved")
}

func TestConsentWithTheCookieAloneAsksForThePassword(t *testing.T) {
	a := newAuthority(t, nil)
	var asked page
	a.staysUnchanged(func() { asked = a.cookieOnly(a.ana).get(a.request()).press("Allow", nil).is(http.StatusForbidden) })
	if policy := asked.header.Get("Content-Security-Policy"); strings.Contains(policy, "form-action") {
		t.Errorf("%q would keep the browser from going on to the client", policy)
	}
	a.redeem(a.returned(asked.confirm(boardtest.Password).location()).Get("code")).is(http.StatusOK)
}
