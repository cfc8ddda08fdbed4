package mcpbridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/mcpbridge/internal/toolcall"
)

const (
	permissionTool           = "permission_prompt"
	defaultPermissionTimeout = time.Hour
	// maxDenial keeps a long note within what clients pass on to a model.
	maxDenial = 8000
	// maxEcho is the longest input that an approval repeats. Claude Code cuts a long reply and then cannot read it,
	// and without updatedInput it goes on with the input that it sent.
	maxEcho = 23_000
)

// permissionArgs come from a program, not a model. Others are passed over, so that a newer agent is not denied everything.
type permissionArgs struct {
	Tool      string          `json:"tool_name"`
	Input     json.RawMessage `json:"input"`
	Folder    string          `json:"cwd"`
	Task      string          `json:"task"`
	Project   string          `json:"project"`
	Timeout   uint32          `json:"timeout_seconds"`
	RequestID string          `json:"request_id"`
}

const permissionSchema = `{"type":"object","required":["tool_name","input"],"properties":{
	"tool_name":{"type":"string"},"input":{"type":"object"},"tool_use_id":{"type":"string"},"cwd":{"type":"string"},
	"task":{"type":"string"},"project":{"type":"string"},"request_id":{"type":"string"},
	"timeout_seconds":{"type":"integer","description":"Default 3600, at most 86400"}}}`

var permissionPrompt = tool{
	Tool: &mcp.Tool{
		Name: permissionTool, InputSchema: json.RawMessage(permissionSchema), Annotations: writes.annotations(),
		Description: "For a coding agent's own permission system: asks your owner to allow one tool call. To ask anything yourself, use ask_human.",
	},
	run: askPermission,
}

var errPermissionArgs = &board.Error{
	Code:    board.Invalid,
	Message: "Give tool_name as text and input as an object, in UTF-8. timeout_seconds is a whole number, and the rest are text.",
}

func askPermission(ctx context.Context, c *call) (*mcp.CallToolResult, error) {
	var a permissionArgs
	raw := c.request.Params.Arguments
	if !utf8.Valid(raw) || json.Unmarshal(raw, &a) != nil || strings.TrimSpace(a.Tool) == "" || !bytes.HasPrefix(a.Input, []byte("{")) {
		return nil, errPermissionArgs
	}
	w := toolcall.Word(toolcall.Call{Tool: a.Tool, Input: a.Input, Folder: a.Folder})
	n := board.NewPermission{
		Task: a.Task, Project: a.Project, Prompt: w.Prompt, Details: w.Details, ExactAction: w.ExactAction,
		Timeout: cmp.Or(time.Duration(a.Timeout)*time.Second, defaultPermissionTimeout), RequestID: a.RequestID,
	}
	defer c.hold(ctx, n.Timeout)()
	q, err := c.board.AskPermission(ctx, c.actor, n)
	if err != nil {
		return nil, err
	}
	switch q.State {
	case board.Accepted:
		return allowance(a.Input), nil
	case board.Declined:
		return denial("Declined by " + q.Answer.By.Name + ": " + q.Answer.Note), nil
	case board.Expired:
		return denial("Nobody answered in time, so this is not allowed."), nil
	default:
		return denial("The prompt was withdrawn, so this is not allowed. " + q.Reason), nil
	}
}

type behavior string

const (
	allow behavior = "allow"
	deny  behavior = "deny"
)

// verdict is the reply that Claude Code wants of a permission prompt tool.
type verdict struct {
	Behavior     behavior        `json:"behavior"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	Message      string          `json:"message,omitempty"`
}

func allowance(input json.RawMessage) *mcp.CallToolResult {
	if len(input) > maxEcho {
		input = nil
	}
	return verdict{Behavior: allow, UpdatedInput: input}.result()
}

func denial(message string) *mcp.CallToolResult {
	if len(message) > maxDenial {
		message = strings.ToValidUTF8(message[:maxDenial], "") + "… (the rest is on the board)"
	}
	return verdict{Behavior: deny, Message: strings.TrimSpace(message)}.result()
}

// result is one text block and nothing else. Claude Code cannot read a verdict that has structured content.
func (v verdict) result() *mcp.CallToolResult {
	var text strings.Builder
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	_ = e.Encode(v) // the input was read from JSON
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.TrimSpace(text.String())}}}
}
