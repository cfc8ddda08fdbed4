package relay

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"docket/cmd/docket/internal/client"
)

func TestACallThatWasCutIsReplayedOnlyIfThatIsSafe(t *testing.T) {
	cuts := map[string]func(*post){
		"before the answer": (*post).die,
		"in an event":       func(p *post) { p.stream("data: " + p.response(`{"half":1}`) + "\n"); p.die() },
		"behind a proxy":    func(p *post) { p.answer(http.StatusBadGateway, "text/html", "") },
	}
	for _, c := range []struct {
		method client.Method
		params string
		safe   bool
	}{
		{"resources/read", `{"uri":"docket://tasks/WEB-1"}`, true},
		{"tasks/get", `{"taskId":"H"}`, true},
		{"tasks/cancel", `{"taskId":"H"}`, true},
		{"tools/call", `{"name":"wait"}`, true},
		{"tools/call", `{"name":"get_task"}`, true},
		{"tools/call", `{"name":"create_task","arguments":{"request_id":"r1"}}`, true},
		{"tools/call", `{"name":"add_comment","arguments":{"request_id":7}}`, true},
		{"tools/call", `{"name":"create_task","arguments":{"request_id":""}}`, true},
		{"tools/call", `{"name":"create_task","arguments":{"request_id":null}}`, true},
		{"tools/call", `{"name":"ask_human","arguments":{"wait":true}}`, true},
		{"tools/call", `{"name":"update_task","arguments":{"title":"A"}}`, false},
		{"tasks/update", `{"taskId":"H"}`, false},
		{"future/method", `{"name":"wait"}`, false},
	} {
		for when, cut := range cuts {
			t.Run(string(c.method)+c.params+when, func(t *testing.T) {
				t.Parallel()
				r := newRig(t)
				first := r.request(1, c.method, c.params)
				cut(first)
				if c.safe {
					second := r.post()
					if string(second.message.Line()) != string(first.message.Line()) {
						t.Errorf("the replay is %s", second.message.Line())
					}
					second.result(`{"whole":1}`)
					r.want(`"id":1,"result":{"whole":1}`)
				} else {
					r.want(`"id":1,"error":{"code":-31003`, "may or may not have happened")
				}
				r.wantNothingMore()
			})
		}
	}
}

func TestAServerThatStaysAwayIsNamed(t *testing.T) {
	r := newRig(t, func(o *Options) { o.RetryWindow = 2 * firstRetryDelay })
	cut := r.request(1, "tools/call", `{"name":"create_task","arguments":{"request_id":"r1"}}`)
	r.server.Listener.Close()
	cut.die()
	r.want(`"id":1,"error":{"code":-31003`, "may or may not have happened", "the same request_id")

	r.send(request(2, "tools/call", `{"name":"create_task"}`))
	if line := r.want(`"id":2,"error":{"code":-31002`, "cannot be reached at "+r.server.URL, "refused"); strings.Contains(line, "may not") {
		t.Errorf("a call that was never sent got %s", line)
	}
}

func TestABadCertificateIsNotWaitedOut(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	r := newRig(t, func(o *Options) { o.Server = must(client.New(untrusted.URL, "secret")) })
	r.send(request(1, "tools/list", "{}"))
	if r.want(`"code":-31002`, "certificate"); len(r.log) > 0 {
		t.Errorf("it logged %s", <-r.log)
	}
}

func TestACallThatKeepsBeingCutIsGivenUpAndItsProgressOnlyRises(t *testing.T) {
	r := newRig(t)
	r.send(request(1, "tools/call", `{"name":"wait"}`))
	for n := range maxCuts + 1 {
		p := r.post()
		p.notify(client.Progress, `{"progressToken":"t","progress":1}`)
		r.want(`"progress":` + string(client.JSON(n+1)) + `,"progressToken":"t"`)
		p.die()
	}
	r.want(`"id":1,"error":{"code":-31002`, "broke off")
	r.wantNothingMore()
}

const subscription = `"_meta":{"io.modelcontextprotocol/subscriptionId":1}`

func (p *post) acknowledge(filter string) {
	p.notify(client.Acknowledged, `{`+subscription+`,"notifications":{`+filter+`}}`)
}

func (p *post) tell(id, status string) {
	p.notify(client.HandleChanged, `{`+subscription+`,"status":"`+status+`","taskId":"`+id+`"}`)
}

func TestAListenGoesOnAfterADropAndAfterAShutdown(t *testing.T) {
	const filter = `"resourceSubscriptions":["docket://tasks/WEB-1"],"taskIds":["H"]`
	r := newRig(t, func(o *Options) { o.Grace = 0 })
	p := r.request(1, client.Listen, `{"notifications":{"resourceSubscriptions":["docket://tasks/WEB-1","docket://tasks/HIDDEN-1"],"taskIds":["H"]}}`)
	p.acknowledge(filter)
	r.want(string(client.Acknowledged))
	for _, end := range []func(*post){(*post).die, func(p *post) { p.event(p.response("{}")) }} {
		end(p)
		p = r.post()
		p.acknowledge(filter)
		p.tell("H", "working")
		r.want(string(client.ResourceUpdated), subscription, `"uri":"docket://tasks/WEB-1"`)
		r.want(`"status":"working"`)
	}
	r.in.Close()
	r.want(`"id":1,"result"`, subscription)
	r.wantNothingMore()
}

func TestAListenThatTheServerWillNotServeEnds(t *testing.T) {
	r := newRig(t)
	p := r.request(1, client.Listen, `{"notifications":{"toolsListChanged":true}}`)
	p.acknowledge("")
	p.event(p.response("{}"))
	r.want(string(client.Acknowledged))
	r.want(`"id":1,"result"`)

	p = r.request(1, client.Listen, `{"notifications":{"taskIds":["H"]}}`)
	p.acknowledge(`"taskIds":["H"]`)
	p.event(`{"jsonrpc":"2.0","id":1,"error":{"code":-31000,"message":"revoked"}}`)
	r.want(string(client.Acknowledged))
	r.want(`"id":1,"error"`, "revoked")
	r.wantNothingMore()
}

func TestAListenSaysWhenAnOpenHandleDidNotOutliveTheRestart(t *testing.T) {
	r := newRig(t)
	p := r.request(1, client.Listen, `{"notifications":{"taskIds":["ENDED","KEPT","LOST"]}}`)
	p.acknowledge(`"taskIds":["ENDED","KEPT","LOST"]`)
	p.tell("ENDED", "completed")
	r.want(string(client.Acknowledged))
	r.want("completed")
	p.die()
	r.post().acknowledge(`"taskIds":["KEPT"]`)
	r.want(`"id":1,"error":{"code":-32602`, "the handle LOST")
	r.wantNothingMore()
}

func TestAListenWaitsForRoomOnAFullServerButNotForEver(t *testing.T) {
	const full = `{"jsonrpc":"2.0","id":1,"error":{"code":-31000,"message":"rate_limited: no room"}}`
	r := newRig(t)
	r.request(1, client.Listen, `{"notifications":{"taskIds":["H"]}}`).event(full)
	r.post().acknowledge(`"taskIds":["H"]`)
	r.want(string(client.Acknowledged))

	r = newRig(t, func(o *Options) { o.RetryWindow = 0 })
	r.request(1, client.Listen, `{"notifications":{"taskIds":["H"]}}`).event(full)
	r.want(`"id":1,"error"`, "rate_limited")
}

func TestAResponseThatACancelCrossedIsReportedAsLost(t *testing.T) {
	r := newRig(t)
	var ids []string
	for id := range 2 {
		p := r.request(id, client.CallTool, `{"name":"wait"}`)
		p.result(`{}`)
		r.want(`"result"`)
		ids = append(ids, p.Header.Get("Docket-Call"))
	}
	r.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	next := r.request(2, client.CallTool, `{"name":"finish_task"}`)
	if got := next.Header.Get("Docket-Lost"); got == "" || got != ids[1] {
		t.Errorf("of the calls %q, %q is reported", ids, got)
	}
}
