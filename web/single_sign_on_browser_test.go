package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"golang.org/x/oauth2"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// through presses a button that leads to the provider, and says there who this is.
func (c *company) through(w window, button string, who claims) {
	c.t.Helper()
	c.expect(who)
	w.click("button", button)
	w.click("a", "It is me")
}

func TestChromiumSignsOnAndIsRefusedWhenUnverifiedMisdirectedOrDisabled(t *testing.T) {
	c := newCompanyAt(t, account.SignOn{Domains: []string{"example.com"}}, "")
	linked, unlinked := c.Person("Gone", board.Member).Email, c.Person("Left", board.Member).Email
	c.link(linked)
	for _, email := range []string{linked, unlinked} {
		check(c.Accounts.UpdatePerson(t.Context(), c.ana.Actor, email, account.PersonChange{Disabled: new(true)}))
	}
	w := c.browse(boardtest.Person{}, "/account")
	for i, e := range []struct {
		who claims
		why string
	}{
		{anaAtAcme.and("email_verified", false), "has not verified your email address"},
		{anaAtAcme.and("nonce", "another"), "not meant for this sign-in"},
		{verified(linked, linked), "Your account is disabled"},
		{verified("3", unlinked), "Your account is disabled"},
	} {
		c.provider.QueueCode(fmt.Sprint("refused", i))
		c.through(w, withAcme, e.who)
		w.sees("[role=alert]", e.why)
		w.open("/account").sees("h1", "Sign in to Docket")
	}
	c.tab.get("/people/manage?email=" + unlinked).shows("Not linked yet")

	// Each tab has a trip of its own, so a later one does not spoil an earlier.
	w.click("button", withAcme)
	w.sees("a", "It is me")
	later := w.newTab().open("/login")
	later.click("button", withAcme)
	later.sees("a", "It is me")
	c.expect(verified("4", "bo@example.com").and("name", "Bo Lind"))
	w.until(`($("a").click(), true)`)
	w.holds("#field-name", "Bo Lind")
	w.sees("main", "to bo@example.com")
}

func TestChromiumLinksAnAccountWhileSignedIn(t *testing.T) {
	c := newCompanyAt(t, account.SignOn{}, "")
	w := c.browse(c.ana, "/account")
	c.through(w, "Link account", claims{"sub": "1"})
	w.sees("main", "Your account is linked")
	c.signOn(claims{"sub": "1"}).signsIn(c.ana.Email)
}

func TestConsentOutlivesADetourThroughTheProvider(t *testing.T) {
	c := newCompanyAt(t, account.SignOn{NoPasswords: true}, "")
	client := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!DOCTYPE html><link rel="icon" href="data:,"><h1>Connected</h1>`)
	}))
	t.Cleanup(client.Close)
	a := &authority{team: c.team, verifier: oauth2.GenerateVerifier()}
	a.client = answerOf(a.register(`{"client_name":"Claude","redirect_uris":["` + client.URL + `/back"]}`).is(http.StatusCreated)).Client

	w := c.browse(boardtest.Person{}, a.request("redirect_uri", client.URL+"/back", "resource", c.url+"/mcp"))
	c.through(w, withAcme, anaAtAcme)
	w.click("button", "Allow")
	w.sees("h1", "Connected")
	w.until(`new URLSearchParams(location.search).get("state") === %s`, "a b&c")
	code := must(evaluate[string](w, `new URLSearchParams(location.search).get("code")`))
	a.bearer(answerOf(a.redeem(code, "redirect_uri", client.URL+"/back").is(http.StatusOK)).Access)
}
