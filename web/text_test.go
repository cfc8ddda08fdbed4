package web_test

import (
	"net/url"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/form"
)

// markup would leave an attribute, a textarea or a title, and is short enough for a name.
const markup = `"'></textarea></title><script>x()</script><img src=x onerror=x()>[a](javascript:x)`

func staysText(t *testing.T, p page) {
	t.Helper()
	if !strings.Contains(p.text(), "<script>x()</script>") {
		t.Errorf("%s does not show the markup as text", p.path)
	}
	for _, e := range p.all(func(element) bool { return true }) {
		if (e.Data == "script" || e.Data == "img") && !strings.HasPrefix(e.get("src"), "/static/") || e.Data == "style" {
			t.Errorf("%s has a foreign %s", p.path, e.Data)
		}
		for _, a := range e.Attr {
			isAddress := a.Key == "href" || a.Key == "action" || a.Key == "data-poll" || a.Key == "data-live" || a.Key == "data-panel"
			isOwn := strings.IndexAny(a.Val, "/#") == 0 || a.Val == string(boardtest.PasskeySite)+"/account#passkeys"
			if strings.HasPrefix(a.Key, "on") || a.Key == "style" || isAddress && !isOwn {
				t.Errorf("%s has %s=%q", p.path, a.Key, a.Val)
			}
		}
	}
}

func TestMarkupInEveryFieldStaysTextOnEveryPage(t *testing.T) {
	const x = markup
	s, ctx := newSiteAt(t, publicURL), t.Context()
	check(s.Accounts.AddPerson(ctx, board.Operator(), account.NewPerson{Email: "x@example.com", Name: x, Role: board.Admin, Password: boardtest.Password}))
	session := must(s.Accounts.SignIn(ctx, account.Credentials{Email: "x@example.com", Password: boardtest.Password}))
	me := boardtest.Person{Actor: must(s.Accounts.ActorForSession(ctx, session.Secret)), Session: session.Secret, Proof: session.Proof}
	s.Project(board.NewProject{Key: "WEB", Name: x})
	m := &team{site: s, ana: me, tab: s.as(me), claude: s.Assistant(me, account.NewToken{Assistant: x + "2"})}
	for i, c := range must(m.Projects(ctx, me.Actor))[0].Columns[:3] {
		check(m.UpdateColumn(ctx, me.Actor, "WEB", board.ColumnPlan{Name: c.Name, Stage: c.Stage}, board.ColumnPlan{Name: x + []string{"", "2", "3"}[i], Stage: c.Stage}))
	}

	ended := m.add(board.NewTask{Title: x, NeedsReview: true})
	review := must(m.FinishTask(ctx, m.claude.Actor, board.Finish{Task: ended, Status: board.Completed, Summary: x, Result: x})).Review.ID
	staysText(t, m.tab.get("/inbox"))
	m.tab.get("/q/"+review).press("Approve", typing("editing", "on", "exact_action", x+x, "note", x)).follow()
	must(m.Reopen(ctx, me.Actor, ended, x))
	must(m.FinishTask(ctx, me.Actor, board.Finish{Task: ended, Status: board.Failed, Summary: x, Result: `"<script>x()</script>"`}))

	key := m.add(board.NewTask{Title: x, Description: x, Labels: []string{x}, Checklist: []string{x}, Assignee: "owner"})
	claim := must(m.ClaimTask(ctx, m.claude.Actor, board.NewClaim{Task: key, Instance: x})).ClaimID
	must(m.UpdateTask(ctx, m.claude.Actor, board.TaskChange{
		ClaimID: claim, Title: x + "2", StatusMessage: x, Check: []string{x}, AddLabels: []string{x + "2"},
		AddBlockedBy: []string{ended}, AddSubtasks: []board.NewSubtask{{Title: x}},
	}))
	m.tab.post("/t/"+key+"/comment", typing("body", x+" @"+x+"2")).follow()
	staysText(t, m.tab.get("/p/WEB?assignee=nobody"+url.QueryEscape(x)).is(404))
	paths := []string{
		"/p/WEB?add=" + url.QueryEscape(x), "/p/WEB?show-5=30", "/p/WEB/list", "/t/" + key + "/move", "/t/" + key + "/ask",
		"/p/WEB/list?label=" + url.QueryEscape(x) + "&q=" + url.QueryEscape(x),
		"/", "/my-tasks", "/t/" + key + "/reassign", "/t/" + key + "/reschedule", "/t/" + key + "/unblock?blocker=" + ended,
		"/p/WEB/new", "/t/" + key, "/t/" + ended, "/t/" + key + "/edit",
		"/t/" + key + "/cancel", "/q/" + review, "/inbox", "/search?q=" + url.QueryEscape(x), "/connect", "/account-changes", "/projects/new",
		"/connect/status?assistant=" + url.QueryEscape(x+"2"), "/connect/revoke?assistant=" + url.QueryEscape(x+"2"),
	}
	var questions []string
	for _, n := range []board.NewQuestion{
		{Kind: board.Approval, ExactAction: "@@ -1 +1 @@\n+" + x, Editable: true},
		{Kind: board.Choice, Options: []string{x, "other"}},
		{Kind: board.Text},
		{Kind: board.Form, Fields: []form.Field{{Name: x, Default: form.TextValue(x)}, {Name: "b", Label: x, Options: []string{x}}}},
	} {
		n.Task, n.Prompt, n.Details = key, x, x
		questions = append(questions, "/q/"+m.ask(n))
	}
	everyPage := func() {
		for _, path := range append(paths, questions...) {
			staysText(t, m.tab.get(path).is(200))
		}
	}
	everyPage()

	m.tab.get(questions[0]).press("Decline", typing("note", x)).follow()
	m.tab.get(questions[1]).press("Answer", typing("value", x)).follow()
	m.tab.get(questions[3]).press("Answer", typing("field-1", x)).follow()
	must(m.CancelTasks(ctx, me.Actor, board.Cancel{Tasks: []string{key}, Reason: x}))
	everyPage()

	for _, reply := range []page{
		m.tab.post(questions[2], typing("decision", "accept", "value", x, "back", x)).is(409),
		m.tab.post("/t/"+key+"/edit", typing("title", x, "description", x+"2")).is(409),
		m.tab.post("/p/WEB/new", typing("title", x, "description", x, "due", x, "labels", x)).is(400),
		m.tab.post("/connect", typing("name", x+"3")).is(200),
		m.tab.post("/connect", typing("name", x, "task", x)).is(404),
		m.tab.post("/projects/new", typing("project_name", x, "project_key", x)).is(400),
	} {
		staysText(t, reply)
	}
	m.stranger().post("/login", typing("email", x, "next", "/"+x)).keeps(typing("email", x)).lacks("<script>x")
}
