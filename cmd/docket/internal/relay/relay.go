// Package relay implements docket stdio, which connects an MCP client's standard streams to a Docket server.
//
// Each line from the client becomes a POST, and what the server sends back becomes lines of output. If the server goes away, the relay
// retries for [Options.RetryWindow]. It repeats a request that may already have arrived only if that is safe: if it is a read, or a
// write that the server recognises as a repeat.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"docket/cmd/docket/internal/client"
)

// shutdownTimeout is how long stopped calls get to write their error responses. It is short, since the client may no longer be reading.
const shutdownTimeout = 250 * time.Millisecond

// Options says what to connect.
type Options struct {
	Server *client.Client
	In     io.Reader
	// Out gets nothing but protocol.
	Out io.Writer
	Log *slog.Logger
	// RetryWindow is how long a call waits for a server that has gone away.
	RetryWindow time.Duration
	// Grace is how long calls get to finish once In has ended.
	Grace time.Duration
}

type relay struct {
	Options
	running sync.WaitGroup
	// handshake is the latest initialize. Only the goroutine that reads In uses it.
	handshake *handshake

	// The two locks are apart so that a client which is slow to read can still send and cancel.
	writing sync.Mutex
	mu      sync.Mutex
	calls   map[callKey]*call
	answers []answer

	// broken holds the first error in writing Out.
	broken chan error
}

// Run relays until In or ctx ends, or Out breaks. It may leave a read of In behind, since that cannot be interrupted.
func Run(ctx context.Context, o Options) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := &relay{Options: o, calls: map[callKey]*call{}, broken: make(chan error, 1)}
	inputEnded, idle := make(chan error, 1), make(chan struct{})
	go func() {
		inputEnded <- readLines(o.In, func(l line) { r.handleLine(ctx, l) })
		r.running.Wait()
		close(idle)
	}()
	select {
	case err := <-r.broken:
		return fmt.Errorf("cannot write to the client: %w", err)
	case <-ctx.Done():
	case err = <-inputEnded:
		select {
		case <-idle:
		case <-ctx.Done():
		case <-time.After(o.Grace):
		}
	}
	stop()
	select {
	case <-idle:
	case <-time.After(shutdownTimeout):
	}
	return err
}

func (r *relay) handleLine(ctx context.Context, l line) {
	m, err := client.Parse(l.text)
	switch {
	case l.tooLong:
		r.write(errorResponse(m.ID, codeRefused, "too_large: The limit for a request is 4 MiB. Send less in one call."))
	case errors.Is(err, client.ErrNotJSON):
		r.write(errorResponse(nil, codeParseError, "Parse error: the line is not JSON."))
	case err != nil:
		r.write(errorResponse(m.ID, codeInvalidRequest, "Invalid request: send one JSON-RPC 2.0 message on each line."))
	case m.IsResponse(): // Docket asks a client nothing, so nobody is waiting for this
	case m.Method == client.Cancelled && m.ID == nil:
		r.cancel(m.Params["requestId"])
	default:
		r.start(ctx, withRequestID(m))
	}
}

func (r *relay) start(ctx context.Context, m client.Message) {
	ctx, abort := context.WithCancelCause(ctx)
	c := &call{relay: r, request: m, abort: abort, handshake: r.handshake}
	if m.ID != nil && !r.add(c) {
		abort(nil)
		r.write(errorResponse(m.ID, codeInvalidRequest, "Invalid request: a request with this id is still running."))
		return
	}
	if m.Method == client.Initialize {
		r.handshake = newHandshake()
		c.handshake = r.handshake
	}
	r.running.Go(func() {
		defer abort(nil)
		c.run(ctx)
	})
}

// callKey is a request id as a map key. The ids 1 and "1" differ, but "a" and "\u0061" are the same.
type callKey struct{ number, text string }

func keyOf(id json.RawMessage) (key callKey) {
	if json.Unmarshal(id, &key.text) != nil || string(id) == "null" {
		key.number = "#" + string(id)
	}
	return key
}

func (r *relay) add(c *call) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := keyOf(c.request.ID)
	if r.calls[key] != nil {
		return false
	}
	r.calls[key] = c
	return true
}

// crossingTime is how long after a response a cancel is taken to have crossed it.
const crossingTime = 10 * time.Second

// answer is a response that has just been given to the client.
type answer struct {
	key    callKey
	callID string
	at     time.Time
}

// end frees a call's id, and remembers its response for a cancel that crosses it.
func (r *relay) end(c *call, response client.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := keyOf(c.request.ID)
	running := r.calls[key] == c
	if running {
		delete(r.calls, key)
	}
	switch {
	case response.CallID == "": // the relay made it
	case running:
		r.answers = slices.DeleteFunc(r.answers, func(a answer) bool { return a.key == key || time.Since(a.at) > crossingTime })
		r.answers = append(r.answers, answer{key, response.CallID, time.Now()})
	default:
		r.Server.Disown(response.CallID)
	}
}

// cancel ends a call by closing its connection, which is how to cancel over HTTP. The notification is not passed on.
// If the call has just been answered, the client will ignore that response, so the server is told that it was lost.
func (r *relay) cancel(id json.RawMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.calls[keyOf(id)]; c != nil {
		delete(r.calls, keyOf(id))
		c.abort(errCancelled)
		return
	}
	for _, a := range r.answers {
		if a.key == keyOf(id) && time.Since(a.at) <= crossingTime {
			r.Server.Disown(a.callID)
		}
	}
}

var errCancelled = errors.New("the client cancelled the request")

func (r *relay) write(m client.Message) { r.writeFor(context.Background(), m) }

// writeFor writes a message to the client, unless the client has cancelled the call that it belongs to.
func (r *relay) writeFor(call context.Context, m client.Message) {
	text := append(m.Line(), '\n')
	r.writing.Lock()
	defer r.writing.Unlock()
	if errors.Is(context.Cause(call), errCancelled) {
		return
	}
	if _, err := r.Out.Write(text); err != nil {
		select {
		case r.broken <- err:
		default:
		}
	}
}

type code int

const (
	codeParseError     code = -32700
	codeInvalidRequest code = -32600
	codeInvalidParams  code = -32602

	// The relay's own are outside the range that JSON-RPC reserves, as MCP asks.
	codeRefused     code = -31001
	codeUnreachable code = -31002
	codeUncertain   code = -31003
)

// errorResponse makes a JSON-RPC error. A nil id is left out, since MCP allows no null there.
func errorResponse(id json.RawMessage, c code, message string) client.Message {
	return client.Message{ID: id, Error: client.Object{"code": client.JSON(c), "message": client.JSON(message)}}
}
