package relay

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"docket/cmd/docket/internal/client"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// receive gives up in the end, so that a hang says where it was.
func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting")
	}
	return value
}

// lines is a writer whose every write is one line.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

// rig is a relay between a test that plays the client and the same test playing the server.
type rig struct {
	t        *testing.T
	server   *httptest.Server
	posts    chan *post
	in       *io.PipeWriter
	out, log lines
	ended    chan error
}

func newRig(t *testing.T, changes ...func(*Options)) *rig {
	r := &rig{t: t, posts: make(chan *post, 100), out: make(lines, 100), log: make(lines, 100), ended: make(chan error, 1)}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		m, _ := client.Parse(body)
		p := &post{Request: request, message: m, steps: make(chan func(http.ResponseWriter), 100)}
		r.posts <- p
		for {
			select {
			case step := <-p.steps:
				if step == nil {
					return
				}
				step(w)
			case <-request.Context().Done():
				return
			}
		}
	}))
	in, writer := io.Pipe()
	r.in = writer
	o := Options{
		Server: must(client.New(r.server.URL, "secret")), In: in, Out: r.out, Log: slog.New(slog.NewTextHandler(r.log, nil)),
		RetryWindow: time.Minute, Grace: time.Minute,
	}
	for _, change := range changes {
		change(&o)
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() { r.ended <- Run(ctx, o) }()
	t.Cleanup(func() {
		stop()
		r.in.Close()
		r.server.Close()
	})
	return r
}

func (r *rig) send(line string) { must(io.WriteString(r.in, line+"\n")) }

// request sends a request, and returns the POST that it became.
func (r *rig) request(id int, method client.Method, params string) *post {
	r.t.Helper()
	r.send(request(id, method, params))
	return r.post()
}

func request(id int, method client.Method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
}

func (r *rig) post() *post {
	r.t.Helper()
	return receive(r.t, r.posts)
}

// want reads the next line of output, which must be a message that holds each of parts.
func (r *rig) want(parts ...string) string {
	r.t.Helper()
	line := receive(r.t, r.out)
	if _, err := client.Parse([]byte(line)); err != nil || strings.Count(line, "\n") != 1 {
		r.t.Fatalf("the output is not one message on one line: %q", line)
	}
	for _, part := range parts {
		if !strings.Contains(line, part) {
			r.t.Fatalf("want %s in %s", part, line)
		}
	}
	return line
}

// wantNothingMore ends the input, and looks at what is left once the relay has returned.
func (r *rig) wantNothingMore() {
	r.t.Helper()
	r.in.Close()
	if err := receive(r.t, r.ended); err != nil {
		r.t.Errorf("the relay ended with %v", err)
	}
	select {
	case line := <-r.out:
		r.t.Errorf("it also wrote %s", line)
	case p := <-r.posts:
		r.t.Errorf("it also sent %s", p.message.Line())
	default:
	}
}

// post is a request that the server holds until the test answers it.
type post struct {
	*http.Request
	message client.Message
	steps   chan func(http.ResponseWriter)
}

func (p *post) answer(status int, contentType, body string, header ...string) {
	p.steps <- func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", contentType)
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
	close(p.steps)
}

func (p *post) response(result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, p.message.ID, result)
}

func (p *post) result(result string) { p.answer(http.StatusOK, "application/json", p.response(result)) }

func (p *post) stream(text string) {
	p.steps <- func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, text)
		w.(http.Flusher).Flush()
	}
}

func (p *post) event(message string) { p.stream("event: message\ndata: " + message + "\n\n") }

func (p *post) notify(method client.Method, params string) {
	p.event(fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method, params))
}

// die drops the connection.
func (p *post) die() { p.steps <- func(http.ResponseWriter) { panic(http.ErrAbortHandler) } }
