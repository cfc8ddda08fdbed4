package mcpbridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/policy"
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

// permissionArgs are the arguments of permission_prompt, which a program sends and not a model. Unknown ones are ignored, so that a
// newer agent is not denied everything.
type permissionArgs struct {
	Tool      string          `json:"tool_name"`
	Input     json.RawMessage `json:"input"`
	Task      string          `json:"task"`
	Project   string          `json:"project"`
	Timeout   uint32          `json:"timeout_seconds"`
	RequestID string          `json:"request_id"`
	policy.Place
}

// placeKey holds the place that the address names, for an agent that calls the tool without a cwd.
type placeKey struct{}

func withPlace(ctx context.Context, query url.Values) context.Context {
	return context.WithValue(ctx, placeKey{}, policy.Place{Folder: query.Get("cwd"), Checkout: query.Get("checkout"), Repository: query.Get("repository")})
}

const permissionSchema = `{"type":"object","required":["tool_name","input"],"properties":{
	"tool_name":{"type":"string"},"input":{"type":"object"},"tool_use_id":{"type":"string"},"cwd":{"type":"string"},
	"checkout":{"type":"string"},"repository":{"type":"string"},"task":{"type":"string"},"project":{"type":"string"},"request_id":{"type":"string"},
	"timeout_seconds":{"type":"integer","description":"Default 3600, at most 86400"}}}`

var permissionPrompt = tool{
	Tool: &mcp.Tool{
		Name: permissionTool, InputSchema: json.RawMessage(permissionSchema), Annotations: adds.annotations(),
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
	if a.Folder == "" {
		a.Place, _ = ctx.Value(placeKey{}).(policy.Place)
	}
	requested := toolcall.Call{Tool: a.Tool, Input: a.Input, Place: a.Place}
	if a.Tool == toolcall.AskUser {
		return c.askUser(ctx, a, requested)
	}
	q, err := c.promptOwner(ctx, a, toolcall.Word(requested))
	switch {
	case err != nil:
		return nil, err
	case q.State != board.Accepted:
		return denyResult(whyNotAccepted(q)), nil
	}
	return allowResult(a.Input), nil
}

// askUser puts an agent's own questions to its owner as a form.
func (c *call) askUser(ctx context.Context, a permissionArgs, requested toolcall.Call) (*mcp.CallToolResult, error) {
	questions, err := toolcall.ReadQuestions(requested)
	if err != nil {
		return nil, err
	}
	q, err := c.promptOwner(ctx, a, questions.Wording())
	switch {
	case err != nil:
		return nil, err
	case q.State != board.Accepted:
		return denyResult(whyNotAccepted(q)), nil
	}
	answered := questions.Answered(*q.Answer)
	switch {
	case answered == nil:
		return denyResult(q.Answer.By.Name + " left every question unanswered."), nil
	case len(answered) > maxEcho: // allowResult would drop the answers, but a denial's message reaches the model
		return denyResult("Answered by " + q.Answer.By.Name + " on " + q.Task + ", at too great a length for this tool. " +
			q.Answer.Note + questions.Summary(q.Answer.Values)), nil
	}
	return allowResult(answered), nil
}

func (c *call) promptOwner(ctx context.Context, a permissionArgs, w toolcall.Wording) (board.Question, error) {
	n := board.NewPermission{
		Task: a.Task, Project: a.Project, Prompt: w.Prompt, Details: w.Details, ExactAction: w.ExactAction, Fields: w.Fields, Action: w.Action,
		Timeout: cmp.Or(time.Duration(a.Timeout)*time.Second, defaultPermissionTimeout), RequestID: a.RequestID,
	}
	defer c.keepAlive(ctx, n.Timeout)()
	return c.board.AskPermission(ctx, c.actor, n)
}

func whyNotAccepted(q board.Question) string {
	switch q.State {
	case board.Declined:
		return "Declined by " + q.Answer.By.Name + ": " + q.Answer.Note
	case board.Expired:
		return "Nobody answered in time, so this is not allowed."
	default:
		return "The prompt was withdrawn, so this is not allowed. " + q.Reason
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

func allowResult(input json.RawMessage) *mcp.CallToolResult {
	if len(input) > maxEcho {
		input = nil
	}
	return verdict{Behavior: allow, UpdatedInput: input}.result()
}

func denyResult(message string) *mcp.CallToolResult {
	if len(message) > maxDenial {
		message = strings.ToValidUTF8(message[:maxDenial], "") + "… (the rest is on the board)"
	}
	return verdict{Behavior: deny, Message: strings.TrimSpace(message)}.result()
}

// result encodes the verdict as one text block and nothing else. Claude Code cannot read a verdict that has structured content.
func (v verdict) result() *mcp.CallToolResult {
	var text strings.Builder
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	_ = e.Encode(v) // the input was read from JSON
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.TrimSpace(text.String())}}}
}
