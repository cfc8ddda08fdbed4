package main

import (
	"strings"
	"testing"
)

// usesAPermission has an agent run one command twice, and then once more in a subfolder. Only the first and the last are asked.
// shell makes a call of its tool for commands, with the further arguments that it is given.
func (u *agentUser) usesAPermission(recipe string, shell func(command, more string) modelCall, inSubfolder string) {
	u.work(recipe, func() {
		prompt := u.inbox(1)[0]
		u.shows(prompt, "mkdir -p sub", "For this task", "and its worktrees")
		u.allowForTheProject(prompt)
		u.approve(u.inbox(1)[0])
	}, shell("mkdir -p sub", ""), shell("mkdir -p sub/two", ""), shell("mkdir -p three", inSubfolder))
	u.shows("/permissions", "1 use<")
}

func TestRealClaudeCodeUsesStandingPermissions(t *testing.T) {
	u := newAgentUser(t)
	u.addTo(".claude/settings.json", u.shown("hook-claude-code"))
	bash := func(command string) modelCall {
		return modelCall{"Bash", `{"command":"` + command + `","description":"To test"}`, false}
	}
	direct := u.shown("worker-claude-code")
	throughHook := strings.NewReplacer("DOCKET_HOOK=off ", "", " --permission-prompt-tool mcp__docket__permission_prompt", "").Replace(direct)
	for _, recipe := range []string{direct, throughHook, u.shown("acp-claude-code")} { // each in a repository of its own
		saw := u.work(recipe, func() {
			for range 2 {
				u.allowForTheProject(u.inbox(1)[0])
			}
		},
			modelCall{"Write", `{"file_path":"sub/a.txt","content":"a"}`, false}, modelCall{"Write", `{"file_path":"b.txt","content":"b"}`, false},
			bash("touch one"), bash("cd sub"), bash("touch two"), bash("ls -m"))
		wantIn(t, saw, "b.txt, one, sub, two")
	}
}

func codexCommand(command, more string) modelCall {
	return modelCall{"exec_command", `{"cmd":"` + command + `","sandbox_permissions":"require_escalated","justification":"To test"` + more + `}`, false}
}

func TestRealCodexUsesStandingPermissions(t *testing.T) {
	u := newAgentUser(t)
	u.usesAPermission(u.shown("acp-codex"), codexCommand, `,"workdir":"sub"`)
}

func TestRealGeminiCLIUsesStandingPermissions(t *testing.T) {
	u := newAgentUser(t)
	u.usesAPermission(u.shown("acp-gemini"), func(command, more string) modelCall {
		return modelCall{"run_shell_command", `{"command":"` + command + `"` + more + `}`, false}
	}, `,"dir_path":"sub"`)
}

func TestRealOpenCodeUsesStandingPermissions(t *testing.T) {
	u := newAgentUser(t)
	u.usesAPermission(u.shown("acp-opencode"), func(command, more string) modelCall {
		return modelCall{"bash", `{"command":"` + command + `","description":"To test"` + more + `}`, false}
	}, `,"workdir":"sub"`)
}

func TestRealCodexTellsItsHookWhereACommandWouldRun(t *testing.T) {
	u := newAgentUser(t)
	u.addTo(".codex/hooks.json", u.shown("worker-hook-codex"))
	recipe := strings.Replace(u.shown("worker-codex"), "codex exec", "codex exec --dangerously-bypass-hook-trust", 1)
	u.usesAPermission(recipe, codexCommand, `,"workdir":"sub"`)
}
