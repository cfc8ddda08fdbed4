package clients

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestEachClientGetsTheSetupThatItReads(t *testing.T) {
	const headers = `"headers":{"Authorization":"Bearer TOKEN"}`
	want := map[ID]string{
		"claude-code":    `claude mcp add --scope user --transport http docket URL --header "Authorization: Bearer TOKEN"`,
		"codex":          "[mcp_servers.docket]\nurl = \"URL\"\nhttp_headers = { Authorization = \"Bearer TOKEN\" }",
		"gemini":         `gemini mcp add --scope user --transport http --header "Authorization: Bearer TOKEN" docket URL`,
		"cursor":         `{"mcpServers":{"docket":{"url":"URL",` + headers + `}}}`,
		"vscode":         `{"servers":{"docket":{"type":"http","url":"URL",` + headers + `}}}`,
		"opencode":       `{"mcp":{"docket":{"type":"remote","url":"URL",` + headers + `,"oauth":false}}}`,
		"claude-desktop": `{"mcpServers":{"docket":{"command":"/full/path/to/docket","args":["stdio","--url","URL"],"env":{"DOCKET_TOKEN":"TOKEN"}}}}`,
	}
	for _, client := range All {
		got := client.Setup("URL", "TOKEN")
		if compact := new(bytes.Buffer); json.Compact(compact, []byte(got)) == nil {
			got = compact.String()
		}
		if got != want[client.ID] {
			t.Errorf("%s: got %s, want %s", client.Name, got, want[client.ID])
		}
	}
}

func TestNoTokenGoesInAProjectOrAShellsProfile(t *testing.T) {
	var places []string
	for _, c := range All {
		places = append(places, c.Where)
	}
	for _, a := range Agents {
		places = append(places, a.HookWhere)
	}
	for _, where := range places {
		if regexp.MustCompile(`project|profile|settings\.local`).MatchString(where) {
			t.Error(where)
		}
	}
}

// The tests of cmd/docket show what each flag does in the real agent, when they are run with -agents.
func TestARecipeRunsUnattendedOnTheClaimsTokenAlone(t *testing.T) {
	want := map[ID][]string{
		"claude-code": {"--strict-mcp-config", "--allowedTools mcp__docket", "DOCKET_HOOK=off"},
		"codex":       {"allow_login_shell=false", "bearer_token_env_var=DOCKET_TOKEN", "docket.default_tools_approval_mode=approve"},
	}
	for _, a := range Agents {
		for _, flag := range want[a.ID] {
			if !strings.Contains(a.Command, flag) {
				t.Errorf("%s lacks %s", a.Name, flag)
			}
		}
	}
}

func TestAnAddressIsOneWordToTheShell(t *testing.T) {
	for address, want := range map[string]string{
		"http://127.0.0.1:7070/mcp": "http://127.0.0.1:7070/mcp",
		"http://[::1]:7070/mcp":     "'http://[::1]:7070/mcp'",
		"http://a/$(b) 'c'\n":       `'http://a/$(b) '\''c'\''` + "\n'",
	} {
		if got := shellWord(address); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
