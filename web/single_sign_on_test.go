package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"
	"golang.org/x/oauth2"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/web"
)

var anaAtAcme = verified("1", "ana@example.com")

func TestOnlyAnAddressThatTheProviderVerifiedFindsAnAccount(t *testing.T) {
	c := newCompany(t, account.SignOn{Domains: []string{"example.com"}})
	silent := claims{"sub": "1", "email": c.ana.Email}
	for _, e := range []struct {
		name            string
		token, userinfo claims
		in              bool
	}{
		{"verified", anaAtAcme, nil, true},
		{"in other capitals", verified("1", "ANA@Example.com"), nil, true},
		{"verified as text", silent.and("email_verified", "true"), nil, true},
		{"verified by userinfo", silent, anaAtAcme, true},
		{"given by userinfo", claims{"sub": "1"}, anaAtAcme, true},
		{"its domain's owner verified", silent.and("xms_edov", true), nil, true},
		{"unverified", silent.and("email_verified", false), anaAtAcme, false},
		{"unverified as text", silent.and("email_verified", "false"), nil, false},
		{"unverified in an allowed domain", claims{"sub": "1", "email": "new@example.com"}, nil, false},
		{"nothing said", silent, claims{"sub": "1"}, false},
		{"userinfo verifies another address", silent, verified("1", "other@example.com"), false},
		{"userinfo is about another subject", silent, verified("2", c.ana.Email), false},
		{"its domain's owner unverified", silent.and("xms_edov", false), anaAtAcme, false},
		{"unverified, whoever owns its domain", silent.and("xms_edov", true).and("email_verified", false), nil, false},
		{"a domain's owner verified with no address", claims{"sub": "1", "xms_edov": true}, silent, false},
	} {
		t.Log(e.name)
		c.provider.QueueUser(employee{e.token, e.userinfo, c.Now()})
		if p := c.visitProvider(c.stranger(), c.signInPage().press(withAcme, nil)).arrive(); e.in {
			p.signsIn(c.ana.Email)
			check(c.Accounts.UnlinkIdentity(t.Context(), board.Operator(), c.ana.Email))
		} else {
			p.keepsOut(http.StatusForbidden, "has not verified")
		}
	}
}

func TestAnIDTokenMustBeForThisSignIn(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	for _, e := range []struct {
		claim  string
		value  any
		status int
		why    string
	}{
		{"nonce", "another", 403, "not meant for this sign-in"},
		{"nonce", nil, 403, "not meant for this sign-in"},
		{"azp", "another client", 403, "not meant for this sign-in"},
		{"aud", "another client", 503, "--oidc-client-id"},
		{"iss", "https://other.example", 503, "--oidc-issuer"},
		{"exp", c.Now().Add(-time.Second).Unix(), 503, "clock"},
		{"sub", "", 400, "no usable id"},
	} {
		c.signOn(anaAtAcme.and(e.claim, e.value)).keepsOut(e.status, e.why)
	}
	c.signOn(anaAtAcme).signsIn(c.ana.Email)

	kid := must(c.provider.Keypair.KeyID())
	c.provider.Keypair.PrivateKey, c.provider.Keypair.Kid = must(mockoidc.RandomKeypair(2048)).PrivateKey, kid
	c.signOn(anaAtAcme).keepsOut(http.StatusServiceUnavailable, "ID token is not valid")
}

func TestACodeWorksOnlyWithTheVerifierOfTheBrowserThatAskedForIt(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	leaving := c.signInPage().press(withAcme, nil)
	asked := must(url.Parse(strings.TrimPrefix(leaving.header.Get("Refresh"), "0; url="))).Query()
	if asked.Get("code_challenge_method") != "S256" || asked.Get("nonce") == asked.Get("state") || strings.Contains(leaving.body, leaving.cookie.Value) {
		t.Errorf("the provider is asked %v", asked)
	}
	// The nonce and the state are right here, so only PKCE can refuse.
	c.leave(c.signInPage(), withAcme, anaAtAcme, "code_challenge", oauth2.S256ChallengeFromVerifier("another")).
		arrive().keepsOut(http.StatusServiceUnavailable, "no longer accepts")

	stolen := must(url.Parse(c.leave(c.signInPage(), withAcme, anaAtAcme).path)).Query().Get("code")
	c.leave(c.signInPage(), withAcme, verified("2", "thief@example.com")).with("code", stolen).arrive().keepsOut(http.StatusServiceUnavailable, "no longer accepts")
}

func TestTheWayBackWorksOnceInTimeAndOnlyInTheBrowserThatLeft(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	back, other, late := c.leave(c.signInPage(), withAcme, anaAtAcme), c.leave(c.signInPage(), withAcme, anaAtAcme), c.leave(c.signInPage(), withAcme, anaAtAcme)
	name, _, _ := strings.Cut(back.tab.header.Get("Cookie"), "=")
	_, othersSecret, _ := strings.Cut(other.tab.header.Get("Cookie"), "=")
	for _, wrong := range []wayBack{
		{c.stranger(), back.path}, {other.tab, back.path}, {c.stranger().with("Cookie", name+"="+othersSecret), back.path},
		back.with("state", "another"), back.with("state", ""),
	} {
		if c.Changes(func() { wrong.arrive().keepsOut(http.StatusForbidden, "another browser") }) {
			t.Errorf("%s changed the board", wrong.path)
		}
	}
	back.arrive().signsIn(c.ana.Email)
	back.arrive().keepsOut(http.StatusForbidden, "already used")
	c.Clock.Advance(15 * time.Minute)
	late.arrive().keepsOut(http.StatusForbidden, "expired")
}

func TestAProvidersRefusalEndsTheTripAndKeepsTheReturnAddress(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	for _, e := range []struct {
		answer []string
		status int
		why    string
	}{
		{[]string{"error", "access_denied"}, 403, "cancelled"},
		{[]string{"iss", "https://other.example"}, 403, "not meant for this sign-in"},
		{[]string{"error", "invalid_scope", "error_description", "Call 555-0100"}, 503, "--oidc-client-id"},
		{[]string{"code", ""}, 503, "refused the request"},
	} {
		back := c.leave(c.stranger().get("/inbox").follow(), withAcme, anaAtAcme)
		back.with(e.answer...).arrive().keepsOut(e.status, e.why).keeps(typing("next", "/inbox", "next", "/inbox")).lacks("555")
		back.arrive().keepsOut(http.StatusForbidden, "already used")
	}
}

func TestSingleSignOnReturnsToThePageAskedForOnThisSiteOnly(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	for next, want := range map[string]string{
		"/search?q=a+b": "/search?q=a+b", "https://example.com/": "/", "//example.com": "/", `/\example.com`: "/", "/%2Fexample.com/é": "/",
	} {
		c.expect(anaAtAcme)
		back := c.visitProvider(c.stranger(), c.stranger().post("/login/sso", typing("next", next)))
		if to := back.with("next", "//example.com").arrive().location(); to != want {
			t.Errorf("%q led to %q", next, to)
		}
	}
}

func TestATripStartsOnlyAtThePublicAddressWithACookieThatScriptsCannotRead(t *testing.T) {
	c := newCompanyAt(t, account.SignOn{}, "https://docket.example.com")
	c.stranger().with("Sec-Fetch-Site", "cross-site").post("/login/sso", nil).keepsOut(http.StatusForbidden, "another site")
	from := c.stranger().with("Sec-Fetch-Site", "same-origin")
	from.with("Origin", "https://alias.example.com").post("/login/sso", nil).keepsOut(http.StatusBadRequest, "--public-url")
	got := from.with("Origin", "https://docket.example.com").post("/login/sso", nil).is(http.StatusOK).cookie
	if !strings.HasPrefix(got.Name, "__Host-") || !got.Secure || !got.HttpOnly || got.SameSite != http.SameSiteLaxMode || got.MaxAge != 900 {
		t.Errorf("got %v", got)
	}
}

func TestAnAccountFollowsItsSubjectAndNotItsAddress(t *testing.T) {
	c := newCompany(t, account.SignOn{Domains: []string{"example.com"}})
	bo := c.Person("Bo", board.Member)
	c.signOn(anaAtAcme).signsIn(c.ana.Email)
	c.signOn(verified("1", bo.Email)).signsIn(c.ana.Email)
	c.signOn(claims{"sub": "1", "email": "married@example.org"}).signsIn(c.ana.Email)
	c.tab.get("/account").shows("Linked just now to married@example.org")
	c.signOn(verified("newcomer", c.ana.Email)).keepsOut(http.StatusConflict, "linked to another account")
}

func TestOnlyAllowedDomainsJoinUninvitedAndWithTheDefaultRole(t *testing.T) {
	c := newCompany(t, account.SignOn{Domains: []string{"Example.com"}, Role: board.Viewer})
	for _, email := range []string{"bo@example.org", "bo@sub.example.com", "bo@notexample.com", "bo@example.com.example.org"} {
		c.signOn(verified("2", email)).keepsOut(http.StatusForbidden, "not allowed to join")
	}
	joined := c.signOn(verified("2", "bo@example.com").and("name", markup))
	if bo := joined.signsIn("bo@example.com"); bo.Role() != board.Viewer {
		t.Errorf("Bo is a %s", bo.Role())
	}
	staysText(t, c.tab.get("/people").shows("example.com joins as a viewer", publicURL+"/login/sso/callback"))
	c.tab.get("/account-changes").shows("with single sign-on, from an allowed domain")

	joined.tab.get("/account").shows("bo@example.com. You have no password").lacks("Change password")
	joined.tab.post("/account/password", typing("current", "", "password", boardtest.Password)).is(http.StatusForbidden)
	c.stranger().post("/login", typing("email", "bo@example.com", "password", "")).keepsOut(http.StatusForbidden, "do not match")
}

func TestAnInvitationIsAcceptedOnceByItsLinkOrItsVerifiedAddress(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	invite := func(email string) page {
		return c.stranger().get(c.tab.post("/people", typing("email", email, "role", "admin")).oneTimeLink())
	}
	c.signOn(verified("2", "bo@example.com")).keepsOut(http.StatusForbidden, "Ask an admin for an invitation")
	link := invite("bo@example.com")
	if bo := c.signOn(verified("2", "bo@example.com")).signsIn("bo@example.com"); bo.Role() != board.Admin {
		t.Errorf("Bo is a %s", bo.Role())
	}
	link.press(withAcme, nil).keepsOut(http.StatusNotFound, "has been used")

	link = invite("cat@example.com")
	again := c.leave(link, withAcme, verified("2", "bo@example.com")).arrive().keepsOut(http.StatusConflict, "already linked").shows("invited you")
	first, second := c.leave(again, withAcme, claims{"sub": "3"}), c.leave(link, withAcme, claims{"sub": "4"})
	first.arrive().signsIn("cat@example.com")
	second.arrive().keepsOut(http.StatusNotFound, "has been used")

	revoked := c.leave(invite("dan@example.com"), withAcme, verified("5", "dan@example.com"))
	check(c.Accounts.RevokeInvitation(t.Context(), c.ana.Actor, "dan@example.com"))
	revoked.arrive().keepsOut(http.StatusNotFound, "revoked")
	invite("eve@example.com")
	c.Clock.Advance(7 * 24 * time.Hour)
	c.signOn(verified("6", "eve@example.com")).keepsOut(http.StatusForbidden, "Ask an admin for an invitation")
}

func TestLinkingNeedsARecentSignInThatStillStandsAndAFreeIdentity(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	const button = "Link account"
	bo, cat, unverified := c.Person("Bo", board.Viewer), c.Person("Cat", board.Member), claims{"sub": "2", "email": "robert@example.org"}
	c.leave(c.as(bo).get("/account"), button, unverified).arrive().follow().shows("Your account is linked", "robert@example.org").lacks(button)
	c.signOn(unverified).signsIn(bo.Email)
	c.as(bo).post("/account/link", nil).keepsOut(http.StatusConflict, "already linked")
	c.leave(c.tab.get("/account"), button, unverified).arrive().keepsOut(http.StatusConflict, "already linked")

	swapped := c.leave(c.tab.get("/account"), button, claims{"sub": "3"})
	swapped.tab = swapped.tab.with("Cookie", strings.Replace(swapped.tab.header.Get("Cookie"), c.ana.Session, cat.Session, 1))
	swapped.arrive().keepsOut(http.StatusForbidden, "Nothing was linked")
	ended := c.leave(c.as(cat).get("/account"), button, claims{"sub": "3"})
	check(c.Accounts.SignOut(t.Context(), cat.Session))
	sentToSignIn(t, ended.arrive())
	c.signOn(claims{"sub": "3"}).keepsOut(http.StatusForbidden, "has not verified")

	c.Clock.Advance(15 * time.Minute)
	c.tab.post("/account/link", nil).keepsOut(http.StatusForbidden, "Sign in again first")
	c.tab.get("/account").click("Sign in again to link").press("Sign in", credentials(c.ana)).follow().shows(button)
}

func TestUnlinkingSignsThePersonOutAndFreesTheAccount(t *testing.T) {
	c := newCompany(t, account.SignOn{})
	bo := c.Person("Bo", board.Member)
	in := c.signOn(verified("old", bo.Email))
	c.tab.get("/people/manage?email="+bo.Email).click("Unlink").press("Unlink", nil).follow().shows("is unlinked", "Not linked yet")
	sentToSignIn(t, in.tab.get("/inbox"))
	c.signOn(verified("new", bo.Email)).signsIn(bo.Email)
	c.signOn(verified("old", bo.Email)).keepsOut(http.StatusConflict, "linked to another account")

	c.link(c.ana.Email)
	c.tab.post("/people/unlink?email="+c.ana.Email, nil).is(http.StatusForbidden).shows("could shut you out")
}

func TestWithPasswordsOffNoRouteTakesOrSetsOne(t *testing.T) {
	c := newCompany(t, account.SignOn{NoPasswords: true})
	earlier := boardtest.New(t, board.Options{Path: c.Path})
	bo, invitation := earlier.Person("Bo", board.Member), must(c.Accounts.Invite(t.Context(), c.ana.Actor, "cat@example.com", board.Member))
	reset, join := "/reset?link="+must(earlier.Accounts.NewResetLink(t.Context(), c.ana.Actor, bo.Email)).Secret, "/join?link="+invitation.Secret
	form := typing("email", bo.Email, "name", "Cat", "current", boardtest.Password, "password", boardtest.Password)
	for _, path := range []string{"/login", join, reset, "/account/password", "/people/reset?email=" + bo.Email} {
		if c.Changes(func() { c.tab.post(path, form).keepsOut(http.StatusForbidden, "Passwords are turned off") }) {
			t.Errorf("%s changed the board", path)
		}
	}
	for _, p := range c.tab.crawl("/login", join, reset, "/account", "/people/manage?email="+bo.Email) {
		p.lacks(`type="password"`, "/people/reset")
	}
	c.leave(c.stranger().get(join), withAcme, claims{"sub": "3"}).arrive().signsIn("cat@example.com")
	c.stranger().get(web.SignInPath(must(c.Accounts.NewSignInSecret(t.Context(), bo.Email)), "/")).press("Sign in", nil).signsIn(bo.Email)
}

func TestWithoutAProviderNoPageOrRouteOffersOne(t *testing.T) {
	m := newTeam(t)
	for _, p := range m.tab.crawl("/login", "/account", "/people") {
		p.lacks("ingle sign-on")
	}
	for _, p := range []page{m.tab.post("/login/sso", nil), m.tab.get("/login/sso/callback"), m.tab.post("/account/link", nil), m.tab.post("/people/unlink", nil)} {
		p.is(http.StatusNotFound)
	}
}
