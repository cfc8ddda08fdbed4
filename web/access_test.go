package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
)

// secret is in every text of the private project HUSH, and in the name of the assistant that works there.
const secret = "zebra"

// standing orders visitors by what they may do in HUSH.
type standing int

const (
	signedOut standing = iota // also anybody who has only a token
	outsider
	viewer
	member
	admin
)

type visitor struct {
	name     string
	standing standing
	tab      tab
}

// privateTeam has an open approval on HUSH-1, and one visitor of every kind.
func privateTeam(t *testing.T) (m *team, approval string, visitors []visitor) {
	m = newCompany(t, account.SignOn{}).team
	m.Project(board.NewProject{Key: "HUSH", Name: secret + " project", Private: true})
	m.claude = m.Assistant(m.ana, account.NewToken{Assistant: secret + "-bot"})
	key := m.add(board.NewTask{Project: "HUSH", Title: secret + " plan", Description: secret})
	approval = m.ask(board.NewQuestion{Task: key, Kind: board.Approval, Prompt: secret + "?", ExactAction: secret})

	joined := func(p boardtest.Person) tab {
		check(m.Accounts.SetMembership(t.Context(), m.ana.Actor, "HUSH", p.Email, account.PlainMembership))
		return m.as(p)
	}
	visitors = []visitor{
		{"signed out", signedOut, m.stranger()},
		{"session as bearer", signedOut, m.stranger().with("Authorization", "Bearer "+m.ana.Session)},
		{"outsider", outsider, m.as(m.Person("Omar", board.Member))},
		{"viewer", viewer, joined(m.Person("Vera", board.Viewer))},
		{"member", member, joined(m.Person("Max", board.Member))},
		{"admin", admin, m.tab},
	}
	for name, n := range map[string]account.NewToken{
		"workspace": {}, "project": {Scope: board.Scope{Project: "HUSH"}}, "task": {Scope: board.Scope{Task: key}},
		"read-only": {ReadOnly: true}, "may-answer": {MayAnswer: true},
	} {
		n.Assistant = secret + "-bot"
		token := m.Assistant(m.ana, n).Token
		visitors = append(visitors,
			visitor{name + " token as bearer", signedOut, m.stranger().with("Authorization", "Bearer "+token)},
			visitor{name + " token as cookie", signedOut, m.stranger().with("Cookie", "docket_session="+token)})
	}
	return m, approval, visitors
}

// reporting makes a visitor's failures those of a subtest.
func (v visitor) reporting(t *testing.T) tab {
	s := *v.tab.site
	s.t = t
	return tab{site: &s, header: v.tab.header}
}

func sentToSignIn(t *testing.T, p page) {
	t.Helper()
	if p.is(http.StatusSeeOther); !strings.HasPrefix(p.location(), "/login") || p.body != "" || p.cookie != nil {
		t.Errorf("went to %q with %q and the cookie %v", p.location(), p.body, p.cookie)
	}
}

type guardedPage struct {
	path string
	// from is the lowest standing that gets the page, and below is the status for the others who are signed in.
	// An outsider must not learn that HUSH exists, so gets 404 for all of its pages.
	from  standing
	below int
	// says is shown from the standing told upwards, and to nobody else.
	says string
	told standing
}

func (m *team) showsEachTheirs(visitors []visitor, pages []guardedPage) {
	for _, v := range visitors {
		m.t.Run(v.name, func(t *testing.T) {
			for _, c := range pages {
				var p page
				if m.Changes(func() { p = v.reporting(t).get(c.path) }) {
					t.Errorf("reading %s changed the board", c.path)
				}
				switch {
				case v.standing == signedOut:
					sentToSignIn(t, p)
				case v.standing == outsider && strings.HasPrefix(c.path, "/p/HUSH"):
					p.is(http.StatusNotFound)
				case v.standing < c.from:
					p.is(c.below)
				default:
					p.is(http.StatusOK)
				}
				if v.standing >= c.told {
					p.shows(c.says)
				} else {
					p.lacks(c.says)
				}
				if v.standing <= outsider {
					p.lacks(secret, "/p/HUSH", "/t/HUSH", "inbox-count")
				}
				p.lacks(m.claude.Token, m.ana.Session, "?link=", "whsec_")
			}
		})
	}
}

func TestEveryPageShowsEachVisitorOnlyWhatIsTheirs(t *testing.T) {
	m, approval, visitors := privateTeam(t)
	m.add(board.NewTask{Project: "HUSH", Title: secret + " chore", Assignee: "Ana", Due: "2020-01-01"})
	for _, v := range visitors {
		v.tab.get("/") // a visit to the overview is stored, but not again within a minute
	}
	pages := []guardedPage{
		{"/", outsider, 0, "zebra chore", viewer},
		{"/", outsider, 0, "zebra?", member},
		{"/", outsider, 0, "Dismiss", member},
		{"/my-tasks", outsider, 0, "zebra chore", admin},
		{"/find?q=zebra", outsider, 0, "zebra plan", viewer},
		{"/find?q=hush-", outsider, 0, "zebra plan", viewer},
		{"/find?project=HUSH", viewer, 404, "zebra plan", viewer},
		{"/t/HUSH-1/actions", viewer, 404, "Duplicate", member},
		{"/t/HUSH-1/reassign", viewer, 404, "zebra plan", viewer},
		{"/t/HUSH-1/reschedule", viewer, 404, "zebra plan", viewer},
		{"/t/HUSH-1/unblock?blocker=HUSH-2", viewer, 404, "zebra plan", viewer},
		{"/p/HUSH", viewer, 404, "zebra plan", viewer},
		{"/p/HUSH?add=Ready", viewer, 404, "Add task", member},
		{"/p/HUSH/new", viewer, 404, "Add task", member},
		{"/t/HUSH-1", viewer, 404, "Add comment", member},
		{"/t/HUSH-1/edit", viewer, 404, "Save", member},
		{"/t/HUSH-1/complete", viewer, 404, "zebra plan", viewer},
		{"/t/HUSH-1/cancel", viewer, 404, "zebra plan", viewer},
		{"/t/HUSH-1/force-cancel", viewer, 404, "zebra plan", viewer},
		{"/t/HUSH-1/take-back", viewer, 404, "zebra plan", viewer},
		{"/t/HUSH-1/reopen", viewer, 404, "zebra plan", viewer},
		{"/q/" + approval, viewer, 404, "Decline", member},
		{"/p/WEB", outsider, 0, "zebra project", viewer},
		{"/inbox", outsider, 0, "zebra?", member},
		{"/inbox?project=HUSH", outsider, 0, "zebra?", member},
		{"/inbox/arrivals", outsider, 0, "zebra?", admin},
		{"/inbox/arrivals?HUSH=0", outsider, 0, "HUSH", viewer},
		{"/search?q=plan", outsider, 0, "zebra plan", viewer},
		{"/search?q=hush-1", outsider, 0, "zebra plan", viewer},
		{"/connect", outsider, 0, "zebra project", viewer},
		{"/connect?task=HUSH-1", viewer, 404, "zebra plan", viewer},
		{"/assistants", outsider, 0, "zebra-bot", admin},
		{"/connect/status?assistant=zebra-bot", admin, 404, "zebra-bot", admin},
		{"/connect/revoke?assistant=zebra-bot", admin, 404, "zebra-bot", admin},
		{"/projects/new", outsider, 0, "Create project", admin},
		{"/account-changes", admin, 403, "ana@example.com", admin},
		{"/import", admin, 403, "Project key", admin},
	}
	m.showsEachTheirs(visitors, pages)
}

func TestEveryFormIsRefusedBelowItsRoleAndThenChangesNothing(t *testing.T) {
	m, _, visitors := privateTeam(t)
	open := func() string {
		return m.add(board.NewTask{Project: "HUSH", Title: secret, Checklist: []string{"Step"}})
	}
	claimed := func() string {
		key := open()
		m.claim(key)
		return key
	}
	ended := func() string {
		return must(m.FinishTask(t.Context(), m.ana.Actor, board.Finish{Task: open(), Status: board.Failed})).Task.Key
	}
	asked := func() string {
		return m.ask(board.NewQuestion{Task: open(), Kind: board.Approval, Prompt: secret})
	}
	blocked := func() string {
		return m.add(board.NewTask{Project: "HUSH", Title: secret, BlockedBy: []string{"HUSH-1"}})
	}
	withStep := func(group bool) func() string {
		return func() string {
			return m.add(board.NewTask{Project: "HUSH", Title: secret, EndsWithSubtasks: &group, Subtasks: []board.NewSubtask{{Title: secret}}})
		}
	}
	paused := func() string { return must(m.SetPaused(t.Context(), m.ana.Actor, withStep(true)(), true)).Key }
	leavers := 0
	stranded := func() string {
		leavers++
		leaver := m.Person(fmt.Sprint("Leaver", leavers), board.Admin)
		id := m.ask(board.NewQuestion{Task: open(), Kind: board.Approval, Prompt: secret, To: []string{leaver.Email}})
		check(m.Accounts.UpdatePerson(t.Context(), m.ana.Actor, leaver.Email, account.PersonChange{Disabled: new(true)}))
		return id
	}
	forms := []struct {
		path string
		// subject makes what stands for %s in the path.
		subject func() string
		form    url.Values
		from    standing
		// hidden is the highest standing that is told "not found" rather than "not allowed".
		hidden standing
	}{
		{"/p/HUSH/new", nil, typing("title", "New"), member, outsider},
		{"/t/%s/edit", open, typing("description", "New"), member, outsider},
		{"/t/%s/comment", open, typing("body", "Hello"), member, outsider},
		{"/t/%s/move", open, typing("column", "Backlog"), member, outsider},
		{"/t/%s/update", open, typing("check", "Step"), member, outsider},
		{"/t/%s/complete", open, typing("confirmed", "yes"), member, outsider},
		{"/t/%s/cancel", open, nil, member, outsider},
		{"/t/%s/force-cancel", claimed, nil, member, outsider},
		{"/t/%s/take-back", claimed, nil, member, outsider},
		{"/t/%s/group", withStep(false), nil, member, outsider},
		{"/t/%s/ungroup", withStep(true), nil, member, outsider},
		{"/t/%s/pause", withStep(true), nil, member, outsider},
		{"/t/%s/resume", paused, nil, member, outsider},
		{"/t/%s/reopen", ended, nil, member, outsider},
		{"/t/%s/dismiss", ended, typing("reason", "failed"), member, outsider},
		{"/t/%s/reassign", open, typing("assignee", m.ana.Email), member, outsider},
		{"/t/%s/reschedule", open, typing("due", "2027-06-01"), member, outsider},
		{"/t/%s/unblock?blocker=HUSH-1", blocked, nil, member, outsider},
		{"/q/%s", asked, typing("decision", "accept"), member, outsider},
		{"/q/%s", asked, typing("decision", "decline", "note", "No"), member, outsider},
		{"/q/%s/readdress", stranded, typing("to", m.ana.Email), admin, outsider},
		{"/connect", nil, typing("project", "HUSH"), viewer, outsider},
		{"/connect", nil, typing("task", "HUSH-1"), viewer, outsider},
		{"/projects/new", nil, typing("project_key", "NEW", "project_name", "New"), admin, signedOut},
		{"/watching/%s", open, typing("watch", "yes"), viewer, outsider},
		{"/connect/revoke", nil, typing("assistant", "claude"), admin, member},
	}
	for _, v := range visitors {
		t.Run(v.name, func(t *testing.T) {
			for _, c := range forms {
				path := c.path
				if c.subject != nil {
					path = fmt.Sprintf(path, c.subject())
				}
				var p page
				if changed := m.Changes(func() { p = v.reporting(t).post(path, c.form) }); changed != (v.standing >= c.from) {
					t.Errorf("%s: changed the board: %t", path, changed)
				}
				switch {
				case v.standing == signedOut:
					sentToSignIn(t, p)
				case v.standing <= c.hidden:
					p.is(http.StatusNotFound).lacks("dkt_")
				case v.standing < c.from:
					p.is(http.StatusForbidden)
				case !slices.Contains([]int{http.StatusOK, http.StatusSeeOther}, p.status):
					t.Errorf("%s: status %d: %s", path, p.status, p.alert())
				}
				if v.standing == outsider {
					p.lacks(secret)
				}
			}
		})
	}
}

func TestAnAdminsAssistantCannotApproveByTheWebForm(t *testing.T) {
	m := newTeam(t)
	m.claude = m.Assistant(m.ana, account.NewToken{Assistant: "claude", MayAnswer: true})
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?"})
	for _, b := range []tab{
		m.stranger().with("Authorization", "Bearer "+m.claude.Token),
		m.stranger().with("Cookie", "docket_session="+m.claude.Token),
	} {
		sentToSignIn(t, b.post("/q/"+id, typing("decision", "accept")))
	}
	m.stranger().post("/login", typing("email", m.ana.Email, "password", m.claude.Token)).is(http.StatusForbidden)
	if state := m.question(id).State; state != board.Unanswered {
		t.Errorf("the approval is %s", state)
	}
}

func TestAHiddenTaskLooksExactlyLikeAMissingOne(t *testing.T) {
	m := newTeam(t)
	omar := m.as(m.Person("Omar", board.Member))
	look := func() []string {
		return []string{
			omar.get("/p/HUSH").withoutKeys(), omar.get("/t/HUSH-1").withoutKeys(), omar.post("/t/HUSH-1/comment", nil).withoutKeys(), omar.get("/inbox").withoutKeys(),
			omar.get("/").withoutKeys(), omar.get("/my-tasks").withoutKeys(), omar.get("/t/HUSH-1/unblock?blocker=HUSH-1").withoutKeys(),
		}
	}
	missing := look()
	m.Project(board.NewProject{Key: "HUSH", Private: true})
	m.ask(board.NewQuestion{Task: m.add(board.NewTask{Project: "HUSH", Title: secret}), Kind: board.Text, Prompt: secret})
	if hidden := look(); !slices.Equal(hidden, missing) {
		t.Errorf("hidden: %q\nmissing: %q", hidden, missing)
	}
}
