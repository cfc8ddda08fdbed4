// Package clients says how to set up each MCP client that takes a URL and a token.
package clients

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// ID names a client in a form.
type ID string

// Client is a program that an assistant runs in.
type Client struct {
	ID   ID
	Name string
	// Where says what to do with the text that Setup gives.
	Where string
	// Setup is the command or the file that connects the client.
	Setup func(url, token string) string

	nickname string
}

// All holds every client, the default first. Each is set up for its user, so that it works in any folder and no project holds a token.
var All = []Client{
	{
		ID: "claude-code", Name: "Claude Code", nickname: "claude",
		Where: "Run this in a terminal. To replace an earlier token, first run: claude mcp remove docket",
		Setup: func(url, token string) string {
			return "claude mcp add --scope user --transport http docket " + shellWord(url) + " " + headerFlag(token)
		},
	},
	{
		// codex mcp add takes a token only from the environment, where every command that Codex runs would see it.
		ID: "codex", Name: "Codex", nickname: "codex",
		Where: "Add this to the end of ~/.codex/config.toml, in place of any earlier [mcp_servers.docket].",
		Setup: func(url, token string) string {
			return fmt.Sprintf("[mcp_servers.docket]\nurl = %q\nhttp_headers = { Authorization = %q }", url, "Bearer "+token)
		},
	},
	{ID: "gemini", Name: "Gemini CLI", nickname: "gemini", Where: "Run this in a terminal.", Setup: func(url, token string) string {
		return "gemini mcp add --scope user --transport http " + headerFlag(token) + " docket " + shellWord(url)
	}},
	{ID: "cursor", Name: "Cursor", nickname: "cursor", Where: "Add this to ~/.cursor/mcp.json.", Setup: func(url, token string) string {
		return file("mcpServers", server{URL: url, Headers: bearer(token)})
	}},
	{
		ID: "vscode", Name: "VS Code", nickname: "vscode",
		Where: "Add this to the file that the command “MCP: Open User Configuration” opens.",
		Setup: func(url, token string) string {
			return file("servers", server{Type: "http", URL: url, Headers: bearer(token)})
		},
	},
	{
		ID: "opencode", Name: "OpenCode", nickname: "opencode",
		Where: "Add this to ~/.config/opencode/opencode.json.",
		Setup: func(url, token string) string {
			return file("mcp", server{Type: "remote", URL: url, Headers: bearer(token), OAuth: new(false)})
		},
	},
	{
		ID: "claude-desktop", Name: "Claude Desktop", nickname: "claude-desktop",
		Where: "Add this to claude_desktop_config.json, with the full path of docket on your computer, and restart Claude Desktop.",
		Setup: func(url, token string) string {
			return file("mcpServers", server{
				Command: "/full/path/to/docket", Args: []string{"stdio", "--url", url}, Env: map[string]string{"DOCKET_TOKEN": token},
			})
		},
	},
}

// Find returns a client, or for the zero ID the default one.
func Find(id ID) (Client, bool) {
	i := slices.IndexFunc(All, func(c Client) bool { return c.ID == id || id == "" })
	if i < 0 {
		return Client{}, false
	}
	return All[i], true
}

// AssistantName suggests a name for an owner's assistant in this client, such as claude-ana.
func (c Client) AssistantName(owner string) string { return NameFor(c.nickname, owner) }

// NameFor is [Client.AssistantName] for a client that gives its own name.
func NameFor(client, owner string) string {
	first, _, _ := strings.Cut(owner, " ")
	words := strings.FieldsFunc(client, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	return strings.ToLower(strings.Join(append(words[:min(len(words), 3)], first), "-"))
}

// headerFlag needs no escaping, since a token holds only letters, digits and underscores.
func headerFlag(token string) string {
	return `--header "Authorization: Bearer ` + token + `"`
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

type server struct {
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	OAuth   *bool             `json:"oauth,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

func bearer(token string) map[string]string {
	return map[string]string{"Authorization": "Bearer " + token}
}

func file(section string, s server) string {
	text, _ := json.MarshalIndent(map[string]map[string]server{section: {"docket": s}}, "", "  ") // strings always encode
	return string(text)
}
