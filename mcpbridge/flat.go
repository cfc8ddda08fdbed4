package mcpbridge

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// typedResults is the first protocol in which a result says its type.
const typedResults = "2026-07-28"

// flatResult is the JSON of what resultOf gives. Each of the SDK's types encodes itself, and encoding/json then scans
// that again, which for a reply of a few kilobytes costs more than reading the task.
type flatResult struct {
	mcp.ResultBase
	Content           [1]flatText     `json:"content"`
	StructuredContent json.RawMessage `json:"structuredContent"`
	IsError           bool            `json:"isError,omitempty"`
	ResultType        string          `json:"resultType,omitempty"`
}

type flatText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// flatten must run outside any middleware that knows a tool's result by the SDK's type.
func flatten(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		r, _ := result.(*mcp.CallToolResult)
		if r == nil || len(r.Content) != 1 || r.InputRequests != nil {
			return result, err
		}
		text, isText := r.Content[0].(*mcp.TextContent)
		reply, isReply := r.StructuredContent.(json.RawMessage)
		if !isText || !isReply || text.Meta != nil || text.Annotations != nil {
			return result, err
		}
		flat := &flatResult{Content: [1]flatText{{"text", text.Text}}, StructuredContent: reply, IsError: r.IsError}
		flat.Meta = r.Meta
		// As in the SDK, only the call itself says its protocol here.
		if protocol, _ := req.GetParams().GetMeta()[mcp.MetaKeyProtocolVersion].(string); protocol >= typedResults {
			flat.ResultType = "complete"
		}
		return flat, err
	}
}
