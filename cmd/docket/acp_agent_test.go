package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"docket/board/wire/record"
	"docket/cmd/docket/internal/client"
)

// asAgent is a worker's command that joins its input and output to a test, which then plays the agent. It crashes if the test hangs up.
func asAgent(address string) {
	conn := must(net.Dial("tcp", address))
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		os.Exit(0)
	}()
	_, _ = io.Copy(os.Stdout, conn)
	fmt.Fprintln(os.Stderr, "out of memory")
	os.Exit(3)
}

// acpShop is a shop with a task, and a worker whose agent the test plays.
type acpShop struct {
	*shop
	inbox    *prompting
	key      string
	worker   runningWorker
	listener *net.TCPListener
}

func newACPShop(t *testing.T, flags ...string) *acpShop {
	s := &acpShop{shop: newShop(t), listener: must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))}
	t.Cleanup(func() { _ = s.listener.Close() })
	s.inbox = &prompting{home: s.home, server: s.server, ana: signInAna(t, s.server)}
	s.key = s.add("Migrate")
	s.startWorker(flags...)
	return s
}

func (s *acpShop) startWorker(flags ...string) {
	s.worker = s.work("exec "+must(os.Executable())+" agent "+s.listener.Addr().String(), append(flags, "--acp")...)
}

func (s *acpShop) api(path string) []byte { return readAPI(s.server, s.token, path) }

func readAPI(server *process, token, path string) []byte {
	response := must((&http.Client{Transport: bearer(token)}).Get(server.url + "/api/v1" + path)) //nolint:bodyclose // it is closed below
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

// runsOn lists a task's runs, newest first.
func runsOn(server *process, token, key string) []record.Run {
	var list struct{ Runs []record.Run }
	must(0, json.Unmarshal(readAPI(server, token, "/tasks/"+key+"/runs"), &list))
	return list.Runs
}

func (s *acpShop) lastRun() record.Run { return runsOn(s.server, s.token, s.key)[0] }
func (s *acpShop) log() string         { return string(s.api("/claims/" + s.lastRun().ClaimID + "/log")) }

// stopsWorker wants the worker to exit with a reason, and to leave the task for another.
func (s *acpShop) stopsWorker(says ...string) {
	s.t.Helper()
	if receive(s.t, s.worker.exited, "the worker to stop") == nil {
		s.t.Error("the worker exited with 0")
	}
	wantIn(s.t, s.worker.log.String(), says...)
	wantIn(s.t, s.log(), says...)
	c := s.card(s.key)
	wantIn(s.t, c.StatusMessage, says...)
	if c.Status != "working" || c.ClaimedBy != "" {
		s.t.Errorf("the task is %+v", c)
	}
}

// scriptedAgent writes the protocol by hand, so that it does not share the SDK's mistakes.
type scriptedAgent struct {
	t *testing.T
	net.Conn
	messages *json.Decoder
	// setup is the request that opened its session, and turn the latest prompt.
	setup, turn client.Message
}

// agent waits for the worker to start its command.
func (s *acpShop) agent() *scriptedAgent {
	must(0, s.listener.SetDeadline(time.Now().Add(patience)))
	conn := must(s.listener.Accept())
	s.t.Cleanup(func() { _ = conn.Close() })
	must(0, conn.SetDeadline(time.Now().Add(patience)))
	return &scriptedAgent{t: s.t, Conn: conn, messages: json.NewDecoder(conn)}
}

// working returns an agent that has a new session, and has been sent the brief.
func (s *acpShop) working() *scriptedAgent {
	a := s.agent().greet(`{"mcpCapabilities":{"http":true}}`).newSession()
	a.prompted("Migrate")
	return a
}

func (a *scriptedAgent) greet(capabilities string) *scriptedAgent {
	a.reply(a.expect("initialize"), `{"protocolVersion":1,"agentCapabilities":`+capabilities+`,"authMethods":[{"id":"key","name":"Use an API key"}]}`)
	return a
}

func (a *scriptedAgent) newSession() *scriptedAgent {
	a.setup = a.expect("session/new")
	a.reply(a.setup, `{"sessionId":"s1"}`)
	return a
}

// expect reads the next message. A response has no method.
func (a *scriptedAgent) expect(method client.Method) (m client.Message) {
	a.t.Helper()
	if err := a.messages.Decode(&m); err != nil || m.Method != method {
		a.t.Fatalf("want %q, got %.500s (%v)", method, m.Line(), err)
	}
	return m
}

func (a *scriptedAgent) prompted(texts ...string) {
	a.t.Helper()
	a.turn = a.expect("session/prompt")
	wantIn(a.t, client.Field[[]client.Object](a.turn.Params, "prompt")[0].Text("text"), texts...)
}

func (a *scriptedAgent) print(line string) {
	must(io.WriteString(a, strings.NewReplacer("\n", "", "\t", "").Replace(line)+"\n"))
}

func (a *scriptedAgent) reply(to client.Message, result string) {
	a.print(`{"jsonrpc":"2.0","id":` + string(to.ID) + `,"result":` + result + `}`)
}

func (a *scriptedAgent) refuse(to client.Message, code int, message string) {
	a.print(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, to.ID, code, message))
}

func (a *scriptedAgent) update(kind, fields string) {
	a.print(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s1","update":{"sessionUpdate":"` + kind + `",` + fields + `}}}`)
}

func (a *scriptedAgent) say(text string) {
	a.update("agent_message_chunk", `"content":{"type":"text","text":`+string(client.JSON(text))+`}`)
}

func (a *scriptedAgent) cost(total string) {
	a.update("usage_update", `"used":1,"size":2,"cost":{"amount":`+total+`,"currency":"USD"}`)
}

func (a *scriptedAgent) stop(reason string) { a.reply(a.turn, `{"stopReason":"`+reason+`"}`) }

func (a *scriptedAgent) finish(result string) {
	a.say(result)
	a.stop("end_turn")
}

func (a *scriptedAgent) request(method, fields string) {
	a.print(`{"jsonrpc":"2.0","id":"asked","method":"` + method + `","params":{"sessionId":"s1",` + fields + `}}`)
}

func (a *scriptedAgent) askPermission(call string) {
	a.request("session/request_permission", `"toolCall":{"toolCallId":"`+fmt.Sprint(len(call))+`",`+call+`},"options":[
		{"optionId":"always","name":"Yes","kind":"allow_always"},{"optionId":"never","name":"No","kind":"reject_always"},
		{"optionId":"once","name":"Yes","kind":"allow_once"},{"optionId":"no","name":"No","kind":"reject_once"}]`)
}

func (a *scriptedAgent) answered(texts ...string) {
	a.t.Helper()
	wantIn(a.t, string(a.expect("").Line()), texts...)
}

// withdrawn wants a cancel, and then the answer to its request.
func (a *scriptedAgent) withdrawn(answer string) {
	a.t.Helper()
	a.expect("session/cancel")
	a.answered(answer)
}
