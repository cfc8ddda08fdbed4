package mcpbridge

import (
	"context"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire"
)

// codeRefused is for a refusal that has no JSON-RPC code of its own. Its message starts with the board's code.
const codeRefused = -31000

// refusal returns an error as a tool's result, so that the model reads it.
func (b *bridge) refusal(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: b.explain(err)}}}
}

// refuseCall returns an error in the form that the tool's caller reads: a denial for permission_prompt, and otherwise a refusal.
func (b *bridge) refuseCall(name string, err error) *mcp.CallToolResult {
	if name == permissionTool {
		return denyResult(b.explain(err))
	}
	return b.refusal(err)
}

// protocolError returns an error as a JSON-RPC error, for every method but a tool call. It is nil if err is.
func (b *bridge) protocolError(err error) error {
	if err == nil {
		return nil
	}
	e := &jsonrpc.Error{Code: codeRefused, Message: b.explain(err)}
	switch board.ErrorOf(err).Code {
	case board.Invalid, board.NotFound, board.TooLarge:
		e.Code = jsonrpc.CodeInvalidParams
	case board.Unavailable:
		e.Code = jsonrpc.CodeInternalError
	}
	return e
}

// refuseRequest answers a request that does not get as far as MCP.
func (b *bridge) refuseRequest(w http.ResponseWriter, err error) {
	http.Error(w, b.explain(err), wire.Refuse(w.Header(), err))
}

// explain words a refusal for the caller, and logs the fault behind it if there is one.
func (b *bridge) explain(err error) string {
	e := board.ErrorOf(err)
	if cause := e.Unwrap(); cause != nil && !errors.Is(cause, context.Canceled) {
		b.log.Error("an MCP request failed", "error", cause)
	}
	return string(e.Code) + ": " + e.MessageForTools()
}
