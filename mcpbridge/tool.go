package mcpbridge

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/args"
	"docket/board/wire/record"
)

// toolSet is what one address offers.
type toolSet []tool

var tools = toolSet{
	getBoard, listTasks, getTask, wait, readAttachment,
	createTask, updateTask, claimTask, finishTask, cancelTask, addComment, editComment,
	askHuman, answerQuestion, withdrawQuestion, attachFile,
}

// submittersTools names those that the board lets a submit-only token use.
var submittersTools = []string{
	getBoard.Name, listTasks.Name, getTask.Name, wait.Name, readAttachment.Name,
	createTask.Name, cancelTask.Name, addComment.Name, answerQuestion.Name, attachFile.Name,
}

type tool struct {
	*mcp.Tool
	run            func(context.Context, *call) (*mcp.CallToolResult, error)
	takesRequestID bool
}

// effect is what a tool's annotations tell clients.
type effect int

const (
	reads effect = iota
	adds
	// changes is for a tool that can overwrite, remove or end something, which MCP calls destructive.
	changes
	// changesOnce is for such a tool that a client may replay, since a repeat does nothing new.
	changesOnce
)

func (e effect) annotations() *mcp.ToolAnnotations {
	return &mcp.ToolAnnotations{
		ReadOnlyHint:    e == reads,
		IdempotentHint:  e == reads || e == changesOnce,
		DestructiveHint: new(e == changes || e == changesOnce),
		OpenWorldHint:   new(false),
	}
}

// newTool makes a tool whose arguments are described by the struct A.
func newTool[A any](name string, e effect, description string, run func(context.Context, *call, A) (*mcp.CallToolResult, error)) tool {
	reader := args.For[A]()
	return tool{
		Tool:           &mcp.Tool{Name: name, Description: description, InputSchema: reader.Schema(), Annotations: e.annotations()},
		takesRequestID: reader.Has("request_id"),
		run: func(ctx context.Context, c *call) (*mcp.CallToolResult, error) {
			arguments, err := reader.Read(c.request.Params.Arguments)
			if err != nil {
				return nil, err
			}
			return run(ctx, c, arguments)
		},
	}
}

// call is one call of a tool.
type call struct {
	*bridge
	actor   board.Actor
	request *mcp.CallToolRequest
	// carried holds the ids of the messages that its reply, or its refusal, carries whole.
	carried []string
}

func (b *bridge) handler(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		c := &call{bridge: b, actor: actorOf(ctx), request: request}
		result, err := t.run(ctx, c)
		c.collect(ctx)
		b.noteCall(t.Name, err)
		if err != nil {
			return b.refuseCall(t.Name, err), nil
		}
		return result, nil
	}
}

// noteCall reports a call to [Options.Called], unless the client made the tool's name up.
func (b *bridge) noteCall(name string, err error) {
	_, known := tools.find(name)
	switch {
	case b.called == nil, !known && name != permissionTool:
	case err == nil:
		b.called(name, "")
	default:
		b.called(name, board.ErrorOf(err).Code)
	}
}

// reply builds a reply as fully as its size allows.
func (b *bridge) reply(build func(*record.Maker) record.Reply) *mcp.CallToolResult {
	return resultOf(record.Fit(b.site, build))
}

// resultOf puts a reply in a result twice, as structured content and as text, since clients show the model only one or the other.
func resultOf(reply json.RawMessage) *mcp.CallToolResult {
	return &mcp.CallToolResult{StructuredContent: reply, Content: []mcp.Content{&mcp.TextContent{Text: string(reply)}}}
}

// IsReadOnly reports whether a tool changes nothing, so that a call of it can be sent again.
func IsReadOnly(name string) bool {
	t, ok := tools.find(name)
	return ok && t.Annotations.ReadOnlyHint
}

// TakesRequestID reports whether a tool has the argument request_id, which makes a repeat of a call do nothing new.
func TakesRequestID(name string) bool {
	t, ok := tools.find(name)
	return ok && t.takesRequestID
}

func (tools toolSet) find(name string) (tool, bool) {
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.Name == name }); i >= 0 {
		return tools[i], true
	}
	return tool{}, false
}
