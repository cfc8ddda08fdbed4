package a2aclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board"
)

// script is a JSON-RPC agent that gives the replies which the SDK's server would not. Its functions run one at a time.
type script struct {
	// send returns an HTTP status, or a JSON-RPC error code, or 0 to take the message.
	send func(*a2a.Message) int
	get  func(site string) a2a.Task
	list a2a.ListTasksResponse
	// file is at /file.
	file string

	mu    sync.Mutex
	calls map[string]int
}

const (
	remoteID      = "remote"
	invalidParams = -32602
	taskNotFound  = -32001
)

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	site := "http://" + r.Host
	switch r.URL.Path {
	case cardPath:
		_ = json.NewEncoder(w).Encode(a2a.AgentCard{SupportedInterfaces: []*a2a.AgentInterface{a2a.NewAgentInterface(site, a2a.TransportProtocolJSONRPC)}})
		return
	case "/file":
		_, _ = fmt.Fprint(w, s.file)
		return
	case "/broken":
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	var call struct {
		ID, Method string
		Params     struct {
			ID      string
			Message *a2a.Message
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&call)
	s.calls[call.Method]++
	reply, code := map[string]any{"jsonrpc": "2.0", "id": call.ID}, 0
	switch {
	case call.Method == "SendMessage":
		if reply["result"] = map[string]a2a.Task{"task": {ID: remoteID}}; s.send != nil {
			code = s.send(call.Params.Message)
		}
	case call.Method == "ListTasks":
		reply["result"] = s.list
	case call.Params.ID == remoteID:
		reply["result"] = s.get(site)
	default:
		code = taskNotFound
	}
	if code > 0 {
		w.WriteHeader(code)
		return
	} else if code < 0 {
		delete(reply, "result")
		reply["error"] = map[string]any{"code": code, "message": "not that"}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply)
}

// run has the agent do a task, with replies of up to 1 MiB unless it serves a file.
func (s *script) run(t *testing.T, p *people) (Output, error) {
	t.Helper()
	s.calls = map[string]int{}
	server := httptest.NewServer(s)
	defer server.Close()
	agent, err := New(server.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	if s.file == "" {
		agent.http.Transport = transport{origin: originOf(agent.card), maxReply: 1 << 20}
	}
	c, err := agent.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	job := Job{Task: p, Session: agent.NewSession("task", 1, ""), Brief: Text{Markdown: "Do it"}, Files: func() ([]File, error) { return nil, nil }}
	return job.Run(t.Context(), c)
}

// people is a [Task] whose questions get the answers in order, and after those none.
type people struct {
	answers []Answer
	asked   []Question
}

func (*people) Save(Session) error { return nil }
func (*people) Say(string)         {}
func (*people) Withdraw(string)    {}
func (*people) MarkSeen(string)    {}

func (p *people) Ask(q Question) (string, error) {
	p.asked = append(p.asked, q)
	return strconv.Itoa(len(p.asked)), nil
}

func (p *people) AwaitAnswer(ctx context.Context, _ string) (Answer, error) {
	if len(p.asked) <= len(p.answers) {
		return p.answers[len(p.asked)-1], nil
	}
	<-ctx.Done()
	return Answer{}, ctx.Err()
}

func (*people) Unseen(ctx context.Context, wait bool) (Text, error) {
	if wait {
		<-ctx.Done()
	}
	return Text{}, ctx.Err()
}

func completed(parts ...*a2a.Part) a2a.Task {
	return a2a.Task{ID: remoteID, Status: a2a.TaskStatus{State: a2a.TaskStateCompleted}, Artifacts: []*a2a.Artifact{{Parts: parts}}}
}

func asking(id string) a2a.Task {
	question := &a2a.Message{ID: id, Role: a2a.MessageRoleAgent, Parts: a2a.ContentParts{a2a.NewTextPart("Which size?")}}
	return a2a.Task{ID: remoteID, Status: a2a.TaskStatus{State: a2a.TaskStateInputRequired, Message: question}}
}

func wantFailure(t *testing.T, err error, says string) {
	t.Helper()
	if failure, _ := errors.AsType[Failure](err); !strings.Contains(string(failure), says) {
		t.Errorf("the error is %#v, want a failure that says %q", err, says)
	}
}

func TestARefusedAnswerIsAskedForAgain(t *testing.T) {
	t.Parallel()
	task := asking("size")
	s := script{get: func(string) a2a.Task { return task }, send: func(m *a2a.Message) int {
		switch text := m.Parts[0].Text(); text {
		case "Huge":
			return invalidParams
		case "Small":
			task = completed(a2a.NewTextPart(text))
		}
		return 0
	}}
	p := people{answers: []Answer{{Accepted: true, By: "Ana", Value: "Huge"}, {Accepted: true, By: "Ana", Value: "Small"}}}
	if out, err := s.run(t, &p); err != nil || out.Result != "Small" {
		t.Errorf("it gave %+v and %v", out, err)
	}
	if len(p.asked) != 2 || !strings.Contains(p.asked[1].Refusal, "not that") || p.asked[0].RequestID == p.asked[1].RequestID {
		t.Errorf("people were asked %+v", p.asked)
	}
}

func TestAQuestionThatKeepsChangingDoesNotFloodPeople(t *testing.T) {
	t.Parallel()
	looks := 0
	s := script{get: func(string) a2a.Task { looks++; return asking(strconv.Itoa(looks)) }}
	// Each answer comes too late, which spares the test the waits between polls.
	p := people{answers: make([]Answer, 2*maxWithdrawn)}
	_, err := s.run(t, &p)
	if wantFailure(t, err, "took back 25 questions"); len(p.asked) != maxWithdrawn || s.calls["CancelTask"] != 1 {
		t.Errorf("it asked %d questions, with the calls %v", len(p.asked), s.calls)
	}
}

func TestTooLargeAReplyFailsTheTask(t *testing.T) {
	t.Parallel()
	s := script{get: func(string) a2a.Task { return completed(a2a.NewTextPart(strings.Repeat("x", 1<<20))) }}
	_, err := s.run(t, &people{})
	if wantFailure(t, err, "too large"); s.calls["CancelTask"] != 1 {
		t.Errorf("the calls were %v", s.calls)
	}
}

func TestTheNumberOfFilesIsLimited(t *testing.T) {
	t.Parallel()
	var parts []*a2a.Part
	for range maxFiles {
		parts = append(parts, a2a.NewRawPart([]byte("x")))
	}
	s := script{get: func(string) a2a.Task { return completed(parts...) }}
	if out, err := s.run(t, &people{}); err != nil || len(out.Files) != maxFiles {
		t.Errorf("it gave %d files and %v", len(out.Files), err)
	}
	parts = append(parts, a2a.NewRawPart([]byte("x")))
	_, err := s.run(t, &people{})
	wantFailure(t, err, "more than 100 files")
}

func TestAFileThatIsTooLargeOrKeepsFailingBecomesALink(t *testing.T) {
	t.Parallel()
	s := script{file: strings.Repeat("x", board.MaxAttachment+1), get: func(site string) a2a.Task {
		return completed(&a2a.Part{Content: a2a.URL(site + "/file"), Filename: "a"}, &a2a.Part{Content: a2a.URL(site + "/broken"), Filename: "b"})
	}}
	if out, err := s.run(t, &people{}); err != nil || len(out.Files) != 0 || len(out.Links) != 2 {
		t.Errorf("it gave %d files, the links %v and %v", len(out.Files), out.Links, err)
	}
}

func TestATaskThatAGatewayKeepsCuttingIsNotSentForEver(t *testing.T) {
	t.Parallel()
	s := script{send: func(*a2a.Message) int { return http.StatusGatewayTimeout }}
	_, err := s.run(t, &people{})
	if wantFailure(t, err, "HTTP 504"); s.calls["SendMessage"] != 1+maxLoneFailures {
		t.Errorf("the calls were %v", s.calls)
	}
}

func TestATaskThatMayBeOnALaterPageIsNotSentAgainUnasked(t *testing.T) {
	t.Parallel()
	s := script{
		send: func(*a2a.Message) int { return http.StatusBadGateway },
		list: a2a.ListTasksResponse{Tasks: []*a2a.Task{{ID: "other", ContextID: "other"}}, NextPageToken: "more"},
	}
	_, err := s.run(t, &people{answers: []Answer{{By: "Ana"}}})
	if wantFailure(t, err, "Ana declined to send"); s.calls["SendMessage"] != 1 {
		t.Errorf("the calls were %v", s.calls)
	}
}
