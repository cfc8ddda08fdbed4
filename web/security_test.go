package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"docket/board"
)

func TestPagesCannotBeFramedStoredOrRunInlineCode(t *testing.T) {
	m := newTeam(t)
	for _, path := range []string{"/login", "/p/WEB", "/inbox", "/connect", "/nowhere"} {
		h := m.tab.get(path).header
		policy := h.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'self'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
			h.Get("Cache-Control") != "no-store" || h.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: %v", path, h)
		}
	}
}

func TestCrossSitePostsAreRefused(t *testing.T) {
	m := newTeam(t)
	id := m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?"})
	for _, b := range []tab{
		m.tab.with("Sec-Fetch-Site", "cross-site"), m.tab.with("Sec-Fetch-Site", "same-site"), m.tab.with("Origin", "https://example.com"),
	} {
		for _, path := range []string{"/q/" + id, "/connect", "/login", "/logout"} {
			if m.Changes(func() { b.post(path, typing("decision", "accept")).is(http.StatusForbidden).shows("another site") }) {
				t.Errorf("%s changed the board", path)
			}
		}
	}
	m.tab.with("Origin", publicURL).post("/q/"+id, typing("decision", "accept")).is(http.StatusSeeOther)
}

func TestRefusedFormsSayWhyChangeNothingAndKeepWhatWasTyped(t *testing.T) {
	m := newTeam(t)
	task := "/t/" + m.add(board.NewTask{Title: "Plan"})
	approval := "/q/" + m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Send?", ExactAction: `{"a": 1}`, Editable: true})
	choice := "/q/" + m.ask(board.NewQuestion{Kind: board.Choice, Prompt: "Which?", Options: []string{"A", "B"}})
	line, body := strings.Repeat("가", 1001), strings.Repeat("a", 256<<10+1)
	for _, c := range []struct {
		path, button string
		typed        url.Values
		status       int
		says         string
	}{
		{"/p/WEB/new", "Add task", typing("title", " ", "description", "\nKept", "labels", "a, b", "priority", "high", "needs_review", "on"), 400, "title is empty"},
		{"/p/WEB/new", "Add task", typing("title", "A", "due", "soon"), 400, "not a day"},
		{"/p/WEB?add=Ready", "Add task", typing("title", line, "column", "Ready"), 413, "the limit is 1000"},
		{task + "/edit", "Save", typing("title", "", "description", "Kept"), 400, "title is empty"},
		{task + "/edit", "Save", typing("title", "Kept", "description", body), 413, "256 KiB"},
		{task + "/fail", "Mark failed", typing("note", line), 413, "summary"},
		{task, "Add comment", typing("body", body), 413, "256 KiB"},
		{task, "Add comment", typing("body", " "), 400, "comment is empty"},
		{task + "/complete", "Complete", typing("note", line, "result", "Kept"), 413, "summary"},
		{task + "/cancel", "Cancel task", typing("note", line), 413, "reason"},
		{approval, "Approve", typing("editing", "on", "exact_action", `{"a": `, "note", "Kept"), 400, "must stay JSON"},
		{approval, "Decline", typing("note", " "), 400, "Add a note"},
		{choice, "Answer", typing("note", "Kept"), 400, "Choose one of"},
		{choice, "Answer", typing("value", "B", "note", body), 413, "256 KiB"},
		{"/connect", "Create token", typing("name", "a@b", "client", "codex", "access", "read", "project", "WEB"), 400, "cannot hold @"},
		{"/connect", "Create token", typing("name", "Kept", "task", "WEB-99"), 404, "no task"},
		{"/projects/new", "Create project", typing("project_name", "Kept", "project_key", "WEB", "private", "on"), 409, "WEB"},
	} {
		var p page
		if m.Changes(func() { p = m.tab.get(c.path).press(c.button, c.typed) }) {
			t.Errorf("%s changed the board", c.path)
		}
		if !strings.Contains(p.is(c.status).keeps(c.typed).alert(), c.says) {
			t.Errorf("%s says %q, want %q", c.path, p.alert(), c.says)
		}
	}
}

func TestBrokenRequestsGetAClearErrorAndChangeNothing(t *testing.T) {
	m := newTeam(t)
	task := "/t/" + m.add(board.NewTask{Title: "Plan"})
	approval := "/q/" + m.ask(board.NewQuestion{Kind: board.Approval, Prompt: "Deploy?", ExactAction: "deploy"})
	changed := m.Changes(func() {
		m.tab.with("Content-Type", "application/json").send(http.MethodPost, task+"/cancel", "{}").is(400).shows("could not be read")
		m.tab.postRaw(task+"/cancel", "note=%zz").is(400).shows("could not be read")
		m.tab.postRaw(task+"/comment", "body="+strings.Repeat("a", 8<<20)).is(413).shows("more than 8 MiB")
		m.tab.postRaw(task+"/comment", "body=%00%ff").is(400).shows("not plain text")
		m.tab.postRaw(task+"/move", "column=Nowhere").is(400)
		m.tab.postRaw(task+"/update", "check=nothing").is(404).shows("has no item")
		m.tab.postRaw(approval, "").is(400).shows("could not be read")
		m.tab.postRaw(approval+"?decision=accept", "").is(400)
		m.tab.postRaw(approval, "decision=accept&exact_action=other").is(400).shows("cannot be edited")
		m.tab.postRaw("/p/WEB/new", "title=A&priority=top").is(400).shows("priority")
		m.tab.postRaw("/connect", "client=other").is(400)
		m.tab.postRaw("/connect", "access=all").is(400)
		m.tab.postRaw("/connect/revoke", "assistant=nobody").is(404)
		m.tab.get(approval + "?decision=accept").is(200)
		m.tab.get("/search?q=" + strings.Repeat("a", 201)).is(413).shows("the limit is 200")
		for _, path := range []string{task + "?after=x", "/p/WEB?from-1=x", "/p/WEB/list?after=x", "/inbox?for-me=x", "/account-changes?after=x"} {
			m.tab.get(path).is(400).shows("cursor")
		}
		for _, path := range []string{"/t/WEB-99", "/t/%00%ff", "/t/WEB-1/other", "/q/none", "/p/NONE", "/p/%ff/new", "/nowhere", "/static/x/none.js"} {
			m.tab.get(path).is(404).shows("Not found", "Inbox")
		}
		m.tab.send(http.MethodDelete, task, "").is(404)
	})
	if changed {
		t.Error("the board changed")
	}
}

func TestHealthFollowsTheDatabaseAndFaultsKeepTheirCause(t *testing.T) {
	m := newTeam(t)
	m.stranger().get("/healthz").is(http.StatusOK)
	m.Restart(0) // the server keeps the board that this closes
	m.stranger().get("/healthz").is(http.StatusServiceUnavailable)
	m.tab.get("/inbox").is(http.StatusServiceUnavailable).shows("Try again shortly").lacks("sql", m.Path)
}

func TestStaticFilesAreKeptOnlyUnderTheirPresentAddress(t *testing.T) {
	b := newSiteAt(t, publicURL).stranger()
	h := b.get(b.get("/login").one(attr("rel", "stylesheet")).get("href")).is(http.StatusOK).header
	if !strings.Contains(h.Get("Cache-Control"), "immutable") || !strings.HasPrefix(h.Get("Content-Type"), "text/css") {
		t.Errorf("got %v", h)
	}
	if cache := b.get("/static/older/docket.css").is(http.StatusOK).header.Get("Cache-Control"); cache != "no-store" {
		t.Errorf("an older address is kept: %s", cache)
	}
}
