package main

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// overACP has an agent do a task by the Connect page's recipe, in two runs. In the first it runs a command, is interrupted by a
// message while it asks to run another, and calls one of Docket's tools. The review is sent back, and the second run resumes
// the session. shell makes a call of the agent's tool for commands.
func (u *agentUser) overACP(id string, shell func(command string) modelCall) {
	t := u.t
	planner := connect(t, u.server.url+"/mcp", u.secret)
	key := planner.call("create_task", object{"title": "Build", "needs_review": true}).Task.Key
	recipe := strings.NewReplacer(u.wideToken, u.secret, "docket work", "docket work --once").Replace(u.shown("acp-" + id))
	logOfLastRun := func() string {
		return string(readAPI(u.server, u.secret, "/claims/"+runsOn(u.server, u.secret, key)[0].ClaimID+"/log"))
	}
	defer func() {
		if t.Failed() {
			t.Logf("the log:\n%s\nthe model saw:\n%s", logOfLastRun(), u.model.saw())
		}
	}()

	u.model.play(shell("touch built && echo $((6*7)) > built && cat built"), shell("touch unwanted"), modelCall{"update_task", `{"add_labels":["unattended"]}`, true}, modelCall{"get_board", `{}`, true})
	done := u.shell(newRepository + recipe)
	prompt := u.inbox(1)[0]
	u.shows(prompt, "Run this command once?", "echo $((6*7)) > built")
	u.approve(prompt)
	u.shows(u.inbox(1)[0], "touch unwanted")
	u.ana.submit("/t/"+key+"/comment", url.Values{"body": {"Leave that out"}, "to": {"claude@assistant"}})
	repository := done()
	wantIn(t, u.model.saw(), "42", `"labels":["unattended"]`, `"you":{"name":"claude"`, `"scope":"`+key+`"`)
	wantIn(t, u.model.lastRequest(), "Leave that out")
	wantIn(t, u.ana.open("/t/"+key), "Seen by <bdi>claude")
	wantIn(t, logOfLastRun(), "▸ ", "  42\n", "Allowed.", "The prompt was withdrawn.", "Done.")

	u.decline(u.inbox(1)[0], "Say it again")
	u.shell("cd " + repository + " && " + recipe + ` && test "$(git ls-tree --name-only docket/` + key + `)" = built`)()
	wantIn(t, u.model.lastRequest(), "Say it again", "echo $((6*7))")
	if log := logOfLastRun(); !strings.Contains(log, "Resumed the session") || strings.Count(log, "Done.") != 1 {
		t.Error("want a resumed session, without its history")
	}
	u.approve(u.inbox(1)[0])
	wantIn(t, string(readAPI(u.server, u.secret, "/tasks/"+key)), `"status":"completed"`, `"result":"Done."`)
	runs := runsOn(u.server, u.secret, key)
	t.Logf("%+v then %+v", runs[1].Usage, runs[0].Usage)
	// The second run asked the model once, and the first at least four times.
	if first, second := runs[1].Usage, runs[0].Usage; second.InputTokens != 1 || second.CostUSD > first.CostUSD/2 {
		t.Errorf("the runs used %+v, and then %+v", first, second)
	}
}

func TestRealClaudeCodeOverACP(t *testing.T) {
	u := newAgentUser(t)
	u.addTo(".claude.json", `{"mcpServers": {"docket": {"type": "http", "url": "`+u.server.url+`/mcp", "headers": {"Authorization": "Bearer `+u.wideToken+`"}}}}`)
	u.overACP("claude-code", func(command string) modelCall { return modelCall{"Bash", `{"command":"` + command + `"}`, false} })
}

func TestRealClaudeCodeAsksAndEditsOverACP(t *testing.T) {
	u := newAgentUser(t)
	saw := u.work(u.shown("acp-claude-code"), func() {
		u.ana.submit(u.inbox(1)[0], url.Values{"decision": {"accept"}, "field-0": {"PostgreSQL — A server"}})
		for _, shows := range []string{"over any that is there", "+two"} {
			prompt := u.inbox(1)[0]
			u.shows(prompt, shows)
			u.approve(prompt)
		}
	},
		modelCall{"AskUserQuestion", userQuestions, false},
		modelCall{"Write", `{"file_path":"a.txt","content":"one\n"}`, false},
		modelCall{"Edit", `{"file_path":"a.txt","old_string":"one","new_string":"two"}`, false})
	wantIn(t, saw, `"Which database?"="PostgreSQL"`)
}

func TestRealCodexOverACP(t *testing.T) {
	u := newAgentUser(t)
	u.addTo(".codex/config.toml", u.shown("setup-codex"))
	u.overACP("codex", func(command string) modelCall {
		return modelCall{"exec_command", `{"cmd":"` + command + `","sandbox_permissions":"require_escalated","justification":"To test"}`, false}
	})
}

func TestRealCodexDeletesAFileOverACP(t *testing.T) {
	u := newAgentUser(t)
	outside := filepath.Join(u.userHome, "old.txt")
	u.addTo("old.txt", "one")
	u.work(strings.Replace(u.shown("acp-codex"), "workspace-write", "read-only", 1), func() {
		prompt := u.inbox(1)[0]
		u.shows(prompt, `"deletes"`, "--- "+outside, "+++ /dev/null")
		u.approve(prompt)
	}, modelCall{"exec_command", `{"cmd":"apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: ` + outside + `\n*** End Patch\nEOF"}`, false})
	if _, err := os.Stat(outside); err == nil {
		t.Error("the file is still there")
	}
}

func TestRealGeminiCLIOverACP(t *testing.T) {
	u := newAgentUser(t)
	u.paste("setup-gemini")
	u.overACP("gemini", func(command string) modelCall {
		return modelCall{"run_shell_command", `{"command":"` + command + `"}`, false}
	})
}

func TestRealOpenCodeOverACP(t *testing.T) {
	newAgentUser(t).overACP("opencode", func(command string) modelCall {
		return modelCall{"bash", `{"command":"` + command + `","description":"To test"}`, false}
	})
}

func TestRealAgentsWithoutALoginStopTheWorker(t *testing.T) {
	u := newAgentUser(t)
	planner := connect(t, u.server.url+"/mcp", u.secret)
	for _, id := range []string{"claude-code", "codex", "gemini"} {
		key := planner.call("create_task", object{"title": "Build", "labels": []string{id}}).Task.Key
		recipe := strings.Replace(u.shown("acp-"+id), "docket work", "docket work --once --label "+id, 1)
		folder := u.shell("unset ANTHROPIC_API_KEY GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL; HOME=" + t.TempDir() + "; " + newRepository + "! " + recipe + " 2> said")()
		said := string(must(os.ReadFile(filepath.Join(folder, "said"))))
		wantIn(t, said, key+" was handed back", "it needs a login", "start the worker again")
		wantIn(t, string(readAPI(u.server, u.secret, "/tasks/"+key)), "it needs a login", "start the worker again")
	}
}
