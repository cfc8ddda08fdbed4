package mcpbridge

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/mcpbridge/internal/stream"
)

// survivePanics is needed since the SDK runs handlers on goroutines of its own, where a panic ends the process.
func (b *bridge) survivePanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if p := recover(); p != nil {
				b.log.Error("an MCP handler panicked", "method", method, "panic", p, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "unavailable: Docket met a fault of its own, which is in its log."}
			}
		}()
		return next(ctx, method, req)
	}
}

func endWithRequest(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(stream.Of(ctx).Request, cancel)()
		if ctx.Value(batchKey{}) == nil {
			defer stream.Of(ctx).Ending()
		}
		return next(ctx, method, req)
	}
}

// admit counts calls, not HTTP requests, since older clients can send many in one.
func (b *bridge) admit(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, req)
		}
		call, isCall := req.(*mcp.CallToolRequest)
		switch err := b.board.Accounts.CheckRateLimit(actorOf(ctx)); {
		case err == nil:
			return next(ctx, method, req)
		case isCall:
			b.noteCall(call.Params.Name, err)
			return b.refuseCall(call.Params.Name, err), nil
		default:
			return nil, b.protocolError(err)
		}
	}
}

// listInOrder lists tools as they are used, not by name, and shows a read-only or submit-only token only those that it can call.
func (tools toolSet) listInOrder(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.Tools = tools.callableBy(ctx)
		}
		return result, err
	}
}

func (tools toolSet) callableBy(ctx context.Context) (callable []*mcp.Tool) {
	a := actorOf(ctx)
	for _, t := range tools {
		if a.SubmitOnly() && !slices.Contains(submittersTools, t.Name) {
			continue
		}
		if t.Annotations.ReadOnlyHint || !a.ReadOnly() {
			callable = append(callable, t.Tool)
		}
	}
	return callable
}
