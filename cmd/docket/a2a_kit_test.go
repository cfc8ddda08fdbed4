package main

import (
	"bytes"
	"encoding/xml"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var kitFolder = flag.String("tck", "", "a checkout of a2aproject/a2a-tck, whose packages the python3 on the PATH has")

// kitFailures gives the reason for each of the kit's tests that Docket fails. docs/reference/a2a.md has the counts.
var kitFailures = map[string]string{
	"test_returns_message_with_text_part[jsonrpc]":         "every message makes a task",
	"test_returns_message_with_text_part[http_json]":       "every message makes a task",
	"test_task_has_file_url_artifact[jsonrpc]":             "a small file is sent in the reply",
	"test_task_has_file_url_artifact[http_json]":           "a small file is sent in the reply",
	"test_task_has_data_artifact[jsonrpc]":                 "a result is data only if its task has a schema",
	"test_task_has_data_artifact[http_json]":               "a result is data only if its task has a schema",
	"test_create_push_config[jsonrpc]":                     "the kit sends task_id for taskId",
	"test_get_task_history_does_not_exceed_limit[jsonrpc]": "the kit sends history_length for historyLength",
	"test_content_type_not_supported_error":                "the kit's body is not JSON, so it gets a parse error",
}

func TestTheOfficialA2AKitsMustLevel(t *testing.T) {
	if *kitFolder == "" {
		t.Skip("give -tck FOLDER to run the official A2A test kit")
	}
	h := newTeam(t)
	proxy := &kitProxy{token: h.token("kit", "--submit-only", "--may-answer")}
	front := httptest.NewUnstartedServer(proxy)
	site := "http://" + front.Listener.Addr().String()
	docket := &url.URL{Scheme: "http", Host: "127.0.0.1:" + freePort()}
	h.serve("--public-url", site, "--listen", docket.Host, "--allow-network", "127.0.0.1/32")
	proxy.docket = httputil.NewSingleHostReverseProxy(docket)
	sink := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer sink.Close()
	proxy.sink = sink.URL
	front.Start()
	defer front.Close()
	defer front.CloseClientConnections()
	worker := kitWorker{t, script{docket.String(), h.token("worker")}, proxy}
	var working sync.WaitGroup
	t.Cleanup(working.Wait)
	working.Go(func() { worker.run(&working) })

	report := filepath.Join(*kitFolder, "reports", "junitreport.xml")
	must(0, os.RemoveAll(report))
	kit := exec.CommandContext(t.Context(), "python3", "run_tck.py", "--sut-host", site+"/a2a/projects/WEB",
		"--level", "must", "--transport", "jsonrpc,http_json", "--", "--webhook-host=127.0.0.1")
	kit.Dir, kit.Env = *kitFolder, slices.Concat(h.env, []string{"no_proxy=*"})
	printed, err := kit.CombinedOutput()
	results, unread := os.ReadFile(report)
	if unread != nil {
		t.Fatalf("the kit wrote no report: %v\n%s", err, printed)
	}
	judgeKit(t, results)
}

// judgeKit logs the counts and the reasons, and fails unless exactly the tests in kitFailures failed.
func judgeKit(t *testing.T, junit []byte) {
	type outcome struct {
		Message string `xml:"message,attr"`
	}
	var report struct {
		Cases []struct {
			Name    string   `xml:"name,attr"`
			Failure *outcome `xml:"failure"`
			Error   *outcome `xml:"error"`
			Skipped *outcome `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	must(0, xml.Unmarshal(junit, &report))
	passed, failed, skipped, skips := 0, 0, 0, map[string]int{}
	for _, c := range report.Cases {
		reason, known := kitFailures[c.Name]
		switch {
		case c.Skipped != nil:
			skipped++
			skips[c.Skipped.Message]++
		case c.Error != nil:
			t.Errorf("%s could not run: %s", c.Name, c.Error.Message)
		case c.Failure != nil && known:
			failed++
			t.Logf("%s failed, since %s: %s", c.Name, reason, c.Failure.Message)
		case c.Failure != nil:
			failed++
			t.Errorf("%s: %s", c.Name, c.Failure.Message)
		case known:
			t.Errorf("%s passes: take it out of kitFailures", c.Name)
		default:
			passed++
		}
	}
	for reason, count := range skips {
		t.Logf("%d skipped: %s", count, reason)
	}
	t.Logf("%d passed, %d failed, %d skipped", passed, failed, skipped)
	if passed == 0 {
		t.Error("nothing passed")
	}
}

var (
	kitMessageID = regexp.MustCompile(`("messageId": ?")([^"]+)`)
	kitText      = regexp.MustCompile(`"text": ?"([^"]+)`)
	kitAddress   = regexp.MustCompile(`("url": ?")(https?://[^/"]+)`)
)

// kitProxy stands between the kit and Docket, and changes no reply.
type kitProxy struct {
	token, sink string
	docket      http.Handler
	sent        atomic.Int64
	// scenarios holds the latest messageId for each text. The kit names a scenario by that id, which a worker is not shown.
	scenarios sync.Map
}

func (p *kitProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	if id, text := kitMessageID.FindSubmatch(body), kitText.FindSubmatch(body); id != nil && text != nil {
		p.scenarios.Store(string(text[1]), string(id[2]))
	}
	// The kit gives different messages one id, and Docket would take them for repeats.
	body = kitMessageID.ReplaceAll(body, fmt.Appendf(nil, "${1}${2}-%d", p.sent.Add(1)))
	// It also asks for pushes to example.com, and nothing may leave this machine.
	body = kitAddress.ReplaceAllFunc(body, func(field []byte) []byte {
		if bytes.Contains(field, []byte("//127.0.0.1:")) {
			return field
		}
		return kitAddress.ReplaceAll(field, []byte("${1}"+p.sink))
	})
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	r.Header.Set("Authorization", "Bearer "+p.token) // the kit cannot send one
	p.docket.ServeHTTP(w, r)
}

// kitWorker does what the kit's scenarios/*.feature ask, as far as a worker can, through the JSON API.
type kitWorker struct {
	t     *testing.T
	api   script
	proxy *kitProxy
}

// call returns an empty reply once the test is over.
func (w kitWorker) call(path string, body object) apiReply {
	r, err := w.api.try(w.t.Context(), apiCall{path: path, body: body})
	if w.t.Context().Err() == nil && (err != nil || r.Code != "") {
		w.t.Logf("the worker's %s: %v %s", path, err, r.Detail)
	}
	return r
}

func (w kitWorker) run(working *sync.WaitGroup) {
	for w.t.Context().Err() == nil {
		if claimed := w.call("/claims", object{"timeout_seconds": 60}); claimed.ClaimID != "" {
			working.Go(func() { w.play(claimed.Task.Key, claimed.ClaimID, claimed.Task.Title) })
		}
	}
}

// kitResults are the results of the scenarios that only complete their task, by the prefix of the messageId.
var kitResults = map[string]string{
	"tck-complete-task":           "Hello from TCK",
	"tck-artifact-text":           "Generated text content",
	"tck-artifact-data":           `{"key": "value", "count": 42}`,
	"tck-message-response":        "Direct message response",
	"tck-stream-001":              "Stream hello from TCK",
	"tck-stream-003":              "Stream task lifecycle",
	"tck-stream-ordering-001":     "Ordered output",
	"tck-stream-artifact-text":    "Streamed text content",
	"tck-stream-artifact-chunked": "chunk-1 chunk-2",
}

// play acts on the message that had some text.
func (w kitWorker) play(key, claim, text string) {
	stored, _ := w.proxy.scenarios.Load(text)
	id, _ := stored.(string)
	is := func(prefix string) bool { return strings.HasPrefix(id, prefix) }
	finish := object{"claim_id": claim, "outcome": "completed"}
	for prefix, result := range kitResults {
		if is(prefix) {
			finish["result"] = result
		}
	}
	switch {
	case is("tck-input-required"):
		answer, ok := w.ask(key, claim)
		if ok {
			w.play(key, claim, answer)
			return
		}
		finish["outcome"] = "cancelled"
	case is("tck-artifact-file"), is("tck-stream-artifact-file"):
		w.call("/tasks/"+key+"/attachments?name=output.txt", object{"text": "Generated file content"})
	case is("tck-reject-task"):
		finish["outcome"], finish["summary"] = "failed", "rejected"
	case is("test-resubscribe-message-id"):
		w.call("/tasks/"+key+"?wait=4&claim_id="+claim, nil)
	}
	// A finish is refused once if the sender has said something meanwhile.
	if refused := w.call("/tasks/"+key+"/finish", finish); len(refused.Messages) > 0 {
		w.call("/tasks/"+key+"/finish", finish)
	}
}

// ask returns the sender's answer, unless the task is cancelled first.
func (w kitWorker) ask(key, claim string) (answer string, ok bool) {
	r := w.call("/questions", object{"task": key, "claim_id": claim, "kind": "text", "prompt": "What next?"})
	for r.Question != nil && !*r.Ended && !r.CancelRequested && !r.ClaimLost {
		r = w.call("/questions/"+r.Question.ID+"?wait=60&claim_id="+claim, nil)
	}
	if r.Question == nil || r.Question.Answer == nil {
		return "", false
	}
	return r.Question.Answer.Value, true
}
