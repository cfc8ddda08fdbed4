package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/web/api"
)

const (
	site = "https://docket.test"
	root = "/api/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAgainOnPostgres(t *testing.T) { boardtest.AgainOnPostgres(t) }

// world is a served board with the project WEB, its admin Ana, and her assistant bot.
type world struct {
	*boardtest.Board
	t       *testing.T
	ana     boardtest.Person
	bot     client
	server  *httptest.Server
	handler atomic.Pointer[http.HandlerFunc]
}

func newWorld(t *testing.T) *world { return newWorldWith(t, board.Options{}) }

func newWorldWith(t *testing.T, o board.Options) *world {
	t.Parallel()
	w := &world{Board: boardtest.New(t, o), t: t}
	w.ana = w.Person("Ana", board.Admin)
	w.Project(board.NewProject{Key: "WEB"})
	w.serve(w.newAPI())
	w.server = httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { (*w.handler.Load())(rw, r) }))
	t.Cleanup(func() {
		w.Drain()
		w.server.Close()
	})
	w.bot = w.client(w.ana, account.NewToken{Assistant: "bot"})
	return w
}

func (w *world) newAPI() http.HandlerFunc {
	return api.New(api.Options{Board: w.Board.Board, PublicURL: site, Logger: slog.New(slog.NewTextHandler(w.t.Output(), nil))}).ServeHTTP
}

func (w *world) serve(h http.HandlerFunc) { w.handler.Store(&h) }

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) answer(n board.NewAnswer) {
	w.t.Helper()
	_, err := w.AnswerQuestion(w.t.Context(), w.ana.Actor, n)
	w.ok(err)
}

// until waits for what another goroutine or process does. Its limit only turns a hang into a failure.
func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	tick, limit := time.Tick(5*time.Millisecond), time.After(time.Minute)
	for !done() {
		select {
		case <-tick:
		case <-limit:
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// untilAdmitted waits for a request to get past the check of its token, which notes each minute's first call.
func (w *world) untilAdmitted() {
	w.t.Helper()
	w.until("a request is admitted", func() bool {
		tokens, err := w.Accounts.Tokens(w.t.Context(), w.ana.Actor)
		w.ok(err)
		return slices.ContainsFunc(tokens, func(k account.Token) bool { return k.Assistant.LastCall.Equal(w.Now()) })
	})
}

// held starts a request that waits. The function that it returns gives the reply.
func (w *world) held(send func() reply) func() reply {
	w.t.Helper()
	w.Clock.Advance(time.Minute)
	done := make(chan reply, 1)
	go func() { done <- send() }()
	w.untilAdmitted()
	return func() reply {
		w.t.Helper()
		w.until("the request returns", func() bool { return len(done) > 0 })
		return <-done
	}
}

// client sends requests with some headers. Every reply that it gets is held against the OpenAPI document.
type client struct {
	w      *world
	header http.Header
}

func (w *world) stranger() client { return client{w, http.Header{}} }

func (w *world) bearer(token string) client {
	return w.stranger().with("Authorization", "Bearer "+token)
}

func (w *world) client(owner boardtest.Person, n account.NewToken) client {
	return w.bearer(w.Assistant(owner, n).Token)
}

func (c client) with(name, value string) client {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

func (c client) get(path string) reply         { return c.do(http.MethodGet, path, "") }
func (c client) post(path, body string) reply  { return c.do(http.MethodPost, path, body) }
func (c client) patch(path, body string) reply { return c.do(http.MethodPatch, path, body) }

func (c client) do(method, path, body string) reply {
	return c.send(method, path, strings.NewReader(body))
}

// send never stops the test, so that any goroutine can call it.
func (c client) send(method, path string, body io.Reader) reply {
	t := c.w.t
	r := reply{t: t, request: method + " " + path}
	request, err := http.NewRequestWithContext(t.Context(), method, c.w.server.URL+root+path, body)
	if err != nil {
		t.Error(err)
		return r
	}
	request.Header = c.header.Clone()
	response, err := c.w.server.Client().Do(request)
	if err != nil {
		t.Error(err)
		return r
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Errorf("%s: %v", r.request, err)
	}
	r.status, r.header, r.body = response.StatusCode, response.Header, string(text)
	if err := checkAgainstDocument(request, r); err != nil {
		t.Errorf("%s is not as openapi.json says: %.2000v", r.request, err)
	}
	return r
}

// create makes a task, and returns its key.
func (c client) create(body string) string {
	c.w.t.Helper()
	return c.post("/tasks", body).is(http.StatusAccepted).at("task.key")
}

func (c client) claim(task string) string {
	c.w.t.Helper()
	return c.post("/claims", fill(`{"task": %q}`, task)).is(http.StatusOK).at("claim_id")
}

func (c client) ask(body string) string {
	c.w.t.Helper()
	return c.post("/questions", body).is(http.StatusAccepted).at("question.id")
}

var fill = fmt.Sprintf

type reply struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: got %d %.500s; want %d", r.request, r.status, r.body, status)
	}
	return r
}

// refused checks a problem, and that its detail holds each of words.
func (r reply) refused(status int, code board.Code, words ...string) reply {
	r.t.Helper()
	r.is(status).hasHeader("Content-Type", "application/problem+json").has("code", string(code)).has("status", strconv.Itoa(status))
	for _, word := range words {
		if !strings.Contains(r.at("detail"), word) {
			r.t.Errorf("%s: %q lacks %q", r.request, r.at("detail"), word)
		}
	}
	return r
}

// at gives the value at a path like tasks.0.key as text, or "" if there is none. # counts a list.
func (r reply) at(path string) string {
	value := json.RawMessage(r.body)
	for step := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		i, notIndex := strconv.Atoi(step)
		switch {
		case json.Unmarshal(value, &object) == nil:
			value = object[step]
		case json.Unmarshal(value, &list) == nil && step == "#":
			return strconv.Itoa(len(list))
		case notIndex == nil && i < len(list):
			value = list[i]
		default:
			return ""
		}
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // what is not a string stays as written
	return text
}

func (r reply) has(path, want string) reply {
	r.t.Helper()
	if got := r.at(path); got != want {
		r.t.Errorf("%s: %s is %.200q; want %.200q, in %.1000s", r.request, path, got, want, r.body)
	}
	return r
}

func (r reply) hasHeader(name, want string) reply {
	r.t.Helper()
	if got := r.header.Get(name); got != want {
		r.t.Errorf("%s: %s is %q; want %q", r.request, name, got, want)
	}
	return r
}

// location is the path that the reply points to.
func (r reply) location() string {
	r.t.Helper()
	path, ok := strings.CutPrefix(r.header.Get("Location"), site+root)
	if !ok {
		r.t.Fatalf("%s: Location is %q; want one beneath the public address", r.request, path)
	}
	return path
}
