package web_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/notify"
)

// staffedTeam is privateTeam with something for every one of the team's forms to act on.
func staffedTeam(t *testing.T) (*team, []visitor) {
	m, _, visitors := privateTeam(t)
	ctx, ana := t.Context(), m.ana.Actor
	m.add(board.NewTask{Project: "HUSH", Title: "Labelled", Labels: []string{secret, "other"}})
	check(m.AddColumn(ctx, ana, "HUSH", board.ColumnPlan{Name: secret, Stage: board.ReadyStage}))
	m.link(m.Person("Tom", board.Member).Email)
	check(m.Accounts.UpdatePerson(ctx, ana, m.Person("Gone", board.Member).Email, account.PersonChange{Disabled: new(true)}))
	must(m.Accounts.Invite(ctx, ana, "invited@example.com", board.Member))
	must(m.Accounts.NewResetLink(ctx, ana, "tom@example.com"))
	m.furnishChannels("HUSH", secret)
	return m, visitors
}

// refusalFor is the status of an admin's form for somebody lower, who must not learn that HUSH exists.
func refusalFor(v visitor, path string) int {
	if v.standing == outsider && strings.HasPrefix(path, "/p/HUSH") {
		return http.StatusNotFound
	}
	return http.StatusForbidden
}

func TestTheTeamsPagesShowEachVisitorOnlyWhatIsTheirs(t *testing.T) {
	m, visitors := staffedTeam(t)
	pages := []guardedPage{
		{"/people", outsider, 0, "tom@example.com", outsider},
		{"/people", outsider, 0, "Create invitation", admin},
		{"/people", outsider, 0, "invited@example.com", admin},
		{"/people", outsider, 0, "gone@example.com", admin},
		{"/people", outsider, 0, "/login/sso/callback", admin},
		{"/account", outsider, 0, "This browser", outsider},
		{"/account/link", outsider, 0, "Link account", outsider},
		{"/account/sign-out-others", outsider, 0, "stays signed in", outsider},
		{ownChannels, outsider, 0, "Add ntfy", outsider},
		{ownChannels, outsider, 0, "zebra@example.com", admin},
		{"/people/manage?email=tom@example.com", admin, 403, "A reset link is open", admin},
		{"/people/disable?email=tom@example.com", admin, 403, "Disable Tom?", admin},
		{"/people/unlink?email=tom@example.com", admin, 403, "Unlink Tom", admin},
		{"/people/revoke-reset?email=tom@example.com", admin, 403, "link for Tom?", admin},
		{"/people/revoke-invitation?email=invited@example.com", admin, 403, "invited@example.com", admin},
		{"/p/HUSH/settings", admin, 403, "Save settings", admin},
		{"/p/HUSH/settings/access", admin, 403, "tom@example.com", admin},
		{"/p/HUSH/settings/access/open", admin, 403, "whole team?", admin},
		{"/p/HUSH/settings/access/private", admin, 403, "Omar, Tom", admin},
		{"/p/HUSH/settings/access/remove?email=max@example.com", admin, 403, "Remove Max", admin},
		{"/p/HUSH/settings/columns", admin, 403, "Add column", admin},
		{"/p/HUSH/settings/columns/edit?column=zebra", admin, 403, "Save column", admin},
		{"/p/HUSH/settings/columns/remove?column=zebra", admin, 403, "Remove column", admin},
		{"/p/HUSH/settings/labels", admin, 403, "1 task", admin},
		{"/p/HUSH/settings/labels/rename?label=zebra", admin, 403, "Rename label", admin},
		{"/p/HUSH/settings/labels/delete?label=zebra", admin, 403, "Delete label", admin},
		{"/p/HUSH/settings/notifications", admin, 403, "HTTP 503", admin},
		{"/p/HUSH/settings/notifications/reminder", admin, 403, "Save reminder", admin},
		{"/p/HUSH/settings/notifications/test", admin, 403, "Send test", admin},
		{"/p/HUSH/settings/notifications/remove?channel=" + m.channels("HUSH")[1].ID, admin, 403, "zebra.example.com", admin},
	}
	m.showsEachTheirs(visitors, pages)
}

func TestOnlyAnAdminsFormsChangeTheTeamOrAProject(t *testing.T) {
	m, visitors := staffedTeam(t)
	const tom, settings = "?email=tom@example.com", "/p/HUSH/settings"
	hook := "?channel=" + m.channels("HUSH")[1].ID
	forms := []struct {
		path string
		form url.Values
	}{
		{"/people", typing("email", "new@example.com", "role", "admin")},
		{"/people/revoke-invitation?email=invited@example.com", nil},
		{"/people/revoke-reset" + tom, nil},
		{"/people/reset" + tom, nil},
		{"/people/unlink" + tom, nil},
		{"/people/role" + tom, typing("role", "admin", "confirmed", "yes")},
		{"/people/disable" + tom, nil},
		{"/people/enable?email=gone@example.com", nil},
		{settings, typing("name", secret+" project", "lease", "1h", "seen_name", secret+" project", "seen_lease", "30m")},
		{settings + "/access", typing("email", "omar@example.com", "membership", "reviewer")},
		{settings + "/access/remove?email=max@example.com", nil},
		{settings + "/access/open", nil},
		{settings + "/access/private", nil},
		{settings + "/columns", typing("name", "New", "stage", "active")},
		{settings + "/columns/move?column=zebra", typing("direction", "earlier")},
		{settings + "/columns/edit?column=zebra", typing("name", secret, "limit", "2")},
		{settings + "/columns/remove?column=zebra", nil},
		{settings + "/labels/rename?label=other", typing("name", secret, "confirmed", "yes")},
		{settings + "/labels/delete?label=zebra", nil},
		{settings + "/notifications", typing("kind", "slack", "address", "https://slack.example.com/new")},
		{settings + "/notifications", typing("kind", "webhook", "address", "https://example.com/new")},
		{settings + "/notifications/reminder", typing("reminder", "5m")},
		{settings + "/notifications/test" + hook, nil},
		{settings + "/notifications/remove" + hook, nil},
	}
	// The admin goes last, and so shows that each form would have worked for the others.
	slices.SortStableFunc(visitors, func(a, b visitor) int { return int(a.standing - b.standing) })
	for _, v := range visitors {
		t.Run(v.name, func(t *testing.T) {
			for _, c := range forms {
				var p page
				if changed := m.Changes(func() { p = v.reporting(t).post(c.path, c.form) }); changed != (v.standing == admin) {
					t.Errorf("%s: changed the board: %t (%s)", c.path, changed, p.alert())
				}
				switch v.standing {
				case signedOut:
					sentToSignIn(t, p)
				case admin:
					if p.status != http.StatusOK {
						p.follow().is(http.StatusOK)
					}
				default:
					p.is(refusalFor(v, c.path)).lacks("?link=", "whsec_")
				}
				if v.standing == outsider {
					p.lacks(secret)
				}
			}
		})
	}
}

func TestEverybodySignedInManagesTheirOwnAccount(t *testing.T) {
	m, _, visitors := privateTeam(t)
	for _, v := range visitors {
		t.Run(v.name, func(t *testing.T) {
			b := v.reporting(t)
			name, password := typing("name", "New name"), typing("current", boardtest.Password, "password", "a new password")
			email := typing("kind", "email", "address", strings.ReplaceAll(v.name, " ", "-")+"@example.org")
			if v.standing != signedOut {
				b.post("/account", name).follow().shows("Your name is saved").keeps(name)
				b.post("/account/time-zone", typing("time_zone", "Asia/Seoul")).follow().shows("Your time zone is saved")
				b.post(ownChannels, email).follow().shows("@example.org", "Channels 1")
				b.post("/account/link", nil).shows("Going to Acme")
				b.post("/account/sign-out-others", nil).follow().shows("other browsers are signed out")
				b.post("/account/password", password).follow().shows("Your password is changed")
			} else if m.Changes(func() {
				sentToSignIn(t, b.post("/account", name))
				sentToSignIn(t, b.post("/account/time-zone", typing("time_zone", "Asia/Seoul")))
				sentToSignIn(t, b.post("/account/password", password))
				sentToSignIn(t, b.post(ownChannels, email))
				sentToSignIn(t, b.post("/account/link", nil))
				sentToSignIn(t, b.post("/account/sign-out", nil))
				sentToSignIn(t, b.post("/account/sign-out-others", nil))
			}) {
				t.Error("the board changed")
			}
		})
	}
}

func TestNobodyReachesAnothersChannelFromTheirOwnPage(t *testing.T) {
	m, visitors := staffedTeam(t)
	tims := must(m.Notifications.AddChannel(t.Context(), m.Person("Tim", board.Member).Actor, notify.NewChannel{Kind: notify.EmailChannel, Address: "hidden@example.com"}))
	for _, v := range visitors {
		t.Run(v.name, func(t *testing.T) {
			b, others := v.reporting(t), []notify.Channel{tims}
			if v.standing != admin {
				others = append(others, m.channels("HUSH")...)
			}
			for _, c := range others {
				test, remove := ownChannels+"/test?channel="+c.ID, ownChannels+"/remove?channel="+c.ID
				var replies []page
				if m.Changes(func() { replies = []page{b.post(test, nil), b.get(remove), b.post(remove, nil)} }) {
					t.Errorf("%s was changed", c.Address)
				}
				for _, p := range replies {
					if v.standing == signedOut {
						sentToSignIn(t, p)
					} else {
						p.is(http.StatusNotFound).lacks(c.Address)
					}
				}
			}
		})
	}
}

func TestAHiddenProjectsSettingsLookExactlyLikeAMissingOnes(t *testing.T) {
	m := newTeam(t)
	outsiders := []tab{m.as(m.Person("Omar", board.Member)), m.as(m.Person("Vera", board.Viewer))}
	look := func() (bodies []string) {
		for _, b := range outsiders {
			for _, path := range []string{
				"", "/access", "/access/open", "/columns", "/columns/edit?column=Ready", "/labels/delete?label=x",
				"/notifications", "/notifications/reminder", "/notifications/test?channel=x", "/notifications/remove?channel=x",
			} {
				bodies = append(bodies, b.get("/p/HUSH/settings"+path).withoutKeys(), b.post("/p/HUSH/settings"+path, nil).withoutKeys())
			}
			bodies = append(bodies, b.get("/people").withoutKeys(), b.get("/assistants").withoutKeys(), b.get("/connect?task=HUSH-1").withoutKeys())
		}
		return bodies
	}
	missing := look()
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	m.claim(m.add(board.NewTask{Project: "HUSH", Title: secret, Labels: []string{"x"}}))
	for i, hidden := range look() {
		if hidden != missing[i] {
			t.Errorf("hidden: %s\nmissing: %s", hidden, missing[i])
		}
	}
}

func TestMarkupStaysTextOnTheTeamsPages(t *testing.T) {
	const x, settings = markup, "/p/WEB/settings"
	m, escaped := newTeam(t), url.QueryEscape(x)
	// Every page shows the name of whoever is signed in, so Ana's stays plain and the markup is somebody else's.
	const email = `x'&{#?/%@example.com`
	subject := "?" + typing("email", email).Encode()
	guest := m.stranger().with("User-Agent", "<script>x()</script>")
	joined := guest.get(m.tab.post("/people", typing("email", email, "role", "admin")).oneTimeLink()).
		press("Join", typing("name", x, "password", boardtest.Password)).follow()
	them := joined.tab
	staysText(t, them.get("/account"))
	staysText(t, m.stranger().get(them.post("/people", typing("email", "cat@example.com")).oneTimeLink()))
	key := m.add(board.NewTask{Title: x, Labels: []string{x, x + "2"}})
	_, token := them.post("/connect", typing("name", x+"2")).connectLine()
	must(m.ClaimTask(t.Context(), must(m.Accounts.ActorForToken(t.Context(), token, board.Scope{})), board.NewClaim{Task: key}))
	m.tab.get(settings).press("Save settings", typing("instructions", x)).follow()
	m.tab.post(settings+"/columns", typing("name", x, "stage", "ready")).follow()
	m.tab.post(settings+"/access", typing("email", email, "membership", "reviewer")).follow()
	m.tab.post("/people/reset"+subject, nil).is(http.StatusOK)
	them.post("/account", typing("name", x+"3")).follow()

	for _, path := range []string{
		"/people", "/people/manage" + subject, "/people/disable" + subject, "/people/revoke-reset" + subject, "/account-changes",
		"/assistants", "/connect?task=" + key, settings, settings + "/access", settings + "/access/remove" + subject,
		settings + "/columns", settings + "/columns/edit?column=" + escaped, settings + "/columns/remove?column=" + escaped,
		settings + "/labels", settings + "/labels/rename?label=" + escaped, settings + "/labels/delete?label=" + escaped,
	} {
		staysText(t, m.tab.get(path).is(http.StatusOK))
	}
	for _, reply := range []page{
		m.tab.post("/people", typing("email", "<script>x()</script>")).is(http.StatusBadRequest),
		m.tab.post("/people/role"+subject, typing("role", "viewer")).is(http.StatusOK),
		m.tab.post(settings, typing("name", x, "seen_name", x, "instructions", "mine", "lease", "30m")).is(http.StatusConflict),
		m.tab.post(settings+"/labels/rename?label="+escaped, typing("name", x+"2")).is(http.StatusOK),
	} {
		staysText(t, reply)
	}
}
