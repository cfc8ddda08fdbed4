// Package hook implements docket hook, which lets a person decide a coding agent's permission prompts on the board.
//
// [Ask] reads the agent's PermissionRequest, calls the server's tool permission_prompt, and waits for the decision. Only a person's
// approval or standing permission allows the request. An error denies it, except that an agent with a terminal is left to ask there while the server is down.
package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"strings"
	"time"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

const (
	// expiryGrace is how long the hook waits past its timeout, so that the server has expired the prompt before the agent goes on.
	expiryGrace = 2 * time.Second
	// The hook retries for firstRetryWindow if the server has not yet taken the prompt, and for retryWindow if it took it and went away.
	firstRetryWindow, retryWindow = 3 * time.Second, 30 * time.Second
	pollInterval                  = 250 * time.Millisecond
	// maxSilence is how long an attended agent waits for a server that takes the connection and then says nothing.
	maxSilence = 10 * time.Second
)

var (
	errTimeout   = errors.New("nobody answered in time")
	errAgentGone = errors.New("the agent has gone")
	errSilent    = errors.New("the server does not answer")
	errNoVerdict = errors.New("the server's reply is not a decision. Check --url")
)

// Options says whom to ask, and about what.
type Options struct {
	Server *client.Client
	// In holds the agent's request.
	In io.Reader
	// Task is what the prompt pauses. Without one, it gets a task of its own in Project.
	Task, Project string
	Timeout       time.Duration
	// Attended says that the agent may have a terminal to ask in, so that it gets no decision while Docket is down.
	Attended bool
	// Log is told why there is no decision.
	Log io.Writer
}

// prompt is the tool's arguments.
type prompt struct {
	Request
	Task    string `json:"task,omitempty"`
	Project string `json:"project,omitempty"`
	Timeout int    `json:"timeout_seconds"`
	// RequestID is new for each run, so that sending the call again can find this prompt and no other.
	RequestID string `json:"request_id"`
}

// Ask allows only if a person approves this very request, or their standing permissions cover it.
func Ask(ctx context.Context, o Options) Decision {
	deadline := time.Now().Add(o.Timeout)
	ctx, cancel := context.WithDeadlineCause(ctx, deadline.Add(expiryGrace), errTimeout)
	defer cancel()
	ctx = endWithParent(ctx)
	r, err := awaitRequest(ctx, o.In)
	if err != nil {
		return Deny(err)
	}
	return decide(ctx, o, r, deadline)
}

// Decide is [Ask] for a program that has the request already, and does not end with its parent. o.In is not read.
func Decide(ctx context.Context, o Options, r Request) Decision {
	deadline := time.Now().Add(o.Timeout)
	ctx, cancel := context.WithDeadlineCause(ctx, deadline.Add(expiryGrace), errTimeout)
	defer cancel()
	return decide(ctx, o, r, deadline)
}

func decide(ctx context.Context, o Options, r Request, deadline time.Time) Decision {
	p := prompt{Request: r, Task: o.Task, RequestID: "hook-" + rand.Text()}
	if o.Task == "" {
		p.Project = o.Project
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	silence := time.AfterFunc(maxSilence, func() {
		if o.Attended {
			giveUp(errSilent)
		}
	})
	defer silence.Stop()
	d, err := p.askUntil(ctx, withPromptTool(o.Server), deadline, func() { silence.Stop() })
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	// A server that is up expires the prompt itself, so the hook's own deadline means that it is not.
	down := isTransient(d, err) || errors.Is(err, errSilent) || errors.Is(err, errTimeout)
	switch {
	case down && o.Attended:
		_, _ = fmt.Fprintln(o.Log, "docket hook leaves this prompt to the agent:", cmp.Or(err, errors.New(d.Message)))
		return Decision{}
	case err != nil:
		return Deny(err)
	}
	return d.forRequest(r)
}

// endWithParent returns a context that ends when the parent process does. An agent that is killed leaves its hooks running.
func endWithParent(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	parent := os.Getppid()
	go func() {
		defer cancel(errAgentGone)
		for os.Getppid() == parent && client.Sleep(ctx, pollInterval) {
			continue
		}
	}()
	return ctx
}

// withPromptTool adds ?prompts=1 to the client's address, which makes the server offer permission_prompt.
func withPromptTool(c *client.Client) *client.Client {
	u, _ := url.Parse(c.URL()) // the client has read it
	query := u.Query()
	query.Set("prompts", "1")
	return c.At(u.EscapedPath() + "?" + query.Encode())
}

// askUntil sends the prompt, and sends it again if the server restarts. That is safe since the board makes one prompt for a request
// id, and gives out its approval once. onHold is called when the server shows that it has the prompt.
func (p prompt) askUntil(ctx context.Context, server *client.Client, deadline time.Time, onHold func()) (Decision, error) {
	giveUpAt := time.Now().Add(firstRetryWindow)
	for {
		p.Timeout = max(1, int(math.Ceil(time.Until(deadline).Seconds())))
		held := false
		d, err := p.send(ctx, server, func() { held = true; onHold() })
		if held {
			giveUpAt = time.Now().Add(retryWindow)
		}
		if now := time.Now(); !isTransient(d, err) || now.After(giveUpAt) || now.After(deadline) || !client.Sleep(ctx, pollInterval) {
			return d, err
		}
	}
}

// isTransient reports whether the server is away or busy, as opposed to having decided or refused.
func isTransient(d Decision, err error) bool {
	return client.IsTransient(err) || d.refusedAs(board.Unavailable) || d.refusedAs(board.RateLimited)
}

// refusedAs reports whether d is the board's error with that code. A person's note
// cannot pass for one, since a decline starts with "Declined by".
func (d Decision) refusedAs(code board.Code) bool {
	return d.Behavior == deny && strings.HasPrefix(d.Message, string(code)+": ")
}

// meta asks for progress notifications. The first one shows that the server has the call and is waiting.
const meta = `{"progressToken":1,"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func (p prompt) send(ctx context.Context, server *client.Client, onHold func()) (Decision, error) {
	response, err := server.Post(ctx, client.Message{ID: client.JSON(1), Method: client.CallTool, Params: client.Object{
		"name": client.JSON("permission_prompt"), "arguments": client.JSON(p), "_meta": json.RawMessage(meta),
	}}, "", func(client.Message) error { onHold(); return nil })
	if err != nil {
		return Decision{}, err
	} else if response.Error != nil {
		return Decision{}, fmt.Errorf("the server answered: %.500s", response.Error.Text("message"))
	}
	var d Decision
	content := client.Field[[]client.Object](response.Result, "content")
	if len(content) != 1 || json.Unmarshal([]byte(content[0].Text("text")), &d) != nil || d.Behavior != allow && d.Behavior != deny {
		return Decision{}, errNoVerdict
	}
	return d, nil
}
