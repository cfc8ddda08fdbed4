package mcpbridge_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/mcpbridge"
)

const (
	site        = "https://docket.test"
	newProtocol = "2026-07-28"
	oldProtocol = "2025-06-18"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAllOfThisAgainOnPostgreSQL(t *testing.T) { boardtest.AgainOnPostgres(t) }

// object is a JSON object. Tests spell out the wire's names, so that renaming one fails them.
type object = map[string]any

// world is a served board with the project WEB and its admin, Ana.
type world struct {
	*boardtest.Board
	t             *testing.T
	ana           boardtest.Person
	server        *httptest.Server
	noTasks       bool
	clientOptions *mcp.ClientOptions
}

func newWorld(t *testing.T) *world { return newWorldWith(t, board.Options{}) }

func newWorldWith(t *testing.T, o board.Options) *world {
	w := &world{Board: boardtest.New(t, o), t: t}
	w.ana = w.Person("Ana", board.Admin)
	w.Project(board.NewProject{Key: "WEB"})
	w.serve()
	return w
}

func (w *world) serve() {
	w.server = httptest.NewServer(mcpbridge.New(mcpbridge.Options{
		Board: w.Board.Board, PublicURL: site, NoTasks: w.noTasks, Logger: slog.New(slog.NewTextHandler(w.t.Output(), nil)),
	}))
	w.t.Cleanup(w.server.Close)
}

func (w *world) token(name string) string {
	return w.Assistant(w.ana, account.NewToken{Assistant: name}).Token
}

// assistant connects a new assistant of Ana's to the workspace.
func (w *world) assistant(name string) *client { return w.connect(w.token(name), "/mcp", newProtocol) }

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}

// client is the official Go client.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

func (w *world) connect(token, address, protocol string) *client {
	w.t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, w.clientOptions).Connect(w.t.Context(), &mcp.StreamableClientTransport{
		Endpoint: w.server.URL + address, HTTPClient: &http.Client{Transport: bearer{token, w.server.Client().Transport}},
	}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		w.t.Fatalf("connecting to %s: %v", address, err)
	}
	w.t.Cleanup(func() { _ = session.Close() })
	return &client{session, w.t}
}

// reply is a tool's reply or its refusal.
type reply struct {
	t       *testing.T
	text    string
	isError bool
	value   any
}

// try calls a tool, and holds what is true of every reply.
func (c *client) try(tool string, arguments any) reply {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Errorf("%s: %v", tool, err)
		return reply{t: c.t, isError: true}
	}
	r := reply{t: c.t, text: result.Content[0].(*mcp.TextContent).Text, isError: result.IsError}
	if len(r.text) > 24_000 {
		c.t.Errorf("%s replied with %d bytes", tool, len(r.text))
	}
	if r.isError && result.StructuredContent == nil {
		return r
	}
	if err := json.Unmarshal([]byte(r.text), &r.value); err != nil || toJSON(r.value) != toJSON(result.StructuredContent) {
		c.t.Errorf("%s: the text and the structured content differ (%v): %.300s", tool, err, r.text)
	}
	return r
}

func (c *client) do(tool string, arguments any) reply {
	c.t.Helper()
	r := c.try(tool, arguments)
	if r.isError {
		c.t.Fatalf("%s was refused: %s", tool, r.text)
	}
	return r
}

// refused wants a refusal with a code, whose message holds each of says.
func (c *client) refused(code board.Code, tool string, arguments any, says ...string) {
	c.t.Helper()
	r := c.try(tool, arguments)
	if !r.isError || !strings.HasPrefix(r.text, string(code)+": ") {
		c.t.Errorf("%s %.100v: want %s, got %.300s", tool, arguments, code, r.text)
	}
	r.says(says...)
}

// at follows a path like task.subtasks.0.key. It is nil where there is nothing.
func (r reply) at(path string) any {
	v := r.value
	for step := range strings.SplitSeq(path, ".") {
		switch parent := v.(type) {
		case object:
			v = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if step == "#" {
				return len(parent)
			} else if err != nil || i >= len(parent) {
				return nil
			}
			v = parent[i]
		default:
			return nil
		}
	}
	return v
}

func (r reply) str(path string) string {
	s, _ := r.at(path).(string)
	return s
}

func (r reply) count(path string) int {
	n, _ := r.at(path + ".#").(int)
	return n
}

// has compares values by their JSON. nil wants a field to be left out.
func (r reply) has(want object) reply {
	r.t.Helper()
	for path, value := range want {
		if got, want := toJSON(r.at(path)), toJSON(value); got != want {
			r.t.Errorf("%s is %.200s, want %.200s, in %.600s", path, got, want, r.text)
		}
	}
	return r
}

func (r reply) says(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.text, text) {
			r.t.Errorf("want %q in %.600s", text, r.text)
		}
	}
	return r
}

func toJSON(v any) string { return string(must(json.Marshal(v))) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w *world) answer(n board.NewAnswer) { must(w.AnswerQuestion(w.t.Context(), w.ana.Actor, n)) }

// post sends a body as an older client would. The caller closes the response.
func (w *world) post(token, address string, body io.Reader, headers ...string) *http.Response {
	r := must(http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.server.URL+address, body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return must(w.server.Client().Do(r))
}

func (w *world) exchange(token, address, body string, headers ...string) (int, string) {
	response := w.post(token, address, strings.NewReader(body), headers...)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func toolCall(tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
}

// stored is every row of the tables that hold work, to show that a refusal changed none.
func (w *world) stored() string {
	db := w.Raw()
	defer db.Close()
	var all strings.Builder
	for _, table := range []string{"projects", "tasks", "descriptions", "claims", "questions", "comments", "attachments", "outcomes", "events"} {
		rows := must(db.Query("SELECT * FROM " + table))
		values := make([]any, len(must(rows.Columns())))
		for i := range values {
			values[i] = new(sql.NullString)
		}
		for rows.Next() {
			all.WriteString(toJSON(must(values, rows.Scan(values...))))
		}
		must(0, rows.Err())
	}
	return all.String()
}
