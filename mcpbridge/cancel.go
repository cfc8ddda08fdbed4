package mcpbridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/mcpbridge/internal/peek"
	"docket/mcpbridge/internal/stream"
)

// Before protocol 2026-07-28, a client cancels a call by sending its request id in a notification, and may leave the call's connection
// open. Request ids are unique only within one client, and copies of a client may share a token. So initialize gives each client a
// session id, and a call is named by the two ids together. The session id is not stored, and no request needs one.

const (
	sessionHeader = "Mcp-Session-Id"
	// batchedName is the key in _meta that holds the name of a call in a batch, since the SDK does not show request ids.
	batchedName = "docket/call"
)

// callNameKey holds the name of a request's only call.
type callNameKey struct{}

// callName identifies a call by its session and request id. The ids 1 and "1" differ, but "a" and "\u0061" are the same.
func callName(session string, id json.RawMessage) string {
	var text string
	if json.Unmarshal(id, &text) == nil {
		return fmt.Sprintf("%q %q", session, text)
	}
	return fmt.Sprintf("%q %s", session, id)
}

// nameCalls issues session ids, carries out cancels, and names calls for [bridge.endWithCancel].
// It returns the context and body to go on with. What is wrong with a body is left for the SDK to say.
func (b *bridge) nameCalls(ctx context.Context, w http.ResponseWriter, session string, body []byte) (context.Context, []byte, error) {
	if session == "" && !bytes.Contains(body, []byte(`"initialize"`)) {
		return ctx, body, nil
	}
	batch := ctx.Value(batchKey{}) != nil
	messages := messagesIn(body, batch)
	for _, m := range messages {
		switch method := m.Text("method"); {
		case method == "initialize":
			w.Header().Set(sessionHeader, rand.Text())
		case session == "":
		case method == "notifications/cancelled":
			if err := b.cancelCall(ctx, callName(session, m.At("params")["requestId"])); err != nil {
				return ctx, nil, err
			}
		case method == "tools/call" && batch:
			m.Put(callName(session, m["id"]), "params", "_meta", batchedName)
		case m["id"] != nil && !batch:
			ctx = context.WithValue(ctx, callNameKey{}, callName(session, m["id"]))
		}
	}
	if batch && messages != nil {
		body = peek.JSON(messages)
	}
	return ctx, body, nil
}

// messagesIn parses a body's JSON-RPC messages. It returns nil for a body that is not JSON of the right shape.
func messagesIn(body []byte, batch bool) []peek.Object {
	messages := make([]peek.Object, 1)
	var err error
	if batch {
		err = json.Unmarshal(body, &messages)
	} else {
		err = json.Unmarshal(body, &messages[0])
	}
	if err != nil {
		return nil
	}
	return messages
}

// runningCalls holds the named calls on this node, so that a cancel ends them without waiting for the database.
type runningCalls struct {
	mu     sync.Mutex
	cancel map[runningCall]context.CancelCauseFunc
}

type runningCall struct{ assistant, name string }

func (r *runningCalls) add(call runningCall, cancel context.CancelCauseFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cancel[call] = cancel
}

// remove returns nil if the call is not running here.
func (r *runningCalls) remove(call runningCall) context.CancelCauseFunc {
	r.mu.Lock()
	defer r.mu.Unlock()
	cancel := r.cancel[call]
	delete(r.cancel, call)
	return cancel
}

func (b *bridge) cancelCall(ctx context.Context, name string) error {
	actor := actorOf(ctx)
	if cancel := b.running.remove(runningCall{actor.Who().Name, name}); cancel != nil {
		cancel(board.ErrCancelled)
		return nil
	}
	return b.board.CancelCall(ctx, actor, name)
}

// endWithCancel is middleware that ends a call's context when the client cancels the call, on this node or another.
func (b *bridge) endWithCancel(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		name, alone := ctx.Value(callNameKey{}).(string)
		if call, ok := req.(*mcp.CallToolRequest); ok && ctx.Value(batchKey{}) != nil {
			name, _ = call.Params.Meta[batchedName].(string)
		}
		if name == "" {
			return next(ctx, method, req)
		}
		actor := actorOf(ctx)
		ctx, cancel := b.board.BeginCall(ctx, actor, name)
		defer cancel(nil)
		call := runningCall{actor.Who().Name, name}
		b.running.add(call, cancel)
		defer func() { b.running.remove(call) }()

		result, err := next(ctx, method, req)
		if alone && errors.Is(context.Cause(ctx), board.ErrCancelled) {
			stream.Of(ctx).Mute() // the TypeScript client reports a response to a cancelled call as an error
		}
		return result, err
	}
}
