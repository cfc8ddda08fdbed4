// Package tasksext adds the MCP Tasks extension (io.modelcontextprotocol/tasks) to a server of the official Go SDK.
//
// Call [Install] on the server and put [Handler] in front of its streamable HTTP handler. A tool that finds
// [Declared] true can then store a task and return [Reply]. Keeping tasks, and who may see them, is up to the [Store].
package tasksext

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/mcpbridge/internal/listen"
)

const extensionID = "io.modelcontextprotocol/tasks"

// firstProtocol is the first in which each request declares its own capabilities.
const firstProtocol = "2026-07-28"

// Store keeps tasks. Each ctx is that of the request, and each method must check that its caller may see the task.
//
// A [*jsonrpc.Error] reaches the client as it is, and an unknown task must give one with [jsonrpc.CodeInvalidParams].
// Any other error becomes an internal error that does not show its text.
type Store interface {
	Get(ctx context.Context, id string) (Task, error)
	// Update takes responses by the keys of [Task.InputRequests], and passes over keys that are not outstanding.
	Update(ctx context.Context, id string, responses map[string]json.RawMessage) error
	// Cancel asks for a task to stop. That it has already ended is no error.
	Cancel(ctx context.Context, id string) error
	// Known returns the ids of those tasks that the caller may see.
	Known(ctx context.Context, ids []string) ([]string, error)
	// Follow calls tell at once with tasks that are known, and then with any that may have changed,
	// until ctx ends or tell fails. Returning nil ends the listen gracefully.
	// The listen is acknowledged in the first call, so a store for which reading a task has effects makes that one with none.
	// tell waits for the client, so nothing that changes a task may wait for tell.
	Follow(ctx context.Context, ids []string, tell func([]Task) error) error
}

// Install makes s advertise the extension and serve it from store. Middleware that is added later runs before it.
func Install(s *mcp.Server, store Store) {
	m := methods{store}
	// The SDK refuses only the names of its own methods.
	_ = mcp.AddReceivingCustomMethod(s, methodGet, m.get)
	_ = mcp.AddReceivingCustomMethod(s, methodUpdate, m.update)
	_ = mcp.AddReceivingCustomMethod(s, methodCancel, m.cancel)
	s.AddReceivingMiddleware(negotiate, m.offerFeed, listen.Serve)
}

// request is every request that a server gets.
type request interface {
	ProtocolVersion() string
	ClientCapabilities() *mcp.ClientCapabilities
}

// exchange is one request, with the task that its tool replied with.
type exchange struct {
	request
	created *Task
}

type exchangeKey struct{}

// negotiate is middleware that advertises the extension, records each request's
// capabilities, and sends the task that a tool gave to [Reply].
func negotiate(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		r, ok := req.(request)
		if !ok || r.ProtocolVersion() < firstProtocol {
			return next(ctx, method, req)
		}
		e := &exchange{request: r}
		result, err := next(context.WithValue(ctx, exchangeKey{}, e), method, req)
		if err != nil {
			return nil, err
		}
		if discovered, ok := result.(*mcp.DiscoverResult); ok {
			discovered.Capabilities.AddExtension(extensionID, nil)
		}
		if e.created != nil && method == "tools/call" {
			return &taskResult{ResultType: "task", wireTask: wireTask{summary: e.created.summary()}}, nil
		}
		return result, nil
	}
}

// capabilities returns what the current request declares. They are empty in an older protocol, and on a server without [Install].
func capabilities(ctx context.Context) *mcp.ClientCapabilities {
	if e, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		if c := e.ClientCapabilities(); c != nil {
			return c
		}
	}
	return new(mcp.ClientCapabilities)
}

// Declared reports whether this very request declares the extension, and the server has it.
func Declared(ctx context.Context) bool {
	_, ok := capabilities(ctx).Extensions[extensionID]
	return ok
}

// TakesForms reports whether this very request declares form elicitation, so that a task can ask it for input.
func TakesForms(ctx context.Context) bool {
	e := capabilities(ctx).Elicitation
	return e != nil && (e.Form != nil || e.URL == nil) // naming no mode means forms
}

// Reply is what a tool's handler returns to reply with a task, which the [Store] must already have.
// Unless the request [Declared] the extension, that is the protocol's error for a missing capability. Return it unwrapped.
func Reply(ctx context.Context, t Task) (*mcp.CallToolResult, error) {
	if !Declared(ctx) {
		return nil, notDeclared()
	}
	// A handler can return only a tool's result, so negotiate swaps this one for the task.
	ctx.Value(exchangeKey{}).(*exchange).created = &t
	return new(mcp.CallToolResult), nil
}

func notDeclared() error {
	return &jsonrpc.Error{
		Code:    mcp.CodeMissingRequiredClientCapabilities,
		Message: "This request needs the extension " + extensionID + " in its clientCapabilities.",
		Data:    json.RawMessage(`{"requiredCapabilities":{"extensions":{"` + extensionID + `":{}}}}`),
	}
}
