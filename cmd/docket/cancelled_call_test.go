package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"docket/board/boardtest"
)

func (o operated) holds(calls int) { o.shows(fmt.Sprint("docket_held_waits ", calls)) }

// asks asks a question with the worker's token, and returns its id.
func (o operated) asks(prompt string) string {
	return connect(o.t, o.server.url+"/mcp", o.token).call("ask_human", object{"kind": "text", "prompt": prompt}).Question.ID
}

// wantUncollected checks that get_board still lists an answered question for the worker's token.
func (o operated) wantUncollected(question string) {
	o.t.Helper()
	wantIn(o.t, newOldClient(o.t, o.server, o.token).post(o.server, toolCall(1, "get_board", `{}`)), question)
}

func (o operated) wantUnclaimed(key string) {
	o.t.Helper()
	if c := o.card(key); c.ClaimedBy != "" {
		o.t.Errorf("%s was claimed by %s", key, c.ClaimedBy)
	}
}

func TestCallsThatAnOfficialClientGivesUpDoNothingMoreAndItsCopysGoOn(t *testing.T) {
	t.Parallel()
	node := needNode(t)
	for _, c := range []struct{ age, transport string }{{"old", "http"}, {"old", "stdio"}, {"new", "http"}, {"new", "stdio"}} {
		t.Run(c.age+" "+c.transport, func(t *testing.T) {
			o := operate(newTeam(t))
			first, second := o.asks("First?"), o.asks("Second?")
			script := exec.CommandContext(t.Context(), node, "testdata/impatient-client.js", c.transport, o.server.url, binary, c.age, first, second)
			said := new(output)
			script.Env, script.Stdout, script.Stderr = append(slices.Clone(o.env), "DOCKET_TOKEN="+o.token), said, said
			in := must(script.StdinPipe())
			must(0, script.Start())
			o.holds(4)
			must(io.WriteString(in, "give up\n"))
			said.await(t, "rejected rejected")
			o.holds(2)

			unwanted := o.planner.call("create_task", object{"title": "Unwanted", "labels": "first"}).Task.Key
			o.planner.call("create_task", object{"title": "Wanted", "labels": "second"})
			ana := signInAna(t, o.server)
			ana.answer("First?", url.Values{"value": {"Alder"}})
			ana.answer("Second?", url.Values{"value": {"Juniper"}})
			if err := script.Wait(); err != nil {
				t.Fatalf("%v\n%s", err, said)
			}
			wantIn(t, said.String(), `"title":"Wanted"`, "Juniper")
			o.wantUnclaimed(unwanted)
			o.wantUncollected(first)
		})
	}
}

// oldClient speaks protocol 2025-03-26, the last with batches. It keeps a cancelled call's connection open.
type oldClient struct {
	t              *testing.T
	token, session string
}

func newOldClient(t *testing.T, server *process, token string) *oldClient {
	c := &oldClient{t: t, token: token}
	response, err := c.send(server, `{"jsonrpc":"2.0","id":0,"method":"initialize",
		"params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"old","version":"1"}}}`)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	c.session = response.Header.Get("Mcp-Session-Id")
	return c
}

func (c *oldClient) send(server *process, body string) (*http.Response, error) {
	r := must(http.NewRequestWithContext(c.t.Context(), http.MethodPost, server.url+"/mcp?prompts=1", strings.NewReader(body)))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {c.session}}
	return bearer(c.token).RoundTrip(r)
}

// post returns the whole response, or the error in its place.
func (c *oldClient) post(server *process, body string) string {
	response, err := c.send(server, body)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (c *oldClient) begin(server *process, body string) <-chan string {
	ended := make(chan string, 1)
	go func() { ended <- c.post(server, body) }()
	return ended
}

func toolCall(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func cancelOf(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

func wantNoResponse(t *testing.T, stream string) {
	t.Helper()
	if strings.Contains(stream, "data:") {
		t.Errorf("a cancelled call got %s", stream)
	}
}

const heldClaim = `{"timeout_seconds":240}`

func TestACancelEndsEachKindOfHeldCallOnItsOwnNodeOrAnother(t *testing.T) {
	t.Parallel()
	for _, nodes := range []string{"one node", "two nodes"} {
		t.Run(nodes, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			if nodes == "two nodes" {
				h.on(boardtest.Postgres(t))
			}
			o := operate(h.withTeam())
			cancelled := o.server
			if nodes == "two nodes" {
				cancelled = h.serve()
			}
			c := newOldClient(t, cancelled, o.token)
			for id, call := range [][2]string{
				{"claim_task", heldClaim},
				{"ask_human", `{"kind":"text","prompt":"Which name?","wait":true,"timeout_seconds":240}`},
				{"wait", `{"tasks":["WEB-1"],"timeout_seconds":240}`},
				{"create_task", `{"title":"Later","column":"Backlog","wait":true,"timeout_seconds":240}`},
				{"permission_prompt", `{"tool_name":"Bash","input":{"command":"make deploy"}}`},
			} {
				ended := c.begin(o.server, toolCall(id+1, call[0], call[1]))
				o.holds(1)
				c.post(cancelled, cancelOf(id+1))
				wantNoResponse(t, receive(t, ended, "the end of "+call[0]))
				o.holds(0)
			}
			if inbox := signInAna(t, o.server).open("/inbox"); strings.Contains(inbox, "make deploy") || !strings.Contains(inbox, "Which name?") {
				t.Errorf("want the question to stay, and the permission prompt to go:\n%s", inbox)
			}
		})
	}
}

func TestACancelThatOvertakesItsCallStopsOnlyThatCall(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t))
	key, question := o.add("Ready"), o.asks("Which name?")
	signInAna(t, o.server).answer("Which name?", url.Values{"value": {"Juniper"}})
	c := newOldClient(t, o.server, o.token)
	for id, call := range [][2]string{{"claim_task", `{}`}, {"wait", `{"question":"` + question + `"}`}} {
		c.post(o.server, cancelOf(id+1))
		wantNoResponse(t, c.post(o.server, toolCall(id+1, call[0], call[1])))
	}
	o.wantUnclaimed(key)
	o.wantUncollected(question)

	// Neither another assistant with the same session id nor a client without one can name the call.
	(&oldClient{t, o.home.token("other"), c.session}).post(o.server, cancelOf(3))
	nameless := &oldClient{t: t, token: o.token}
	nameless.post(o.server, cancelOf(3))
	wantIn(t, nameless.post(o.server, toolCall(3, "get_board", `{}`)), `"result"`)
	wantIn(t, c.post(o.server, toolCall(3, "claim_task", `{}`)), "claim_id")

	// Clients also cancel calls whose response they have used.
	c.post(o.server, cancelOf(3))
	if holder := o.card(key).ClaimedBy; holder != "worker" {
		t.Errorf("after a late cancel the holder is %q", holder)
	}
}

func TestCancellingOneCallOfABatchLeavesTheOthers(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t))
	c, question := newOldClient(t, o.server, o.token), o.asks("Which name?")
	ended := c.begin(o.server, "["+toolCall(1, "claim_task", heldClaim)+","+toolCall(2, "wait", `{"question":"`+question+`","timeout_seconds":240}`)+"]")
	o.holds(2)
	c.post(o.server, "["+cancelOf(1)+"]")
	o.holds(1)
	key := o.add("Unwanted")
	signInAna(t, o.server).answer("Which name?", url.Values{"value": {"Juniper"}})
	wantIn(t, receive(t, ended, "the batch's end"), "Juniper")
	o.wantUnclaimed(key)
}

func TestHeldCallsOfTheAPIEndWithTheirConnection(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t))
	question := o.asks("Which name?")
	ctx, hangUp := context.WithCancel(t.Context())
	for _, call := range []apiCall{{path: "/claims", body: object{"timeout_seconds": 240}}, {path: "/questions/" + question + "?wait=240"}} {
		go func() { _, _ = script{o.server.url, o.token}.try(ctx, call) }() // it is cut off
	}
	o.holds(2)
	hangUp()
	o.holds(0)
	key := o.add("Unwanted")
	signInAna(t, o.server).answer("Which name?", url.Values{"value": {"Juniper"}})
	o.wantUnclaimed(key)
	o.wantUncollected(question)
}
