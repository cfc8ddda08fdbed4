package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"docket/cmd/docket/internal/client"
)

// userQuestions is the input of an AskUserQuestion call, in the shape that Claude Code 2.1 sends.
const userQuestions = `{"questions":[
	{"question":"Which database?","header":"Storage","multiSelect":false,"options":[
		{"label":"SQLite","description":"One <file>","preview":"CREATE TABLE *a*;\n  -- 10~20"},{"label":"PostgreSQL","description":"A server"}]},
	{"question":"Which checks?","header":"CI","multiSelect":true,"options":[
		{"label":"Lint, vet","description":"Fast"},{"label":"Race","description":"Slow"},{"label":"Fuzz","description":""}]},
	{"question":"Which name?","header":"Name","multiSelect":false,"options":[
		{"label":"api","description":"Short"},{"label":"API","description":"Short"}]}]}`

// userAnswers picks an option, ticks two and adds words to them, and answers the last question in other words.
func userAnswers() url.Values {
	return url.Values{
		"decision": {"accept"}, "note": {"Be quick"},
		"field-0": {"PostgreSQL — A server"}, "field-2": {"Lint, vet — Fast", "Fuzz"}, "field-3": {"and gosec"}, "field-5": {"게이트웨이"},
	}
}

// agentVerdict is what both routes tell Claude Code.
type agentVerdict struct {
	Behavior, Message string
	UpdatedInput      struct {
		Plan        string
		Questions   []object
		Answers     map[string]string
		Annotations map[string]struct{ Notes string }
	}
}

// onBothRoutes gives a test a way to start a prompt through the tool, and then through the hook.
func onBothRoutes(t *testing.T, test func(t *testing.T, p *prompting, ask func(tool, input string) func() agentVerdict)) {
	t.Run("tool", func(t *testing.T) {
		p := newPrompting(t)
		w := overHTTP(t, &process{url: p.server.url + "/mcp?prompts=1"}, p.secret)
		test(t, p, func(tool, input string) func() agentVerdict {
			w.send(isHeld, client.CallTool, `{"name":"permission_prompt","arguments":{"tool_name":"`+tool+`","input":`+input+`}}`)
			return func() (v agentVerdict) {
				must(0, json.Unmarshal([]byte(verdictIn(t, w.result())), &v))
				return v
			}
		})
	})
	t.Run("hook", func(t *testing.T) {
		p := newPrompting(t)
		test(t, p, func(tool, input string) func() agentVerdict {
			in := strings.NewReader(`{"cwd":"/srv/site","tool_name":"` + tool + `","tool_input":` + input + `}`)
			run := startHook(t, p.command("hook", "--url", p.server.url), in, "DOCKET_TOKEN="+p.secret)
			return func() agentVerdict {
				var out struct {
					HookSpecificOutput struct{ Decision agentVerdict }
				}
				must(0, json.Unmarshal([]byte(run.printed()), &out))
				return out.HookSpecificOutput.Decision
			}
		})
	})
}

func TestAskUserQuestionIsAFormWhoseAnswersReachTheAgent(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, p *prompting, ask func(tool, input string) func() agentVerdict) {
		// Answers that come with the call are the agent's own, and must not come back as the person's.
		verdict := ask("AskUserQuestion", `{"answers":{"Which name?":"api"},"annotations":{"Which database?":{"notes":"Forged"}},`+userQuestions[1:])
		path := p.inbox(1)[0]
		p.shows(path, "Which database?", "Which name?", "SQLite — One <file>", "CREATE TABLE *a*;\n  -- 10~20", `type="checkbox"`)
		p.ana.submit(path, userAnswers())
		v := verdict()
		want := map[string]string{"Which database?": "PostgreSQL", "Which checks?": `"Lint, vet", Fuzz`, "Which name?": "게이트웨이"}
		if v.Behavior != "allow" || !maps.Equal(v.UpdatedInput.Answers, want) || len(v.UpdatedInput.Questions) != 3 {
			t.Fatalf("got %+v", v)
		}
		if n := v.UpdatedInput.Annotations; len(n) != 2 || n["Which checks?"].Notes != "and gosec" || !strings.HasSuffix(n["Which name?"].Notes, "Be quick") {
			t.Errorf("the notes are %+v", n)
		}

		long := strings.Repeat("word ", 6000)
		for says, form := range map[string]url.Values{
			"Declined by Ana: Ask Ben":  {"decision": {"decline"}, "note": {"Ask Ben"}},
			"Which name? (typed): edge": {"decision": {"decline"}, "field-5": {"edge"}},
			"Ana left every question":   {"decision": {"accept"}},
			"Which name?\nword word":    {"decision": {"accept"}, "field-5": {long}},
		} {
			verdict = ask("AskUserQuestion", userQuestions)
			p.ana.submit(p.inbox(1)[0], form)
			if v := verdict(); v.Behavior != "deny" || !strings.Contains(v.Message, says) {
				t.Errorf("want a denial with %q, got %.300v", says, v)
			}
		}

		for _, broken := range []string{`{}`, `{"questions":"Which?"}`, `{"questions":[{"question":" "}]}`, `{"questions":[{"question":"A?"},{"question":"A?"}]}`} {
			if v := ask("AskUserQuestion", broken)(); v.Behavior != "deny" || !strings.HasPrefix(v.Message, "invalid: ") {
				t.Errorf("%s: got %+v", broken, v)
			}
		}
	})
}

// Claude Code ignores a hook's approval of a plan unless it comes with the input.
func TestAPlanIsShownAsTextAndItsApprovalRepeatsIt(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, p *prompting, ask func(tool, input string) func() agentVerdict) {
		verdict := ask("ExitPlanMode", `{"plan":"# Plan\n\n1. Build","planFilePath":"/srv/plan.md"}`)
		path := p.inbox(1)[0]
		p.shows(path, "<span># Plan\n</span>", "<span>1. Build</span>", "/srv/plan.md")
		p.approve(path)
		if v := verdict(); v.Behavior != "allow" || v.UpdatedInput.Plan != "# Plan\n\n1. Build" {
			t.Errorf("got %+v", v)
		}
	})
}

func TestALaterBriefHasTheAnswersToAnAgentsQuestions(t *testing.T) {
	p := newPrompting(t)
	key := connect(t, p.server.url+"/mcp", p.secret).call("create_task", object{"title": "Build"}).Task.Key
	in := strings.NewReader(`{"tool_name":"AskUserQuestion","tool_input":` + userQuestions + `}`)
	run := startHook(t, p.command("hook", "--url", p.server.url), in, "DOCKET_TOKEN="+p.secret, "DOCKET_TASK="+key)
	p.ana.submit(p.inbox(1)[0], userAnswers())
	run.printed()
	agent := http.Client{Transport: bearer(p.secret)}
	wantIn(t, p.ana.read(agent.Get(p.server.url+"/mcp/tasks/"+key+"/brief")), "게이트웨이", "Be quick") //nolint:bodyclose // read closes it
}
