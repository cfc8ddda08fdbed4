package main

import (
	"context"
	"flag"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var agentsFolder = flag.String("agents", "", "the folder that holds the real agents' programs")

// agentUser is Ana at a computer with the real coding agents, whose model is a mock.
type agentUser struct {
	*prompting
	model *mockModel
	// connect is the Connect page that showed the token of the assistant "pasted".
	connect, wideToken string
	userHome           string
}

func newAgentUser(t *testing.T) *agentUser {
	if *agentsFolder == "" {
		t.Skip("the agents are a download of over 600 MB, so this runs only with -agents FOLDER")
	}
	u := &agentUser{prompting: newPrompting(t), model: new(mockModel), userHome: t.TempDir()}
	model := httptest.NewServer(u.model)
	t.Cleanup(model.Close)
	u.connect = u.ana.submit("/connect", url.Values{"name": {"pasted"}})
	u.wideToken = regexp.MustCompile(`dkt_\w+`).FindString(u.shown("connect-line"))
	path := "PATH=" + filepath.Dir(binary) + ":" + *agentsFolder + ":" + os.Getenv("PATH")
	// Nothing else is inherited, so that no real account or setting is used.
	u.env = []string{
		path, "HOME=" + u.userHome, "SHELL=/bin/bash", "TMPDIR=" + t.TempDir(),
		"ANTHROPIC_BASE_URL=" + model.URL, "ANTHROPIC_API_KEY=mock", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"HTTPS_PROXY=" + model.URL, "NO_PROXY=127.0.0.1", // so that nothing leaves this computer
		"GOOGLE_GEMINI_BASE_URL=" + model.URL, "GEMINI_API_KEY=mock", "GEMINI_MODEL=gemini-2.5-pro",
	}
	// An agent's shell may read the profile, and a token there must not take the place of the claim's.
	u.addTo(".profile", "export "+path+" DOCKET_TOKEN="+u.wideToken)
	u.addTo(".codex/config.toml", `model = "mock"
		model_provider = "mock"
		check_for_update_on_startup = false
		analytics.enabled = false
		features.plugins = false
		model_providers.mock = { name = "mock", base_url = "`+model.URL+`/v1" }`)
	u.addTo(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`)
	u.env = append(u.env, "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
	u.addTo(".config/opencode/opencode.json", `{"model": "anthropic/claude-sonnet-4-5", "share": "disabled", "enabled_providers": ["anthropic"],
		"provider": {"anthropic": {"options": {"baseURL": "`+model.URL+`/v1"}}},
		"mcp": {"docket": {"type": "remote", "url": "`+u.server.url+`/mcp", "headers": {"Authorization": "Bearer `+u.wideToken+`"}}}}`)
	return u
}

// shown is a text that the Connect page offers to copy.
func (u *agentUser) shown(id string) string {
	return regexp.MustCompile(`(?s)id="` + id + `"[^>]*>(.*?)</pre>`).FindStringSubmatch(u.connect)[1]
}

func (u *agentUser) addTo(file, text string) {
	path := filepath.Join(u.userHome, file)
	before, _ := os.ReadFile(path) // it may be new
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, append(before, text+"\n"...), 0o600))
}

// shell starts a line in a new folder, and returns a function that waits for it to succeed and gives that folder.
func (u *agentUser) shell(line string) func() string {
	cmd, log := exec.CommandContext(u.t.Context(), "sh", "-c", line), new(output)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = u.env, u.t.TempDir(), log, log
	must(0, cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return func() string {
		u.t.Helper()
		if err := receive(u.t, exited, line); err != nil {
			u.t.Fatalf("%s: %v\n%s", line, err, log)
		}
		return cmd.Dir
	}
}

// paste runs a Connect line, which must leave nothing in the folder where it is run.
func (u *agentUser) paste(id string) {
	if left := must(os.ReadDir(u.shell(u.shown(id))())); len(left) > 0 {
		u.t.Errorf("%s left %v in the project", id, left)
	}
}

func (u *agentUser) reachesTheWorkspace(line string) {
	u.t.Helper()
	u.model.play(modelCall{"get_board", `{}`, true})
	u.shell("echo Look | " + line)()
	wantIn(u.t, u.model.saw(), `"name":"pasted"`, `"scope":"workspace"`)
}

const newRepository = "git init -q && git -c user.name=Ana -c user.email=ana@example.com commit -q --allow-empty -m Start && "

// work runs a recipe on a new task, under a token other than the pasted one. The model makes these calls, and then
// uses each kind of Docket's tools. meanwhile answers its prompts.
func (u *agentUser) work(recipe string, meanwhile func(), calls ...modelCall) (saw string) {
	u.t.Helper()
	planner := connect(u.t, u.server.url+"/mcp", u.secret)
	key := planner.call("create_task", object{"title": "Build"}).Task.Key
	u.model.play(append(calls,
		modelCall{"get_board", `{}`, true},
		modelCall{"update_task", `{"add_labels":["unattended"]}`, true},
		modelCall{"cancel_task", `{"task":"WEB-99"}`, true})...)
	done := u.shell(newRepository + strings.NewReplacer(u.wideToken, u.secret, "docket work", "docket work --once").Replace(recipe))
	meanwhile()
	done()
	saw = u.model.saw()
	wantIn(u.t, saw, `"you":{"name":"claude"`, `"scope":"`+key+`"`, `"labels":["unattended"]`, "not_found")
	if strings.Contains(saw, u.wideToken) || strings.Contains(saw, u.secret) {
		u.t.Errorf("the agent has a token wider than its claim's: %s", saw)
	}
	if status := planner.call("get_task", object{"task": key}).Task.Status; status != "completed" {
		u.t.Errorf("the task is %s", status)
	}
	return saw
}

// silentPromptTool is the address of an MCP server whose tool "prompt" never answers.
func silentPromptTool(t *testing.T) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "silent", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: "prompt", InputSchema: object{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		<-t.Context().Done()
		return nil, t.Context().Err()
	})
	s := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(s.Close)
	return s.URL
}

func TestRealClaudeCode(t *testing.T) {
	u := newAgentUser(t)
	u.paste("connect-line")
	u.reachesTheWorkspace("claude -p --allowedTools mcp__docket")
	// A second entry for the same board must not sit beside the claim's.
	u.shell(strings.Replace(u.shown("connect-line"), " docket ", " board ", 1))()
	u.addTo(".claude/settings.json", u.shown("hook-claude-code"))

	recipe := u.shown("worker-claude-code")
	// claude -p offers its questions only when it has a prompt tool, so the hook is tried beside one that never answers.
	u.addTo("silent.json", `{"mcpServers": {"silent": {"type": "http", "url": "`+silentPromptTool(t)+`"}}}`)
	throughHook := strings.NewReplacer("DOCKET_HOOK=off ", "", "mcp__docket__permission_prompt", "mcp__silent__prompt --mcp-config ~/silent.json").Replace(recipe)
	for _, recipe := range []string{recipe, throughHook} {
		saw := u.work(recipe, func() {
			u.ana.submit(u.inbox(1)[0], userAnswers())
			u.decline(u.inbox(1)[0], "Ask Ben")
			u.approve(u.inbox(1)[0])
			u.approve(u.inbox(1)[0])
		},
			modelCall{"AskUserQuestion", userQuestions, false},
			modelCall{"AskUserQuestion", userQuestions, false},
			modelCall{"EnterPlanMode", `{}`, false},
			modelCall{"Write", `{"file_path":"PLAN_FILE","content":"` + strings.Repeat(`Build it.\n`, 3000) + `"}`, false},
			modelCall{"ExitPlanMode", `{}`, false},
			modelCall{"Bash", `{"command":"touch built && printenv DOCKET_TOKEN"}`, false},
			modelCall{"mcp__board__get_board", `{}`, false})
		wantIn(t, saw, `"Which database?"="PostgreSQL"`, `"Lint, vet", Fuzz`, "and gosec", "게이트웨이", "Be quick",
			"Declined by Ana: Ask Ben", "approved your plan", "dkt_", "No such tool available: mcp__board__get_board")
	}
}

func TestRealCodex(t *testing.T) {
	u := newAgentUser(t)
	u.addTo(".codex/config.toml", u.shown("setup-codex"))
	u.reachesTheWorkspace("codex exec --skip-git-repo-check -")

	u.addTo(".codex/hooks.json", u.shown("worker-hook-codex"))
	// The flag stands in for trusting the hook with /hooks, which needs a terminal.
	recipe := strings.Replace(u.shown("worker-codex"), "codex exec", "codex exec --dangerously-bypass-hook-trust", 1)
	saw := u.work(recipe, func() { u.approve(u.inbox(1)[0]) },
		modelCall{"exec_command", `{"cmd":"printenv DOCKET_TOKEN"}`, false},
		modelCall{"exec_command", `{"cmd":"echo $((6*7)) outside","sandbox_permissions":"require_escalated","justification":"To test"}`, false})
	wantIn(t, saw, "dkt_", "42 outside")
}

func TestRealGeminiCLI(t *testing.T) {
	u := newAgentUser(t)
	u.paste("setup-gemini")
	u.reachesTheWorkspace("gemini --skip-trust --allowed-mcp-server-names docket")

	manual := string(must(os.ReadFile("../../docs/guides/coding-agents.md")))
	recipe := regexp.MustCompile(`(?s)    GEMINI_CLI_\S+ gemini mcp add .*?\n\n`).FindString(manual)
	u.work(strings.NewReplacer("=TOKEN", "="+u.secret, "--url URL", "--url "+u.server.url).Replace(recipe), func() {})
}
