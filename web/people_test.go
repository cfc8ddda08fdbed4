package web_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/board"
	"docket/board/boardtest"
)

// oneTimeLink is the path of the link that a page shows.
func (p page) oneTimeLink() string {
	p.tab.site.t.Helper()
	path, ok := strings.CutPrefix(p.is(http.StatusOK).one(attr("id", "one-time-link")).text(), publicURL)
	if !ok {
		p.tab.site.t.Fatalf("%s shows no link: %.500s", p.path, p.text())
	}
	return path
}

// openRow follows the link that screen readers call label.
func (p page) openRow(label string) page {
	p.tab.site.t.Helper()
	return p.tab.get(p.one(attr("aria-label", label)).get("href")).is(http.StatusOK)
}

func TestAnInvitedPersonJoinsOnceHoweverOftenTheLinkIsOpened(t *testing.T) {
	m := newTeam(t)
	taken := typing("email", m.ana.Email, "role", "viewer")
	form := m.tab.get("/people").press("Create invitation", taken).is(http.StatusConflict).keeps(taken)
	link := form.press("Create invitation", typing("email", "cat@example.com")).shows("within 7 days", "Copy").oneTimeLink()
	_, secret, _ := strings.Cut(link, "?link=")
	m.tab.get("/people").shows("Invited 1", "cat@example.com").lacks(secret)

	m.staysUnchanged(func() {
		m.stranger().send(http.MethodHead, link, "").is(http.StatusOK)
		form = m.stranger().get(link).shows("Ana invited you as a viewer", "cat@example.com").lacks("Website")
		form = form.press("Join", typing("name", "Cat", "password", "2short")).is(http.StatusBadRequest).keeps(typing("name", "Cat")).lacks("2short")
		for _, elsewhere := range []string{"/reset", "/enter", "/setup"} {
			m.stranger().get(elsewhere + "?link=" + secret).is(http.StatusNotFound)
		}
	})
	finish := typing("password", boardtest.Password, "role", "admin", "email", "other@example.com")
	form.press("Join", finish).follow().shows("Website", "cat@example.com · Viewer")
	m.staysUnchanged(func() { m.stranger().post(link, finish).is(http.StatusNotFound).shows("has been used") })
	m.tab.get("/account-changes").shows("Ana invited cat@example.com as viewer", "Cat joined as cat@example.com (viewer), invited by ana@").lacks(secret)
}

func TestARevokedInvitationNoLongerOpens(t *testing.T) {
	m := newTeam(t)
	link := m.tab.post("/people", typing("email", "cat@example.com")).oneTimeLink()
	m.tab.get("/people").click("Revoke").press("Revoke", nil).follow().shows("The invitation is revoked").lacks("cat@example.com")
	m.stranger().get(link).is(http.StatusNotFound).shows("ask an admin")
	m.tab.get("/account-changes").shows("Ana revoked the invitation for cat@example.com")
}

func TestAResetLinkSetsAPasswordAndSignsOutOtherBrowsers(t *testing.T) {
	m := newTeam(t)
	ben := m.Person("Ben", board.Viewer)
	manage := m.tab.get("/people").openRow("Manage ben@example.com")
	revoked := manage.press("Create reset link", nil).oneTimeLink()
	m.tab.get(manage.path).click("Revoke link").press("Revoke", nil).follow().shows("The reset link is revoked").lacks("Revoke link")
	m.stranger().get(revoked).is(http.StatusNotFound)

	link := m.tab.get(manage.path).press("Create reset link", nil).oneTimeLink()
	var form page
	m.staysUnchanged(func() { form = m.stranger().get(link).shows(ben.Email) })
	form.press("Save password", typing("password", "a new password")).follow().shows("Your password is changed", ben.Email)
	sentToSignIn(t, m.as(ben).get("/account"))
	m.stranger().get(link).is(http.StatusNotFound)
	m.stranger().post("/login", typing("email", ben.Email, "password", "a new password")).is(http.StatusSeeOther)
	m.tab.get("/account-changes").shows("Ana made a link to reset the password of ben@", "Ben reset the password of ben@example.com with a link from ana@")
}

func TestTakingRightsAwayAsksFirst(t *testing.T) {
	m := newTeam(t)
	ben := m.as(m.Person("Ben", board.Member))
	manage := m.tab.get("/people").openRow("Manage ben@example.com")
	var question page
	m.staysUnchanged(func() { question = manage.press("Save role", typing("role", "viewer")).shows("Make Ben a viewer?") })
	question.press("Change role", nil).follow().shows("The role is saved").keeps(typing("role", "viewer"))

	disabled := manage.click("Disable").press("Disable", nil).follow().shows("The account is disabled").lacks("Create reset link")
	sentToSignIn(t, ben.get("/people"))
	disabled.press("Enable", nil).follow().shows("The account is enabled")
	m.tab.get("/account-changes").shows("changed the role of ben@example.com to viewer", "Ana disabled ben@", "Ana enabled ben@")
}

func TestTheLastAdminStaysByEveryForm(t *testing.T) {
	m := newTeam(t)
	const ana = "?email=ana@example.com"
	m.Person("Ben", board.Member)
	m.tab.post("/people", typing("email", "cat@example.com", "role", "admin")).oneTimeLink()
	manage := m.tab.get("/people/manage" + ana).shows("The last admin cannot be disabled").lacks("/people/disable")
	m.staysUnchanged(func() {
		manage.press("Save role", typing("role", "member")).is(http.StatusConflict).shows("That would leave no admin")
		m.tab.post("/people/role"+ana, typing("role", "viewer", "confirmed", "yes")).is(http.StatusConflict)
		m.tab.post("/people/disable"+ana, nil).is(http.StatusConflict)
	})
	m.tab.post("/people/role?email=ben@example.com", typing("role", "admin")).follow()
	manage.press("Save role", typing("role", "member")).press("Change role", nil).follow().shows("The role is saved").lacks("Create invitation")
}

func TestChangingAPasswordNeedsTheCurrentOne(t *testing.T) {
	m := newTeam(t)
	other := m.stranger().post("/login", credentials(m.ana)).tab
	form := m.tab.get("/account").press("Change password", typing("current", "a wrong guess", "password", "a new password"))
	form.is(http.StatusForbidden).shows("not your current password").lacks("a wrong guess", "a new password").keeps(typing("name", "Ana"))
	other.get("/account").is(http.StatusOK)

	done := form.press("Change password", typing("current", boardtest.Password, "password", "a new password")).follow()
	sentToSignIn(t, other.get("/account"))
	done.press("Save name", typing("name", "a@b")).is(http.StatusBadRequest).keeps(typing("name", "a@b"))
	done.tab.get("/account-changes").shows("Ana changed the password of ana@example.com", "by ana@example.com")
}

func TestBrowsersAreNamedAndSignedOutOneOrAll(t *testing.T) {
	m := newTeam(t)
	tabs := map[string]tab{}
	for name, agent := range map[string]string{
		"Safari on iPhone":  "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Mobile/15E148 Safari/604.1",
		"Edge on Windows":   "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0",
		"Chrome on Android": "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36",
		"curl/8.5.0":        "curl/8.5.0",
	} {
		tabs[name] = m.stranger().with("User-Agent", agent).post("/login", credentials(m.ana)).tab
		tabs[name].get("/account").shows(name + "Signed in just nowThis browser")
	}
	account := m.tab.get("/account").openRow("Sign out Edge on Windows").press("Sign out that browser", nil).follow()
	account.shows("That browser is signed out", "Safari on iPhone").lacks("Edge on Windows")
	sentToSignIn(t, tabs["Edge on Windows"].get("/account"))
	tabs["Safari on iPhone"].get("/account").is(http.StatusOK)

	account.click("Sign out all others").press("Sign out the others", nil).follow().shows("Signed-in browsers 1")
	for _, b := range tabs {
		sentToSignIn(t, b.get("/account"))
	}
}
