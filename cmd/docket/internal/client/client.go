// Package client speaks MCP to a Docket server over HTTP, for docket stdio, work, hook, gate and demo.
//
// [Client.Post] sends one JSON-RPC message. [Tool] calls a tool, and if the server replies with a handle (an
// MCP task that stands for a call which is still waiting), polls that until it ends. The SDK's client is not
// used, since it can neither pass a message on unchanged nor read a handle.
package client

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"docket/board/wire"
)

const connectTimeout = 10 * time.Second

// Client calls one address with one token. It is safe for concurrent use.
type Client struct {
	endpoint, token string
	// worker is set by [Client.AsWorker].
	worker bool
	// knownSpent is set by [Client.KnowingSpent].
	knownSpent string
	// idempotencyKey is set by [Client.WithIdempotencyKey].
	idempotencyKey string
	// transport is used without an [http.Client], which would follow redirects and take the token along.
	transport *http.Transport
	lost      *lostReplies
}

// New returns a client for a server's address, and adds /mcp if that has no path. Its errors are worded for whoever runs the program.
func New(address, token string) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return nil, errors.New("--url must be the address of a Docket server, like http://127.0.0.1:7070")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = "/mcp"
	}
	if token = strings.TrimSpace(token); token == "" || !isPrintable(token) || strings.Contains(token, " ") {
		return nil, errors.New("set DOCKET_TOKEN to an assistant's token, from the Connect page or docket token add")
	}
	return &Client{lost: new(lostReplies), endpoint: u.String(), token: token, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		// On a reused connection, a server that had already stopped would look like one that stopped in mid-call.
		DisableKeepAlives: true,
	}}, nil
}

// AsWorker returns a client whose calls collect no messages, for a program that passes no replies on to a model.
func (c *Client) AsWorker() *Client {
	other := *c
	other.worker = true
	return &other
}

// KnowingSpent returns a client whose claims stop waiting unless these are the projects whose budgets are spent.
func (c *Client) KnowingSpent(projects []string) *Client {
	other := *c
	other.knownSpent = wire.KnownSpent(projects)
	return &other
}

// Post sends m once, and returns its response, or nothing if m is a notification. onMessage gets the messages that come before the
// response, and can end the call by returning an error. negotiated is the protocol version for a message that names none. Any error
// but onMessage's is a [*Failure].
func (c *Client) Post(ctx context.Context, m Message, negotiated string, onMessage func(Message) error) (_ Message, err error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(m.Line()))
	if err != nil {
		return Message{}, c.failure(Unreachable, err)
	}
	request.Header = c.header(m, negotiated)
	if !c.worker { // whose replies collect no messages
		done := c.lost.track(request.Header)
		defer func() { done(connected.Load(), err == nil) }()
	}
	response, err := c.transport.RoundTrip(request)
	switch {
	case err != nil && connected.Load():
		return Message{}, c.failure(Unanswered, err)
	case err != nil:
		return Message{}, c.failure(stageOfConnecting(err), err)
	}
	defer response.Body.Close()
	if m.ID == nil && response.StatusCode/100 == 2 {
		return Message{}, nil
	}
	answer, err := c.read(response, onMessage)
	answer.CallID = request.Header.Get(wire.CallHeader)
	answer.ID = m.ID // an error from before the body was read has none
	return answer, err
}
