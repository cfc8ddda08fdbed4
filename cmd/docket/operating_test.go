package main

import (
	"bufio"
	"database/sql"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"docket/board/boardtest"
)

// operated is a shop whose server gives metrics.
type operated struct {
	*shop
	metricsURL string
}

func operate(h *home, flags ...string) operated {
	s := &shop{home: h, token: h.token("worker"), server: h.serve(append(flags, "--metrics-listen", "127.0.0.1:0")...)}
	s.planner = connect(h.t, s.server.url+"/mcp", h.token("planner"))
	s.server.log.await(h.t, "/metrics\n")
	return operated{s, regexp.MustCompile(`http://\S+/metrics`).FindString(s.server.log.String())}
}

// fetch gives the status, then Retry-After if there is one, and the body.
func (o operated) fetch(method, url string, headers ...string) string {
	response := send(o.t, method, url, "", headers...)
	defer response.Body.Close()
	head := response.Status
	if after := response.Header.Get("Retry-After"); after != "" {
		head += ", retry after " + after
	}
	return head + "\n" + string(must(io.ReadAll(response.Body)))
}

func (o operated) api(path string) string {
	return o.fetch("GET", o.server.url+"/api/v1"+path, "Authorization", "Bearer "+o.token)
}

// shows waits for lines of the metrics, since a request is counted after its reply. It returns them all.
func (o operated) shows(lines ...string) (text string) {
	o.t.Helper()
	for _, line := range lines {
		o.until("the metrics show "+line, func() bool {
			text = o.fetch("GET", o.metricsURL)
			return strings.Contains(text, "\n"+line+"\n")
		})
	}
	return text
}

// holdWait holds a wait on a task, and returns once the server has it.
func (o operated) holdWait(key string) <-chan string {
	ended := make(chan string, 1)
	go func() { ended <- o.api("/tasks/" + key + "?wait=240") }()
	o.shows("docket_held_waits 1")
	return ended
}

func (o operated) dial() net.Conn {
	c := must(net.Dial("tcp", strings.TrimPrefix(o.server.url, "http://")))
	o.t.Cleanup(func() { c.Close() })
	return c
}

func TestMetricsCountRequestsAndWorkAndNameNothing(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t))
	key := o.add("Job")
	o.planner.call("claim_task", object{})
	o.planner.call("ask_human", object{"task": key, "kind": "text", "prompt": "Name?"})
	o.api("/tasks/" + key)
	for _, path := range []string{"/t/WEB-1", "/WEB", "/t/WEB-1/WEB", "/api/WEB", "/mcp/WEB", "/mcp/tasks//WEB-1", "/mcp/tasks/WEB-1", "/oauth/WEB", "/static/WEB"} {
		o.fetch("GET", o.server.url+path)
		o.fetch("WEB", o.server.url+path)
	}
	o.fetch("GET", o.server.url+"/", "Host", "WEB.example.com")
	for _, tool := range []string{"WEB", "get_task"} {
		status(t, "POST", o.server.url+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`","arguments":{"task":"WEB-9"}}}`,
			"Authorization", "Bearer "+o.token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	}
	text := o.shows(
		`docket_http_requests_total{method="GET",route="/api/v1/tasks/{task}",status="200"} 1`,
		`docket_http_request_duration_seconds_count{method="GET",route="/api/v1/tasks/{task}"} 1`,
		`docket_http_requests_total{method="GET",route="other",status="403"} 1`,
		`docket_tool_calls_total{code="ok",tool="claim_task"} 1`, `docket_tool_calls_total{code="not_found",tool="get_task"} 1`,
		"docket_database_up 1", "docket_open_questions 1", "docket_held_claims 1", "docket_waiting_deliveries 0", "docket_max_waits 10000")
	wantIn(t, text, `route="/t/:task"`, `route="/mcp/tasks/{task}"`, "\ngo_goroutines ", "\nprocess_cpu_seconds_total ")
	if named := regexp.MustCompile(`.*WEB.*`).FindAllString(text, -1); named != nil {
		t.Errorf("the metrics repeat what requests said: %q", named)
	}
	wantIn(t, o.fetch("GET", o.server.url+"/metrics"), "404 Not Found")
}

func TestProbesAndMetricsSayThatTheDatabaseHangsAndThatItIsBack(t *testing.T) {
	t.Parallel()
	h, address := newHome(t), boardtest.Postgres(t)
	h.env = append(h.env, "DOCKET_DB="+address)
	h.run("user", "add", "ana@example.com", "--name", "Ana", "--password-stdin")
	o := operate(h)
	db := must(sql.Open("pgx", address))
	defer db.Close()
	lock := must(db.Begin())
	must(lock.Exec(`LOCK TABLE projects, questions`))

	for _, path := range []string{"/readyz", "/healthz"} {
		wantIn(t, o.fetch("GET", o.server.url+path), "503", "The database does not answer.")
	}
	if text := o.shows("docket_database_up 0", "docket_held_waits 0"); strings.Contains(text, "docket_open_questions") {
		t.Errorf("it gives a count that it could not take:\n%s", text)
	}
	must(0, lock.Rollback())
	o.shows("docket_database_up 1")
	o.until("it is ready again", func() bool { return status(t, "GET", o.server.url+"/readyz", "") == http.StatusOK })
}

func TestAProbeNeedsNoHostName(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t))
	for _, request := range []string{"GET /readyz HTTP/1.0", "HEAD /readyz HTTP/1.0\r\nHost: 192.0.2.1:7070", "GET /healthz HTTP/1.0"} {
		c := o.dial()
		must(fmt.Fprint(c, request+"\r\n\r\n"))
		wantIn(t, string(must(io.ReadAll(c))), "200 OK")
	}
}

func TestADrainingServerIsNotReadyAndServesOn(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t), "--drain-delay", "1h")
	key := o.add("Job")
	ended := o.holdWait(key)
	must(0, o.server.Process.Signal(syscall.SIGTERM))
	o.server.log.await(t, "stopping")

	wantIn(t, o.fetch("GET", o.server.url+"/readyz"), "503", "stopping")
	c := o.dial()
	must(fmt.Fprint(c, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"))
	wantIn(t, string(must(io.ReadAll(c))), "200 OK", "Connection: close")
	o.planner.call("finish_task", object{"task": key, "outcome": "completed"})
	wantIn(t, receive(t, ended, "the wait"), `"ended":true`)
}

func TestStoppingEndsWaitsAndLetsARunningWriteFinish(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t), "--drain-delay", "10ms")
	ended := o.holdWait(o.add("Job"))
	const body = `{"title":"Last"}`
	c := o.dial()
	must(fmt.Fprintf(c, "POST /api/v1/tasks HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", o.token, len(body)))
	replies := bufio.NewReader(c)
	wantIn(t, must(replies.ReadString('\n')), "100 Continue")

	must(0, o.server.Process.Signal(syscall.SIGTERM))
	wantIn(t, receive(t, ended, "the wait"), "200 OK", `"ended":false`)
	must(fmt.Fprint(c, body))
	wantIn(t, string(must(io.ReadAll(replies))), `"key":"WEB-2"`)
	if err := o.server.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
}

func TestAFullServerSaysWhenToTryAgainAndAWorkerStillWorks(t *testing.T) {
	t.Parallel()
	o := operate(newTeam(t), "--max-waits", "1")
	parked := o.planner.call("create_task", object{"title": "Parked", "column": "Backlog"}).Task.Key
	ended := o.holdWait(parked)
	wantIn(t, o.api("/tasks/"+parked+"?wait=240"), "429 Too Many Requests, retry after 1", "rate_limited", "The limit is 1 held")
	o.shows("docket_waits_refused_total 1")

	worker := o.work("echo Done")
	worker.log.await(t, "rate_limited")
	key := o.add("Job")
	o.until("the task is done", func() bool { return o.card(key).Status == "completed" })
	o.planner.call("cancel_task", object{"task": parked})
	receive(t, ended, "the wait")
	o.shows("docket_held_waits 1") // the worker's, for its next task
}

func TestWrongFlagsForOperatingAreExplained(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	taken := strings.TrimPrefix(h.serve().url, "http://")
	for flag, says := range map[string]string{
		"--max-waits=-1":            "--max-waits must be 0 or more",
		"--drain-delay=-1s":         "--drain-delay must be 0 or more",
		"--metrics-listen=9090":     "give --metrics-listen another address",
		"--metrics-listen=" + taken: "give --metrics-listen another port",
	} {
		h.refuses(says, "serve", "--listen", "127.0.0.1:0", flag)
	}
}
