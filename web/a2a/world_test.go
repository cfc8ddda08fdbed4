package a2a_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	server "docket/web/a2a"
	"docket/web/api"
)

func TestAgainOnPostgres(t *testing.T) { boardtest.AgainOnPostgres(t) }

// world is a served board with the project WEB, a worker, and an outside agent that may answer questions.
type world struct {
	*boardtest.Board
	t       *testing.T
	url     string
	binding a2a.TransportProtocol
	ana     boardtest.Person
	worker  boardtest.Assistant
	sender  boardtest.Assistant
	client  *a2aclient.Client
}

func newWorld(t *testing.T, binding a2a.TransportProtocol, o board.Options) *world {
	t.Helper()
	w := &world{Board: boardtest.New(t, o), t: t, binding: binding}
	w.ana = w.Person("Ana", board.Admin)
	w.Project(board.NewProject{Key: "WEB", Name: "Website"})
	w.worker = w.Assistant(w.ana, account.NewToken{Assistant: "worker"})
	w.sender = w.Assistant(w.ana, account.NewToken{Assistant: "sender", SubmitOnly: true, MayAnswer: true})
	mux := http.NewServeMux()
	site := httptest.NewServer(mux)
	w.url = site.URL
	mux.Handle("/a2a/", server.New(server.Options{Board: w.Board.Board, PublicURL: w.url}))
	mux.Handle("/api/", api.New(api.Options{Board: w.Board.Board, PublicURL: w.url}))
	t.Cleanup(site.Close)
	t.Cleanup(func() { // the test's context has ended by now
		if problems, err := w.Check(context.WithoutCancel(t.Context())); len(problems) > 0 || err != nil {
			t.Errorf("check: %v, %v", problems, err)
		}
	})
	w.client = w.clientOf(w.sender)
	return w
}

func onBothBindings(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	t.Parallel()
	for name, binding := range map[string]a2a.TransportProtocol{"JSON-RPC": a2a.TransportProtocolJSONRPC, "REST": a2a.TransportProtocolHTTPJSON} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, binding, board.Options{}))
		})
	}
}

// onOneBinding is for a rule of the board, which the binding cannot change.
func onOneBinding(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, a2a.TransportProtocolJSONRPC, board.Options{})
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func (w *world) clientOf(a boardtest.Assistant) *a2aclient.Client {
	w.t.Helper()
	card := try(agentcard.DefaultResolver.Resolve(w.t.Context(), w.url+cardPath)).must(w.t)
	client := &http.Client{Transport: bearer(a.Token)}
	transport := a2aclient.WithJSONRPCTransport(client)
	if w.binding == a2a.TransportProtocolHTTPJSON {
		transport = a2aclient.WithRESTTransport(client)
	}
	return try(a2aclient.NewFromCard(w.t.Context(), card, a2aclient.WithDefaultsDisabled(), transport)).must(w.t)
}

const (
	cardPath = "/a2a/projects/WEB/.well-known/agent-card.json"
	patience = time.Minute
)

func text(s string) *a2a.Part { return a2a.NewTextPart(s) }

func file(name, content string) *a2a.Part {
	return &a2a.Part{Content: a2a.Raw(content), Filename: name}
}

type object = map[string]any

func first(parts ...*a2a.Part) *a2a.Message { return a2a.NewMessage(a2a.MessageRoleUser, parts...) }

func to(task *a2a.Task, parts ...*a2a.Part) *a2a.Message {
	return a2a.NewMessageForTask(a2a.MessageRoleUser, task, parts...)
}

// post sends a message without blocking.
func (w *world) post(m *a2a.Message) result[*a2a.Task] {
	sent, err := w.client.SendMessage(w.t.Context(), &a2a.SendMessageRequest{Message: m, Config: &a2a.SendMessageConfig{ReturnImmediately: true}})
	task, _ := sent.(*a2a.Task)
	return try(task, err)
}

func (w *world) start(title string) *a2a.Task {
	w.t.Helper()
	return w.post(first(text(title))).must(w.t)
}

func (w *world) get(task *a2a.Task) *a2a.Task {
	w.t.Helper()
	return try(w.client.GetTask(w.t.Context(), &a2a.GetTaskRequest{ID: task.ID})).must(w.t)
}

func (w *world) onBoard(task *a2a.Task) board.Task {
	w.t.Helper()
	return try(w.ViewTask(w.t.Context(), w.ana.Actor, string(task.ID))).must(w.t)
}

// claim takes the next ready task, and waits for one if need be.
func (w *world) claim() string {
	w.t.Helper()
	return try(w.ClaimTask(w.t.Context(), w.worker.Actor, board.NewClaim{Project: "WEB", Timeout: patience})).must(w.t).ClaimID
}

func (w *world) ask(claim string, n board.NewQuestion) string {
	w.t.Helper()
	n.ClaimID = claim
	return try(w.Ask(w.t.Context(), w.worker.Actor, n)).must(w.t).Question.ID
}

func (w *world) question(id string) board.Question {
	w.t.Helper()
	return try(w.Question(w.t.Context(), w.ana.Actor, id)).must(w.t)
}

func (w *world) attach(claim, name, content string) {
	w.t.Helper()
	_, _, err := w.Attach(w.t.Context(), w.worker.Actor, board.NewAttachment{ClaimID: claim, Name: name, Content: strings.NewReader(content)})
	try(0, err).must(w.t)
}

func (w *world) finish(claim string, status board.Status, result string) board.Finished {
	w.t.Helper()
	return try(w.FinishTask(w.t.Context(), w.worker.Actor, board.Finish{ClaimID: claim, Status: status, Summary: "That is all.", Result: result})).must(w.t)
}

// pull reads a stream event by event. After its end, the event is nil.
func (w *world) pull(events iter.Seq2[a2a.Event, error]) func() result[a2a.Event] {
	next, stop := iter.Pull2(events)
	w.t.Cleanup(stop)
	return func() result[a2a.Event] {
		event, err, _ := next()
		return try(event, err)
	}
}

func (w *world) subscribe(task *a2a.Task) func() result[a2a.Event] {
	return w.pull(w.client.SubscribeToTask(w.t.Context(), &a2a.SubscribeToTaskRequest{ID: task.ID}))
}

// raw makes a request with no client. It names version 1.0 unless the path has a query.
func (w *world) raw(token, method, path, body string) (int, http.Header, string) {
	w.t.Helper()
	r := try(http.NewRequestWithContext(w.t.Context(), method, w.url+path, strings.NewReader(body))).must(w.t)
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	if !strings.Contains(path, "?") {
		r.Header.Set("A2A-Version", "1.0")
	}
	response, err := http.DefaultClient.Do(r)
	try(0, err).must(w.t)
	defer response.Body.Close()
	return response.StatusCode, response.Header, string(try(io.ReadAll(response.Body)).must(w.t))
}

func stateOf(e a2a.Event) a2a.TaskState {
	switch e := e.(type) {
	case *a2a.Task:
		return e.Status.State
	case *a2a.TaskStatusUpdateEvent:
		return e.Status.State
	}
	return a2a.TaskStateUnspecified
}

// contents gives each artifact as its name and content.
func contents(artifacts ...*a2a.Artifact) (all []string) {
	for _, a := range artifacts {
		all = append(all, a.Name+": "+a.Parts[0].Text()+string(a.Parts[0].Raw()))
	}
	return all
}

type result[T any] struct {
	value T
	err   error
}

func try[T any](value T, err error) result[T] { return result[T]{value, err} }

func (r result[T]) must(t *testing.T) T {
	t.Helper()
	if r.err != nil {
		t.Fatalf("%v (%v)", r.err, errors.Unwrap(r.err))
	}
	return r.value
}

func (r result[T]) refused(t *testing.T, kind error, words ...string) {
	t.Helper()
	if !errors.Is(r.err, kind) {
		t.Fatalf("got %v, want %v", r.err, kind)
	}
	contains(t, r.err.Error(), words...)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func contains(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, want := range words {
		if !strings.Contains(got, want) {
			t.Fatalf("%q lacks %q", got, want)
		}
	}
}
