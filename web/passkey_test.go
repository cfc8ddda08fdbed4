package web_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/approval"
	"docket/board/boardtest"
	"docket/board/policy"
)

// at makes a tab's posts come from an origin.
func (b tab) at(origin account.PasskeySite) tab {
	return b.with("Origin", string(origin)).with("Sec-Fetch-Site", "same-origin")
}

// answerPasskeyPrompt does what passkey.js does with a page's dialog.
func (p page) answerPasskeyPrompt(reply func(account.PasskeyOptions) string) page {
	t := p.tab.site.t
	t.Helper()
	form := p.one(func(e element) bool { return e.get("data-options") != "" })
	if form.Data == "" {
		t.Fatalf("%s asks for no passkey: %.2000s", p.path, p.text())
	}
	fields := form.fields()
	fields.Set("docket-passkey", reply(account.PasskeyOptions(form.get("data-options"))))
	return p.tab.post(form.get("action"), fields)
}

func (s *site) needPasskeys() {
	check(s.SetPolicy(s.t.Context(), board.Operator(), "WEB", approval.NewPolicy{Policy: policy.Policy{Needed: 1, Passkey: true}}))
}

func TestAFormThatIsConfirmedWithAPasskeyTakesEffectOnce(t *testing.T) {
	m := newTeam(t)
	key := m.Passkey(m.ana)
	m.needPasskeys()
	ana, typed := m.tab.at(boardtest.PasskeySite), typing("form_key", "1", "docket-proof", m.ana.Proof, "email", "cy@example.com", "role", "admin")
	asked := ana.post("/people", typed).is(http.StatusForbidden).shows("You are about to invite cy@example.com as admin").lacks(m.ana.Proof)
	asked = asked.answerPasskeyPrompt(m.Authenticator().Sign).is(http.StatusForbidden).shows("was not accepted")
	first := asked.answerPasskeyPrompt(key.Sign).is(http.StatusOK).shows("/join?link=")
	m.staysUnchanged(func() {
		for _, again := range []page{asked.answerPasskeyPrompt(key.Sign), ana.post("/people", typed)} {
			if again.body != first.body {
				t.Errorf("a repeat got another reply: %d %s", again.status, again.alert())
			}
		}
	})
	m.tab.get("/people").lacks("passkey.js")
}

func TestWhereNoPasskeyCanWorkThePageSaysWhatToDo(t *testing.T) {
	m := newTeam(t)
	m.Passkey(m.Person("Ben", board.Member))
	m.needPasskeys()
	invite := func(from tab) page {
		return from.with("Referer", m.url+"/people").post("/people", typing("email", "cy@example.com")).is(http.StatusForbidden)
	}
	leadsTo := func(p page, link, address string) {
		t.Helper()
		if got := p.one(named("a", link)).get("href"); got != address {
			t.Errorf("%s leads to %q, want %s", link, got, address)
		}
	}
	leadsTo(invite(m.tab.at(boardtest.PasskeySite)).shows("You have none yet"), "Add a passkey", "/account#passkeys")
	leadsTo(invite(m.tab.at(publicURL)).shows("Passkeys work only at http://localhost:7070"), "Open localhost", "http://localhost:7070/people")
	leadsTo(m.tab.get("/account").lacks("Add passkey"), "Open localhost", "http://localhost:7070/account#passkeys")
	m.stranger().get("/login").press("Sign in with a passkey", nil).shows("Passkeys work only at http://localhost:7070")

	m.public = "http://docket.example.com"
	m.serveWith(nil)
	invite(m.tab).shows("over HTTPS at a host name", "--public-url")
	m.tab.get("/account").shows("over HTTPS at a host name").lacks("Add passkey")
}

func TestAPersonRenamesAndRemovesPasskeysAndAnAdminRemovesLostOnes(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Member)
	key := m.Passkey(m.ana)
	m.Passkey(ben)
	m.needPasskeys()
	ana := m.tab.at(boardtest.PasskeySite)
	bens := must(m.Accounts.Passkeys(t.Context(), ben.Actor))[0].ID
	ana.get("/account/passkeys/rename?id=" + bens).is(http.StatusNotFound)
	ana.post("/account/passkeys/remove?id="+bens, nil).is(http.StatusNotFound)
	m.as(ben).post("/people/remove-passkeys?email=ana@example.com", nil).is(http.StatusForbidden)

	ana.get("/people/manage?email=ben@example.com").click("Remove passkeys").press("Remove passkeys", nil).
		answerPasskeyPrompt(key.Sign).follow().shows("Their passkeys are removed")
	ana.get("/account-changes").shows("removed the passkeys of ben@example.com")
	sentToSignIn(t, m.as(ben).get("/account"))

	renamed := ana.get("/account").click("Rename").press("Save name", typing("passkey_name", "<b>Phone</b>")).follow().shows("last used")
	renamed.click("Remove").press("Remove passkey", nil).shows("remove the passkey “<b>Phone</b>”").
		answerPasskeyPrompt(key.Sign).follow().shows("The passkey is removed").lacks("Phone")
}

func TestSomebodyWithoutAPasswordGoesToTheProviderAgainToAddAPasskey(t *testing.T) {
	c := newCompanyAt(t, account.SignOn{Domains: []string{"example.com"}}, string(boardtest.PasskeySite))
	who := verified("7", "cy@example.com")
	cy, key := c.signOn(who).tab.at(boardtest.PasskeySite), c.Authenticator()
	cookie := cy.header.Get("Cookie")
	cy = cy.with("Cookie", cookie)
	comeBackAs := func(who claims) page {
		t.Helper()
		c.expect(who)
		leaving := cy.post("/account/passkeys", typing("passkey_name", "Phone"))
		if address := must(url.Parse(leaving.one(named("a", "continue there")).get("href"))); address.Query().Get("max_age") != "0" {
			t.Errorf("%s does not ask for a new sign-in", address)
		}
		return c.visitProvider(cy, leaving).arrive()
	}
	cy.get("/account").shows("First you sign in again with Acme")
	cy.post("/account/passkeys/add", typing("docket-passkey", key.Create(`{"challenge":"c29tZXRoaW5nIG1hZGUgdXAgaGVyZQ"}`))).is(http.StatusForbidden)
	comeBackAs(verified("8", "cy@example.com")).is(http.StatusForbidden).shows("as somebody else").lacks("passkey.js")
	comeBackAs(who.and("auth_time", c.Now().Add(-time.Hour).Unix())).is(http.StatusForbidden).shows("did not ask you to sign in again")
	comeBackAs(who.and("auth_time", c.Now().Unix())).answerPasskeyPrompt(key.Create).follow().shows("The passkey is added", "Phone")

	c.stranger().at(boardtest.PasskeySite).get("/login").press("Sign in with a passkey", nil).
		answerPasskeyPrompt(key.Sign).keepsOut(http.StatusForbidden, "only with single sign-on")
}
