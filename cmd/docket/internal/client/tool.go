package client

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// meta makes a request one of protocol 2026-07-28, from a client that takes handles.
const meta = `{"` + versionKey + `":"2026-07-28",
	"io.modelcontextprotocol/clientCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}}`

// heldMeta is meta for a client that takes no handles, so that the server holds the request open instead.
const heldMeta = `{"` + versionKey + `":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

// HandleStatus is where a handle stands.
type HandleStatus string

// The statuses in which a handle has not ended, and the one in which it has a result.
const (
	Working       HandleStatus = "working"
	InputRequired HandleStatus = "input_required"
	Completed     HandleStatus = "completed"
)

// Ended reports whether the status is final.
func (s HandleStatus) Ended() bool { return s != Working && s != InputRequired }

// Call is a tool call that the server has answered, with either the reply or a handle.
type Call struct {
	client *Client
	result Object
}

// Tool calls a tool and waits for its reply. It is [Begin] and then [Reply].
func Tool[R, A any](ctx context.Context, c *Client, name string, arguments A) (reply R, err error) {
	call, err := Begin(ctx, c, name, arguments)
	if err != nil {
		return reply, err
	}
	return Reply[R](ctx, call)
}

// Held is like [Tool], but keeps the request open instead of taking a handle, so that the server notices if the caller dies.
func Held[R, A any](ctx context.Context, c *Client, name string, arguments A) (reply R, err error) {
	result, err := c.call(ctx, CallTool, Object{"name": JSON(name), "arguments": JSON(arguments), "_meta": json.RawMessage(heldMeta)}, ignore)
	if err != nil {
		return reply, err
	}
	return Reply[R](ctx, Call{c, result})
}

// Begin calls a tool.
func Begin[A any](ctx context.Context, c *Client, name string, arguments A) (Call, error) {
	result, err := c.call(ctx, CallTool, Object{"name": JSON(name), "arguments": JSON(arguments)}, ignore)
	return Call{c, result}, err
}

// Waiting reports whether the server gave a handle.
func (c Call) Waiting() bool { return c.result.Text("resultType") == "task" }

// Reply follows the call's handle to its end, if it has one, and reads the reply into an R.
// A reply that reports a failed or cancelled task is still a reply; only a refusal is an error.
func Reply[R any](ctx context.Context, c Call) (reply R, err error) {
	result := c.result
	if c.Waiting() {
		if result, err = c.client.await(ctx, result.Text("taskId")); err != nil {
			return reply, err
		}
	}
	if content := Field[[]Object](result, "content"); result["structuredContent"] == nil && len(content) > 0 {
		return reply, refusalOf(content[0].Text("text"))
	}
	return reply, json.Unmarshal(result["structuredContent"], &reply)
}

func (c *Client) await(ctx context.Context, id string) (Object, error) {
	for {
		handle, err := c.call(ctx, GetHandle, Object{"taskId": JSON(id)}, ignore)
		if err != nil {
			return nil, err
		}
		switch status := Field[HandleStatus](handle, "status"); {
		case status == Completed:
			return handle.At("result"), nil
		case status.Ended():
			return nil, errors.New("the handle was cancelled") // Docket's handles never fail
		}
		c.waitForNextPoll(ctx, id, max(time.Second, Field[time.Duration](handle, "pollIntervalMs")*time.Millisecond))
	}
}

// waitForNextPoll waits for the interval, which can be 30 seconds, or until the server says that the handle has ended.
func (c *Client) waitForNextPoll(ctx context.Context, id string, interval time.Duration) {
	ctx, wake := context.WithTimeout(ctx, interval)
	defer wake()
	// If listening fails, polling still works.
	_, _ = c.call(ctx, Listen, Object{"notifications": JSON(Object{"taskIds": JSON([]string{id})})}, func(m Message) error {
		if m.Method == HandleChanged && Field[HandleStatus](m.Params, "status").Ended() {
			wake()
		}
		return nil
	})
	<-ctx.Done()
}

func (c *Client) call(ctx context.Context, method Method, params Object, onMessage func(Message) error) (Object, error) {
	if params["_meta"] == nil {
		params["_meta"] = json.RawMessage(meta)
	}
	// Each request has a POST of its own, so one id serves for all.
	response, err := c.Post(ctx, Message{ID: JSON(1), Method: method, Params: params}, "", onMessage)
	if err == nil && response.Error != nil {
		err = errors.New(response.Error.Text("message"))
	}
	return response.Result, err
}

func ignore(Message) error { return nil }
