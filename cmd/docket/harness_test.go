package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const password = "correct horse battery"

// binary is the built program, which every test here runs as its user would.
var binary string

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "call" {
		asCommand(os.Args[2], os.Args[3])
		return
	}
	if len(os.Args) == 3 && os.Args[1] == "agent" {
		asAgent(os.Args[2])
	}
	folder := must(os.MkdirTemp("", "docket-test"))
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "docket")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// need finds a program, or skips the test. CI must have everything, so there it fails instead.
func need(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, names[0]+" is not on the PATH")
	return ""
}

func missing(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// home is a user's home folder with nothing in it, and no DOCKET_ setting.
type home struct {
	t   *testing.T
	dir string
	env []string
	// through is a command that runs the program, if something must.
	through []string
}

func newHome(t *testing.T) *home {
	h := &home{t: t, dir: t.TempDir()}
	h.env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DOCKET_") })
	h.env = append(h.env, "XDG_DATA_HOME="+h.dir, "GORACE=atexit_sleep_ms=0 halt_on_error=1")
	return h
}

// newTeam is a home whose board has the admin Ana and the project WEB.
func newTeam(t *testing.T) *home { return newHome(t).withTeam() }

// on gives every command a database other than the usual one.
func (h *home) on(db string) *home {
	h.env = append(h.env, "DOCKET_DB="+db)
	return h
}

func (h *home) withTeam() *home {
	h.run("user", "add", "ana@example.com", "--name", "Ana", "--role", "admin", "--password-stdin")
	h.run("project", "add", "WEB", "--name", "Website")
	return h
}

func (h *home) command(args ...string) *exec.Cmd {
	line := slices.Concat(h.through, []string{binary}, args)
	cmd := exec.CommandContext(h.t.Context(), line[0], line[1:]...)
	cmd.Env, cmd.Dir = h.env, h.dir
	return cmd
}

// try runs a command with the password on its standard input.
func (h *home) try(args ...string) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	cmd := h.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(password+"\r\n"), &out, &log
	err = cmd.Run()
	return out.String(), log.String(), err
}

func (h *home) run(args ...string) string {
	h.t.Helper()
	stdout, stderr, err := h.try(args...)
	if err != nil {
		h.t.Fatalf("docket %v: %v: %s", args, err, stderr)
	}
	return stdout
}

func (h *home) refuses(says string, args ...string) {
	h.t.Helper()
	stdout, stderr, err := h.try(args...)
	wantSentence(h.t, stdout, stderr, err, says)
}

func wantSentence(t *testing.T, stdout, stderr string, err error, says string) {
	t.Helper()
	if err == nil || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, says) {
		t.Errorf("want a failure and one line with %q; got %v, output %q, errors %q", says, err, stdout, stderr)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in %.2000s", part, text)
		}
	}
}

func (h *home) token(name string, flags ...string) string {
	return strings.TrimSpace(h.run(append([]string{"token", "add", name, "--owner", "ana@example.com"}, flags...)...))
}

// output collects what a running process writes.
type output struct {
	mu   sync.Mutex
	text strings.Builder
	// grew is closed by the next write.
	grew chan struct{}
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.grew != nil {
		close(o.grew)
		o.grew = nil
	}
	return o.text.Write(p)
}

// await returns once text has been written.
func (o *output) await(t *testing.T, text string) {
	t.Helper()
	for {
		o.mu.Lock()
		if o.grew == nil {
			o.grew = make(chan struct{})
		}
		written, grew := o.text.String(), o.grew
		o.mu.Unlock()
		if strings.Contains(written, text) {
			return
		}
		receive(t, grew, fmt.Sprintf("%q after:\n%s", text, written))
	}
}

// patience is far more than any step takes, even on a busy machine.
const patience = 2 * time.Minute

// receive gives up in the end, so that a hang says what was missing.
func receive[T any](t *testing.T, from <-chan T, what string) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// process is a running server.
type process struct {
	*exec.Cmd
	// link is the first address that it printed, and url that address without its path.
	link, url string
	log       *output
	// lines is what it prints after that.
	lines *bufio.Scanner
}

var printedLink = regexp.MustCompile(`(https?://[^/\s]+)\S*`)

// serve starts a server on a free port, unless flags name one.
func (h *home) serve(flags ...string) *process {
	return h.start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
}

// start runs a command until it prints a link.
func (h *home) start(args ...string) *process {
	h.t.Helper()
	p := &process{Cmd: h.command(args...), log: new(output)}
	p.Stderr = p.log
	p.lines = bufio.NewScanner(must(p.StdoutPipe()))
	must(0, p.Start())
	h.t.Cleanup(func() {
		p.kill()
		if log := p.log.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			h.t.Errorf("the server met a fault:\n%s", log)
		}
	})
	for p.lines.Scan() {
		if m := printedLink.FindStringSubmatch(p.lines.Text()); m != nil {
			p.link, p.url = m[0], m[1]
			return p
		}
	}
	p.kill()
	h.t.Fatalf("docket %v printed no link: %s", args, p.log)
	return nil
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended already
	_ = p.Wait()
}

// crash kills a server and starts another on its port.
func (h *home) crash(p *process) *process {
	p.kill()
	return h.restart(p)
}

// restart starts a server where one that has ended was.
func (h *home) restart(p *process) *process {
	return h.serve("--listen", strings.TrimPrefix(p.url, "http://"))
}

type object = map[string]any

// reply holds the fields of tools' replies that these tests read.
type reply struct {
	Ended    bool   `json:"ended"`
	ClaimID  string `json:"claim_id"`
	Task     struct{ Key, Status, Column string }
	Question struct {
		ID       string
		Approved bool
		Answer   struct {
			By          string
			ExactAction string `json:"exact_action"`
		}
	}
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	return authorized{string(token), http.DefaultTransport}.RoundTrip(r)
}

type authorized struct {
	token string
	next  http.RoundTripper
}

func (a authorized) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+a.token)
	r.Close = true // a kept connection would not outlive a restart
	return a.next.RoundTrip(r)
}

// assistant is the official Go client.
type assistant struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, address, token string) assistant {
	t.Helper()
	return connectBy(t, &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: &http.Client{Transport: bearer(token)}})
}

func connectBy(t *testing.T, transport mcp.Transport) assistant {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatalf("connecting: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return assistant{session, t}
}

func (a assistant) call(tool string, arguments object) reply {
	a.t.Helper()
	return a.send(&mcp.CallToolParams{Name: tool, Arguments: arguments})
}

func (a assistant) send(call *mcp.CallToolParams) (r reply) {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), call)
	if err != nil {
		a.t.Errorf("%s: %v", call.Name, err)
	} else if text := result.Content[0].(*mcp.TextContent).Text; result.IsError || json.Unmarshal([]byte(text), &r) != nil {
		a.t.Errorf("%s: %s", call.Name, text)
	}
	return r
}
