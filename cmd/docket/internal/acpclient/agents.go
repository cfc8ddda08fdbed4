package acpclient

import (
	"encoding/json"
	"maps"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"docket/cmd/docket/internal/client"
)

// This file holds what is particular to one agent. The protocol cannot say that a server's tools need no permission, nor which
// server a call is for. Docket's tools need none, since the claim's token limits them, and asking leave to ask a question helps nobody.

// sessionMeta lets Claude Code use Docket's tools freely. It leaves out the user's own MCP servers, one of which may be Docket
// with a wider token. Other agents ignore it.
func sessionMeta() acp.Meta {
	return acp.Meta{"claudeCode": json.RawMessage(`{"options":{"allowedTools":["mcp__` + serverName + `"],"strictMcpConfig":true}}`)}
}

// Environment makes Codex take the session's MCP server over one of the same name in the user's settings, which may have a wider token.
const Environment = "DISABLE_MCP_CONFIG_FILTERING=true"

// allowsAWholeTurn recognises Codex's grant of wider rights for a turn, which it marks as holding once. A turn is most of a task.
func allowsAWholeTurn(o acp.PermissionOption) bool {
	return o.Kind == acp.PermissionOptionKindAllowOnce && strings.Contains(o.Name, "for this turn")
}

// callsDocket reports whether Codex or Gemini CLI asks to call one of Docket's tools. It trusts only marks that the agent's program
// sets, and never a title, which a model can write.
func callsDocket(request client.Object, c toolCall) bool {
	if client.Field[bool](request.At("_meta"), "is_mcp_tool_approval") {
		return objectOf(c.RawInput).Text("server") == serverName
	}
	return request.At("toolCall").At("_meta").At("gemini-cli").At("mcp").Text("server_name") == serverName
}

// deletesFile recognises Codex's deletion of a file. The protocol's diff cannot tell that from emptying it.
func deletesFile(d *acp.ToolCallContentDiff) bool {
	return d.NewText == "" && client.Object(d.Meta).Text("kind") == "delete"
}

// streamedOutput returns the next piece of a command's output, which Codex sends only in an update's _meta.
func streamedOutput(meta acp.Meta) string {
	o := client.Object(meta)
	return o.At("terminal_output").Text("data") + o.At("terminal_output_delta").Text("data")
}

// titleIsCommand is true of Gemini CLI, which sends no input with a call.
func (s *session) titleIsCommand() bool {
	return s.agent.AgentInfo != nil && s.agent.AgentInfo.Name == "gemini-cli"
}

// geminiNoteField names the field for the text that comes with Gemini CLI's command. Only that text says if the command runs in
// another folder or in the background. It is then no mere description, and no standing permission covers the call.
func geminiNoteField(text string) string {
	if strings.HasPrefix(text, "[current working directory ") && !strings.HasSuffix(text, "[background]") {
		return "description"
	}
	return "note_from_the_agent"
}

// unknownFolder is the input that says that a command could run anywhere, so that no standing permission covers it.
func unknownFolder() client.Object { return client.Object{"workdir": json.RawMessage("null")} }

// trackAsked is [session.track] for a call that asks for permission. OpenCode's request has only the command, and the folder
// in which that would run is only in an update that came before it. s.mu is held.
func (s *session) trackAsked(change acp.ToolCallUpdate) *toolCall {
	input := client.Object{}
	if earlier := s.calls[change.ToolCallId]; earlier != nil {
		input = objectOf(earlier.RawInput)
	}
	c := s.track(change)
	if s.agent.AgentInfo == nil || s.agent.AgentInfo.Name != "OpenCode" || c.Kind != acp.ToolKindExecute {
		return c
	}
	asked := objectOf(c.RawInput)
	if input.Text("command") != asked.Text("command") {
		input = unknownFolder()
	}
	maps.Copy(input, asked)
	c.RawInput = client.JSON(input)
	return c
}
