package clients

import (
	"encoding/json"
	"strings"
)

// Agent is a coding agent that a worker can run, and whose permission prompts can come to the board.
type Agent struct {
	ID   ID
	Name string
	// Command is what a worker runs. It has a shell of its own, since the worker expands nothing.
	Command string
	// HookWhere says what to do with the text that [HookSettings] gives.
	HookWhere string
	// NeedsHook is set if a worker's prompts come through the hook too.
	NeedsHook bool
}

// Agents holds every coding agent that has a recipe.
var Agents = []Agent{
	{
		ID: "claude-code", Name: "Claude Code",
		// --strict-mcp-config leaves out the user's own servers, one of which may be Docket with a wider token.
		Command: `sh -c 'DOCKET_HOOK=off exec claude -p --permission-mode manual --add-dir "$DOCKET_IN" "$DOCKET_OUT"` +
			` --strict-mcp-config --mcp-config "$DOCKET_MCP_CONFIG" --allowedTools mcp__docket --permission-prompt-tool mcp__docket__permission_prompt'`,
		HookWhere: "Add this to ~/.claude/settings.json.",
	},
	{
		ID: "codex", Name: "Codex",
		// A login shell would read the user's profile, where a DOCKET_TOKEN would replace the claim's.
		Command: `sh -c 'exec codex exec --skip-git-repo-check --sandbox workspace-write --add-dir "$DOCKET_OUT" -c approval_policy=on-request` +
			` -c allow_login_shell=false -c "mcp_servers.docket.url=$DOCKET_URL" -c mcp_servers.docket.bearer_token_env_var=DOCKET_TOKEN` +
			` -c mcp_servers.docket.default_tools_approval_mode=approve -'`,
		HookWhere: "Add this to ~/.codex/hooks.json, and trust it with /hooks in Codex.",
		NeedsHook: true,
	},
}

// ACPAgent is a coding agent that a worker can run over the Agent Client Protocol.
type ACPAgent struct {
	ID   ID
	Name string
	// Package is what to install from npm.
	Package string
	// Mode is for an agent that would otherwise let a model decide its permission prompts.
	Mode    string
	Command string
}

// WorkerLine starts a worker that runs the agent in a worktree for each ready task.
func (a ACPAgent) WorkerLine(url, token string) string {
	flags := []string{"--worktree", "--acp"}
	if a.Mode != "" {
		flags = append(flags, "--acp-mode", a.Mode)
	}
	return WorkerLine(url, token, a.Command, flags...)
}

// ACPAgents holds every agent that has a recipe for --acp. Each command makes its agent ask a person. Together with the worker,
// it hides the user's own MCP server named docket, whose token is wider than the claim's.
var ACPAgents = []ACPAgent{
	{ID: "claude-code", Name: "Claude Code", Package: "@agentclientprotocol/claude-agent-acp", Mode: "default", Command: "env DOCKET_HOOK=off claude-agent-acp"},
	{
		ID: "codex", Name: "Codex", Package: "@agentclientprotocol/codex-acp", Mode: "workspace-write",
		Command: `env DOCKET_HOOK=off CODEX_CONFIG='{"allow_login_shell":false}' codex-acp`,
	},
	{ID: "gemini", Name: "Gemini CLI", Package: "@google/gemini-cli", Command: "env GEMINI_CLI_TRUST_WORKSPACE=true gemini --acp --allowed-mcp-server-names docket"},
	{ID: "opencode", Name: "OpenCode", Package: "opencode-ai", Command: `env OPENCODE_PERMISSION='{"bash":"ask","edit":"ask","webfetch":"ask"}' opencode acp`},
}

// WorkerLine starts a worker that runs a command for each ready task.
func WorkerLine(url, token, command string, flags ...string) string {
	return "DOCKET_TOKEN=" + token + " docket work --url " + strings.Join(append([]string{shellWord(url)}, flags...), " ") + " -- " + command
}

// A2AWorkerLine starts a worker that hands each ready task to a remote A2A agent.
func A2AWorkerLine(url, token string) string {
	return "DOCKET_TOKEN=" + token + " DOCKET_A2A_TOKEN=REMOTE_TOKEN docket work --url " + shellWord(url) + " --a2a CARD_URL"
}

// hookSeconds is above the hook's own 9 minutes, since a hook that is cut gives no decision.
const hookSeconds = 600

// HookSettings is read by both agents. project is where to ask outside a task, if the token does not say.
func HookSettings(url, token, project string) string {
	// Under a worker, the environment has the task's own address and token. They are taken as a pair or not at all,
	// so that a token which was exported for another server is never sent to this one.
	command := `[ -n "$DOCKET_CLAIM_ID" ] || export DOCKET_URL=` + shellWord(url) + " DOCKET_TOKEN=" + token + "; exec docket hook"
	if project != "" {
		command += " --project " + shellWord(project)
	}
	return hookSettings(command)
}

// WorkerHookSettings holds no token, since an agent can read its settings.
func WorkerHookSettings() string { return hookSettings("docket hook") }

func hookSettings(command string) string {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	type group struct {
		Hooks []handler `json:"hooks"`
	}
	var text strings.Builder
	e := json.NewEncoder(&text)
	e.SetIndent("", "  ")
	_ = e.Encode(map[string]map[string][]group{"hooks": {"PermissionRequest": {{[]handler{{"command", command, hookSeconds}}}}}}) // strings always encode
	return strings.TrimSpace(text.String())
}
