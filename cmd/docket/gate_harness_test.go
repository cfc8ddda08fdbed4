package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"docket/board/wire/record"
)

// gating is a served board on which Ana's assistant runs gates.
type gating struct {
	*prompting
	// address is what they get as --url.
	address string
}

func newGating(t *testing.T) *gating {
	// Under nohup the gates would inherit ignoring SIGHUP, which catching it here undoes.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	p := newPrompting(t)
	return &gating{p, p.server.url}
}

// behind puts a proxy before the server. intercept gets each request, and the handler that passes it on.
func (b *gating) behind(intercept func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(b.server.url)))
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, forward) }))
	b.t.Cleanup(proxy.Close)
	b.address = proxy.URL
}

func isAsking(r *http.Request) bool { return r.URL.Path == "/api/v1/questions" }

func (b *gating) get(path string) record.Reply {
	b.t.Helper()
	return script{b.server.url, b.secret}.do(b.t, apiCall{path: path})
}

func (b *gating) question(id string) *record.Question { return b.get("/questions/" + id).Question }

// comments returns those on a question's task, one after the other.
func (b *gating) comments(id string) string {
	var bodies []string
	for _, c := range b.get("/tasks/" + b.question(id).Task).Task.Comments {
		bodies = append(bodies, c.Body)
	}
	return strings.Join(bodies, "\n")
}

// wantTasks counts the tasks about deploying, open or ended. That counts questions too, since each has a task of its own.
func (b *gating) wantTasks(n int) {
	b.t.Helper()
	if tasks := b.get("/tasks?query=Deploy").Tasks; len(tasks) != n {
		b.t.Errorf("want %d tasks, got %+v", n, tasks)
	}
}

func (p person) approve(id string) {
	p.t.Helper()
	p.submit("/q/"+id, url.Values{"decision": {"accept"}})
}

var deploy = []string{"Deploy?", "--", "echo", "deployed"}

// gateRun is a running docket gate.
type gateRun struct {
	*exec.Cmd
	t        *testing.T
	out, log *output
}

func (b *gating) gateCommand(args ...string) *exec.Cmd {
	cmd := b.command(append([]string{"gate", "--url", b.address}, args...)...)
	cmd.Env = slices.Concat(cmd.Env, []string{"DOCKET_TOKEN=" + b.secret})
	// A session of its own has no terminal, as in a CI job.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func (b *gating) gate(args ...string) gateRun { return startGate(b.t, b.gateCommand(args...)) }

func startGate(t *testing.T, cmd *exec.Cmd) gateRun {
	g := gateRun{cmd, t, new(output), new(output)}
	g.Stdout, g.Stderr = g.out, g.log
	must(0, g.Start())
	return g
}

var questionLink = regexp.MustCompile(`Waiting for approval at http://\S+/q/(\w+)\n`)

// asked returns the id of the gate's question, from the link that it prints.
func (g gateRun) asked() string {
	g.t.Helper()
	g.log.await(g.t, "Waiting for approval at ")
	return questionLink.FindStringSubmatch(g.log.String())[1]
}

func (g gateRun) signal(s os.Signal) { must(0, g.Process.Signal(s)) }

// ends waits for the gate, and checks its status, all of its output, and parts of its standard error.
func (g gateRun) ends(status int, printed string, says ...string) {
	g.t.Helper()
	done := make(chan error, 1)
	go func() { done <- g.Wait() }()
	err := receive(g.t, done, "the gate to end")
	if g.ProcessState.ExitCode() != status || g.out.String() != printed {
		g.t.Errorf("want status %d and output %q; got %v and %q after:\n%s", status, printed, err, g.out, g.log)
	}
	wantIn(g.t, g.log.String(), says...)
}
