package main

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"docket/board/wire/record"
)

// remoteSide is a remote agent whose work a test does, one task at a time.
type remoteSide interface {
	address() (card, token string)
	// take waits for the next task, and returns its text followed by its files, each as name=content.
	take() string
	report(status string)
	ask(prompt string)
	answer() string
	complete(result string, files map[string]string)
	fail(reason string)
	awaitCancel()
	setDown(down bool)
	// started counts the tasks that it has ever had.
	started() int
}

// sdkRemote is a server with the SDK's defaults, which keep tasks in memory, list none and drop no repeated message.
type sdkRemote struct {
	t *testing.T
	*httptest.Server
	card      a2a.AgentCard
	turns     chan *sdkTurn
	turn      *sdkTurn
	cancelled chan struct{}
	tasks     atomic.Int32
	down      atomic.Bool
	// loseReply drops the reply to the next message that is sent.
	loseReply atomic.Bool
	others    *http.ServeMux
}

// sdkTurn is one call of the agent's code. It ends when events is closed.
type sdkTurn struct {
	*a2asrv.ExecutorContext
	events chan a2a.Event
}

const sdkToken = "remote-secret-token"

func newSDKRemote(t *testing.T, binding a2a.TransportProtocol, streams bool, options ...a2asrv.RequestHandlerOption) *sdkRemote {
	r := &sdkRemote{t: t, turns: make(chan *sdkTurn, 10), cancelled: make(chan struct{}, 10), others: http.NewServeMux()}
	agent := a2asrv.NewHandler(r, options...)
	if binding == a2a.TransportProtocolJSONRPC {
		r.others.Handle("/", a2asrv.NewJSONRPCHandler(agent))
	} else {
		r.others.Handle("/", a2asrv.NewRESTHandler(agent))
	}
	r.Server = httptest.NewUnstartedServer(r)
	r.card = a2a.AgentCard{
		Name: "Remote", Capabilities: a2a.AgentCapabilities{Streaming: streams},
		SupportedInterfaces: []*a2a.AgentInterface{a2a.NewAgentInterface("http://"+r.Listener.Addr().String(), binding)},
	}
	r.others.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(&r.card))
	r.Start()
	t.Cleanup(func() {
		r.CloseClientConnections()
		r.Close()
	})
	return r
}

func (r *sdkRemote) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(strings.NewReader(string(body)))
	switch {
	case r.down.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case request.Header.Get("Authorization") != "Bearer "+sdkToken:
		w.WriteHeader(http.StatusUnauthorized)
	case strings.Contains(string(body), `"SendMessage"`) && r.loseReply.Swap(false):
		r.others.ServeHTTP(httptest.NewRecorder(), request)
		panic(http.ErrAbortHandler)
	default:
		r.others.ServeHTTP(w, request)
	}
}

func (r *sdkRemote) Execute(ctx context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		if strings.HasPrefix(call.Message.Parts[0].Text(), "Quick") {
			yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("At once")), nil)
			return
		}
		if call.StoredTask == nil {
			r.tasks.Add(1)
			yield(a2a.NewSubmittedTask(call, call.Message), nil)
		}
		yield(a2a.NewStatusUpdateEvent(call, a2a.TaskStateWorking, nil), nil)
		turn := &sdkTurn{call, make(chan a2a.Event, 10)}
		r.turns <- turn
		for {
			select {
			case event, open := <-turn.events:
				if !open || !yield(event, nil) {
					return
				}
			case <-ctx.Done():
				return
			case <-r.t.Context().Done():
				return
			}
		}
	}
}

func (r *sdkRemote) Cancel(_ context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewStatusUpdateEvent(call, a2a.TaskStateCanceled, nil), nil)
		r.cancelled <- struct{}{}
	}
}

func (r *sdkRemote) address() (card, token string) { return r.URL, sdkToken }

func (r *sdkRemote) take() string {
	r.t.Helper()
	r.turn = receive(r.t, r.turns, "a message at the remote agent")
	var text strings.Builder
	for _, p := range r.turn.Message.Parts {
		if text.WriteString(p.Text()); p.Filename != "" {
			text.WriteString("\n" + p.Filename + "=" + string(p.Raw()))
		}
	}
	return text.String()
}

func (r *sdkRemote) setState(state a2a.TaskState, text string) {
	r.turn.events <- a2a.NewStatusUpdateEvent(r.turn, state, a2a.NewMessageForTask(a2a.MessageRoleAgent, r.turn, a2a.NewTextPart(text)))
	if state != a2a.TaskStateWorking && state != a2a.TaskStateAuthRequired {
		close(r.turn.events)
	}
}

func (r *sdkRemote) report(status string) { r.setState(a2a.TaskStateWorking, status) }
func (r *sdkRemote) ask(prompt string)    { r.setState(a2a.TaskStateInputRequired, prompt) }
func (r *sdkRemote) answer() string       { return r.take() }
func (r *sdkRemote) fail(reason string)   { r.setState(a2a.TaskStateFailed, reason) }
func (r *sdkRemote) awaitCancel()         { receive(r.t, r.cancelled, "a cancel at the remote agent") }
func (r *sdkRemote) started() int         { return int(r.tasks.Load()) }

func (r *sdkRemote) complete(result string, files map[string]string) {
	parts := []*a2a.Part{a2a.NewTextPart(result)}
	for name, content := range files {
		parts = append(parts, &a2a.Part{Content: a2a.Raw(content), Filename: name})
	}
	r.completeWith(parts...)
}

func (r *sdkRemote) completeWith(parts ...*a2a.Part) {
	r.turn.events <- a2a.NewArtifactEvent(r.turn, parts...)
	r.setState(a2a.TaskStateCompleted, "Finished")
}

func (r *sdkRemote) setDown(down bool) {
	r.down.Store(down)
	r.CloseClientConnections()
}

// docketRemote is a second Docket, at which the test is an assistant that claims what comes.
type docketRemote struct {
	*shop
	sender, key, claim, question string
}

func newDocketRemote(t *testing.T) *docketRemote {
	s := &shop{home: newTeam(t)}
	s.server, s.token = s.serve(), s.home.token("worker")
	s.planner = connect(t, s.server.url+"/mcp", s.token)
	return &docketRemote{shop: s, sender: s.home.token("sender", "--submit-only", "--may-answer", "--project", "WEB")}
}

func (r *docketRemote) address() (card, token string) {
	return r.server.url + "/a2a/projects/WEB/.well-known/agent-card.json", r.sender
}

func (r *docketRemote) take() string {
	claimed := r.planner.call("claim_task", object{"timeout_seconds": 120})
	r.key, r.claim = claimed.Task.Key, claimed.ClaimID
	task := r.read(r.key)
	text := task.Title + "\n" + task.Description
	for name, content := range r.filesOf(r.key) {
		text += "\n" + name + "=" + content
	}
	return text
}

func (r *docketRemote) report(status string) {
	r.planner.call("update_task", object{"claim_id": r.claim, "status_message": status})
}

func (r *docketRemote) ask(prompt string) {
	r.question = r.planner.call("ask_human", object{"claim_id": r.claim, "kind": "text", "prompt": prompt}).Question.ID
}

func (r *docketRemote) answer() string {
	return string(readAPI(r.server, r.token, "/questions/"+r.question+"?wait=120"))
}

func (r *docketRemote) complete(result string, files map[string]string) {
	for name, content := range files {
		r.attach(r.key, name, content)
	}
	r.planner.call("finish_task", object{"claim_id": r.claim, "outcome": "completed", "result": result})
}

func (r *docketRemote) fail(reason string) {
	r.planner.call("finish_task", object{"claim_id": r.claim, "outcome": "failed", "summary": reason})
}

func (r *docketRemote) awaitCancel() {
	r.until("the remote task is asked to stop", func() bool { return r.read(r.key).CancelRequested })
	r.planner.call("finish_task", object{"claim_id": r.claim, "outcome": "cancelled"})
}

func (r *docketRemote) setDown(down bool) {
	if down {
		r.server.kill()
	} else {
		r.server = r.restart(r.server)
	}
}

func (r *docketRemote) started() int {
	var list struct{ Tasks []record.Row }
	must(0, json.Unmarshal(readAPI(r.server, r.token, "/tasks"), &list))
	return len(list.Tasks)
}

func (s *shop) read(key string) record.Task {
	var reply struct{ Task record.Task }
	must(0, json.Unmarshal(readAPI(s.server, s.token, "/tasks/"+key), &reply))
	return reply.Task
}

func (s *shop) attach(key, name, content string) {
	to := s.server.url + "/mcp/tasks/" + key + "/attachments?name=" + url.QueryEscape(name)
	person{t: s.t}.read((&http.Client{Transport: bearer(s.token)}).Post(to, "", strings.NewReader(content))) //nolint:bodyclose // read closes it
}

// filesOf gives the contents of a task's files, by name.
func (s *shop) filesOf(key string) map[string]string {
	files := map[string]string{}
	for _, f := range s.read(key).Attachments {
		response, err := (&http.Client{Transport: bearer(s.token)}).Get(s.server.url + "/mcp/attachments/" + f.ID)
		must(0, err)
		files[f.Name] = string(must(io.ReadAll(response.Body)))
		must(0, response.Body.Close())
	}
	return files
}
