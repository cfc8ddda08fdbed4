package web_test

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

var tokenPattern = regexp.MustCompile(`dkt_\w+`)

func (p page) connectLine() (line, token string) {
	line = p.one(attr("id", "connect-line")).text()
	return line, tokenPattern.FindString(line)
}

func TestConnectGivesTheExactLineForTheChosenScopeAndAccess(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	for _, c := range []struct {
		typed               url.Values
		name, path          string
		scope               board.Scope
		readOnly, mayAnswer bool
	}{
		{name: "claude-ana", path: "/mcp"},
		{typing("name", "reader", "project", "WEB", "access", "read"), "reader", "/mcp/projects/WEB", board.Scope{Project: "WEB"}, true, false},
		{typing("name", "$(id); `id`", "task", " web-1", "access", "relay"), "$(id); `id`", "/mcp/tasks/WEB-1", board.Scope{Project: "WEB", Task: "WEB-1"}, false, true},
	} {
		p := m.tab.get("/connect").press("Create token", c.typed)
		line, token := p.connectLine()
		if want := `claude mcp add --scope user --transport http docket ` + publicURL + c.path + ` --header "Authorization: Bearer ` + token + `"`; line != want {
			t.Fatalf("got %s, want %s", line, want)
		}
		o := must(m.Overview(t.Context(), must(m.Accounts.ActorForToken(t.Context(), token, board.Scope{})), ""))
		if o.Me.Name != c.name || o.Scope != c.scope || o.ReadOnly != c.readOnly || o.MayAnswer != c.mayAnswer {
			t.Errorf("%s: got %+v", c.name, o)
		}
		for _, e := range p.all(func(element) bool { return true }) {
			for _, a := range e.Attr {
				if tokenPattern.MatchString(a.Val) {
					t.Errorf("the token is in %s=%q", a.Key, a.Val)
				}
			}
		}
		m.tab.get("/assistants").shows(c.name).lacks(token)
	}
}

func TestConnectMakesASubmitOnlyTokenAndGivesTheLinesForA2A(t *testing.T) {
	m := newTeam(t)
	card := publicURL + "/a2a/projects/WEB/.well-known/agent-card.json"
	m.tab.get("/connect").shows(card).press("Create token", nil).shows(card, "DOCKET_A2A_TOKEN=", "--a2a CARD_URL")
	p := m.tab.get("/connect").press("Create token", typing("name", "partner", "project", "WEB", "access", "submit-relay"))
	p.shows(card).lacks("docket work")
	_, token := p.connectLine()
	if o := must(m.Overview(t.Context(), must(m.Accounts.ActorForToken(t.Context(), token, board.Scope{})), "")); !o.SubmitOnly || !o.MayAnswer {
		t.Errorf("got %+v", o)
	}
	m.tab.get("/assistants").shows("submit only, relays answers")
}

func TestOnlyACallAfterTheTokenWasMadeConfirmsIt(t *testing.T) {
	m := newTeam(t)
	m.Clock.Advance(time.Hour)
	p := m.tab.get("/connect").press("Create token", typing("name", "claude", "client", "cursor")).shows(".cursor/mcp.json")
	status := p.one(attr("id", "first-call")).get("data-poll")
	m.tab.get(status).shows("Waiting for the first call")
	_, token := p.connectLine()
	must(m.Accounts.ActorForToken(t.Context(), token, board.Scope{}))
	m.tab.get(status).shows("claude has called Docket").lacks("Waiting", "data-poll")
}

func TestRevokingEndsTheTokenAndIsShownToAdmins(t *testing.T) {
	m := newTeam(t)
	m.tab.get("/connect").click("Assistants").click("Revoke").press("Revoke", nil).follow().shows("The assistant is revoked", "No assistants yet")
	if _, err := m.Accounts.ActorForToken(t.Context(), m.claude.Token, board.Scope{}); !errors.Is(err, board.ErrCredential) {
		t.Errorf("the token gives %v", err)
	}
	m.tab.get("/account-changes").shows("Ana revoked claude", "The command line added ana@example.com")
}

func TestHandingOverATaskGivesItsTokenAndASentenceToPaste(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Write the plan"})
	form := m.tab.get("/connect?task=web-1").shows("Hand to an assistant", "Write the plan").lacks("Every project")
	form = form.press("Create token", typing("name", "Ana")).is(http.StatusConflict).shows("Hand to an assistant").keeps(typing("name", "Ana"))
	p := form.press("Create token", typing("name", "helper")).shows("Claim WEB-1 on the Docket board").lacks("Write the plan")
	_, token := p.connectLine()
	if o := must(m.Overview(t.Context(), must(m.Accounts.ActorForToken(t.Context(), token, board.Scope{})), "")); o.Scope.Task != key {
		t.Errorf("the scope is %+v", o.Scope)
	}
	form.press("Create token", typing("name", "reader", "access", "read")).shows("Read WEB-1").lacks("Claim WEB-1")

	group := m.add(board.NewTask{Title: "Release", Subtasks: []board.NewSubtask{{Title: "Build"}}})
	m.tab.get("/connect?task="+group).press("Create token", nil).shows("Work through the subtasks of " + group)
	m.claim(key)
	m.tab.get("/connect?task=" + key).shows("claude holds " + key)
}

func TestAssistantsShowsClaimsUntilTheOwnerLosesTheProject(t *testing.T) {
	m := newTeam(t)
	m.Project(board.NewProject{Key: "HUSH"})
	omar := m.Person("Omar", board.Member)
	bot := m.Assistant(omar, account.NewToken{Assistant: "bot", Scope: board.Scope{Project: "HUSH"}})
	for range 6 {
		must(m.ClaimTask(t.Context(), bot.Actor, board.NewClaim{Task: m.add(board.NewTask{Project: "HUSH", Title: secret})}))
	}
	m.Assistant(omar, account.NewToken{Assistant: "bot", Scope: board.Scope{Task: "HUSH-1"}, ReadOnly: true})
	m.Clock.Advance(5 * time.Minute)
	m.as(omar).get("/assistants").
		shows("Omar’s", "Project HUSH, read and write", "Task HUSH-1, read only", "Last call5 min ago", "HUSH-5", secret, "and 1 more").lacks("claude")

	check(m.Accounts.SetPrivate(t.Context(), m.ana.Actor, "HUSH", true))
	for _, path := range []string{"/assistants", "/connect/status?assistant=bot", "/connect/revoke?assistant=bot"} {
		m.as(omar).get(path).is(http.StatusOK).lacks("HUSH", secret, "Every project", "more")
	}
	m.tab.get("/assistants").shows("claude", "Project HUSH (out of its owner’s reach)")
}

func TestATokenThatWritesAlsoGetsTheWorkerLineAndTheHookSettings(t *testing.T) {
	m := newTeam(t)
	p := m.tab.get("/connect").press("Create token", typing("project", "WEB")).lacks("--project")
	_, token := p.connectLine()
	start := "DOCKET_TOKEN=" + token + " docket work --url " + publicURL + "/mcp/projects/WEB --worktree -- "
	for id, command := range map[string]string{"claude-code": "claude-agent-acp", "codex": "codex-acp", "gemini": "gemini --acp", "opencode": "opencode acp"} {
		if line := p.one(attr("id", "acp-"+id)).text(); !regexp.MustCompile(token + ` docket work --url \S+ --worktree --acp .*-- .*` + command).MatchString(line) {
			t.Errorf("the recipe for %s is %s", id, line)
		}
	}
	p.shows(start+"COMMAND", start+"sh -c 'DOCKET_HOOK=off exec claude -p", start+"sh -c 'exec codex exec", "~/.codex/hooks.json", token+"; exec docket hook", `"command": "docket hook"`)
	m.tab.get("/connect").press("Create token", nil).shows("exec docket hook --project WEB")
	m.tab.get("/connect").press("Create token", typing("access", "read")).lacks("docket work", "docket hook")
}
