package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
)

const protocol = "2026-07-28"

// call is one MCP request, with what its reply must hold, so that a refusal cannot pass for speed.
type call struct {
	method string
	// name is the tool's, or the handle's id.
	name string
	body string
	// want is JSON that the reply has exactly times times, or at least once if that is zero.
	// The reply's text content has its quotes escaped, so only the structured content can match.
	want  string
	times int
}

// What a client declares it can do.
const (
	plain     = `{}`
	withTasks = `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`
)

func rpc(method, capabilities, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"` + protocol +
		`","io.modelcontextprotocol/clientCapabilities":` + capabilities + `},` + params + `}}`
}

func toolCall(capabilities, tool, arguments, want string) call {
	return call{method: "tools/call", name: tool, body: rpc("tools/call", capabilities, `"name":"`+tool+`","arguments":`+arguments), want: want}
}

func (c call) check(status int, reply []byte) error {
	found := bytes.Count(reply, []byte(c.want))
	switch {
	case status != http.StatusOK || bytes.Contains(reply, []byte(`"isError":true`)):
		return fmt.Errorf("%s %s was refused, with HTTP %d: %.600s", c.method, c.name, status, reply)
	case found == 0 || c.times != 0 && found != c.times:
		return fmt.Errorf("the reply to %s %s has %s %d times, not %d: %.600s", c.method, c.name, c.want, found, max(c.times, 1), reply)
	}
	return nil
}

// client is one assistant's connection, for one goroutine. It builds its requests without the SDK,
// to leave the server as much of the CPU as it can.
type client struct {
	url       string
	header    http.Header
	transport *http.Transport
	reply     bytes.Buffer
}

func (s *server) client(token string) *client {
	return &client{url: s.url + "/mcp", transport: newTransport(), header: http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {protocol},
	}}
}

func (s *server) clients(tokens []string) (all []*client) {
	for _, token := range tokens {
		all = append(all, s.client(token))
	}
	return all
}

// do makes a call, reads its reply to the end and checks it.
func (c *client) do(ctx context.Context, what call) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, strings.NewReader(what.body))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	request.Header["Mcp-Method"], request.Header["Mcp-Name"] = []string{what.method}, []string{what.name}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%s %s: %w", what.method, what.name, err)
	}
	defer response.Body.Close()
	c.reply.Reset()
	if _, err := c.reply.ReadFrom(response.Body); err != nil {
		return fmt.Errorf("%s %s: %w", what.method, what.name, err)
	}
	return what.check(response.StatusCode, c.reply.Bytes())
}

// value makes a call and returns the JSON string that follows its want: for the want `"key":"`, the task's key.
func (c *client) value(ctx context.Context, what call) (string, error) {
	if err := c.do(ctx, what); err != nil {
		return "", err
	}
	return c.after(what.want), nil
}

// after returns the last reply's text from the end of prefix to the next quote.
func (c *client) after(prefix string) string {
	_, rest, _ := bytes.Cut(c.reply.Bytes(), []byte(prefix))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value)
}
