package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const removeBuild = `{"session_id":"s","cwd":"/srv/site","hook_event_name":"PermissionRequest","tool_name":"Bash",
	"tool_input":{"command":"rm -rf build && make","description":"Rebuild","dangerouslyDisableSandbox":true}}`

// prompting is a served board on which Ana's assistant asks her for permission.
type prompting struct {
	*home
	server *process
	ana    person
	secret string
}

func newPrompting(t *testing.T) *prompting {
	t.Parallel()
	p := &prompting{home: newTeam(t)}
	p.server, p.secret = p.serve(), p.token("claude")
	p.ana = signInAna(t, p.server)
	return p
}

// hookRun is a running docket hook.
type hookRun struct {
	*exec.Cmd
	t   *testing.T
	out *output
}

func startHook(t *testing.T, cmd *exec.Cmd, in io.Reader, env ...string) hookRun {
	r := hookRun{cmd, t, new(output)}
	r.Env, r.Stdin, r.Stdout = slices.Concat(r.Env, env), in, r.out
	must(0, r.Start())
	return r
}

func (p *prompting) hook() hookRun {
	return startHook(p.t, p.command("hook", "--url", p.server.url), strings.NewReader(removeBuild), "DOCKET_TOKEN="+p.secret)
}

func (r hookRun) printed() string {
	r.t.Helper()
	r.out.await(r.t, "\n")
	if err := r.Wait(); err != nil {
		r.t.Errorf("the hook ended with %v", err)
	}
	return r.out.String()
}

func (r hookRun) allows() {
	r.t.Helper()
	if got := r.printed(); got != `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`+"\n" {
		r.t.Errorf("want it allowed, got %s", got)
	}
}

var hookDenial = regexp.MustCompile(`^\{"hookSpecificOutput":\{"hookEventName":"PermissionRequest","decision":\{"behavior":"deny","message":(".+")\}\}\}\n$`)

func (r hookRun) denies(says string) {
	r.t.Helper()
	var message string
	got := r.printed()
	if m := hookDenial.FindStringSubmatch(got); m == nil || json.Unmarshal([]byte(m[1]), &message) != nil || !strings.Contains(message, says) {
		r.t.Errorf("want a denial that says %q, got %s", says, got)
	}
}

var openPrompt = regexp.MustCompile(`data-row="([^"]+)" data-waiting`)

// inbox returns the pages of Ana's open questions, once there are n.
func (p *prompting) inbox(n int) []string {
	p.t.Helper()
	for poll, giveUp := time.Tick(50*time.Millisecond), time.After(2*time.Minute); ; {
		var paths []string
		for _, m := range openPrompt.FindAllStringSubmatch(p.ana.open("/inbox"), -1) {
			paths = append(paths, "/q/"+m[1])
		}
		if len(paths) == n {
			return paths
		}
		select {
		case <-poll:
		case <-giveUp:
			p.t.Fatalf("the inbox has %d questions, want %d", len(paths), n)
		}
	}
}

func (p *prompting) approve(path string) { p.ana.submit(path, url.Values{"decision": {"accept"}}) }

func (p *prompting) decline(path, note string) {
	p.ana.submit(path, url.Values{"decision": {"decline"}, "note": {note}})
}

func (p *prompting) shows(path string, texts ...string) {
	p.t.Helper()
	page := p.ana.open(path)
	for _, text := range texts {
		if !strings.Contains(page, text) {
			p.t.Errorf("%s lacks %q", path, text)
		}
	}
}

func TestTheHookAllowsOnlyThePromptThatWasApproved(t *testing.T) {
	p := newPrompting(t)
	first := p.hook()
	path := p.inbox(1)[0]
	p.shows(path, "rm -rf build && make", `"dangerouslyDisableSandbox": true`, "/srv/site", "Rebuild")
	twin := p.hook()
	p.inbox(2)
	p.approve(path)
	first.allows()
	later := p.hook()
	for _, path := range p.inbox(2) {
		p.decline(path, "unavailable: use \"make clean\"")
	}
	twin.denies(`Declined by Ana: unavailable: use "make clean"`)
	later.denies("make clean")
}

func TestUnderAWorkerTheHookAsksOnTheTaskAndLeavesNothingToCollect(t *testing.T) {
	p := newPrompting(t)
	claude := connect(t, p.server.url+"/mcp", p.secret)
	key := claude.call("create_task", object{"title": "Build"}).Task.Key
	for _, c := range []struct{ address, timeout string }{{"/mcp/tasks/" + key, "9m"}, {"/mcp", "9m"}, {"/mcp", "1s"}} {
		run := startHook(t, p.command("hook", "--timeout", c.timeout, "--project", "ELSE"), strings.NewReader(removeBuild),
			"DOCKET_URL="+p.server.url+c.address, "DOCKET_TOKEN="+p.secret, "DOCKET_TASK="+key)
		if c.timeout == "1s" {
			run.denies("answered in time")
			p.inbox(0)
			continue
		}
		path := p.inbox(1)[0]
		if got := claude.call("get_task", object{"task": key}).Task.Status; got != "input_required" {
			t.Errorf("the task is %s", got)
		}
		p.approve(path)
		run.allows()
	}
	w := overHTTP(t, p.server, p.secret)
	w.send(isHeld, "tools/call", `{"name":"get_board"}`)
	if board := w.result().At("structuredContent"); board["you"] == nil || board["questions"] != nil {
		t.Errorf("get_board has the questions %s", board["questions"])
	}
}

func TestTheHookDeniesWhateverGoesWrong(t *testing.T) {
	p := newPrompting(t)
	reader := strings.TrimSpace(p.run("token", "add", "reader", "--owner", "ana@example.com", "--read-only"))
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{\"behavior\":\"ask\"}"}]}}`)
	}))
	defer stranger.Close()
	stopped := newTeam(t).serve()
	stopped.kill()
	written := func(size int) string {
		return `{"tool_name":"Write","tool_input":{"file_path":"a","content":"` + strings.Repeat("x", size) + `"}}`
	}
	for _, c := range []struct{ flag, env, in, says string }{
		{"", "DOCKET_TOKEN=", removeBuild, "set DOCKET_TOKEN"},
		{"", "DOCKET_TOKEN=dkt_unknown", removeBuild, "401"},
		{"", "DOCKET_TOKEN=" + reader, removeBuild, "forbidden"},
		{"", "DOCKET_URL=", removeBuild, "--url"},
		{"", "DOCKET_TASK=WEB-99", removeBuild, "not_found"},
		{"--project=NONE", "", removeBuild, "not_found"},
		{"--yes", "", removeBuild, "--yes"},
		{"--timeout=soon", "", removeBuild, "--timeout"},
		{"--timeout=0s", "", removeBuild, "--timeout"},
		{"--url=board", "", removeBuild, "--url"},
		{"--url=" + stopped.url, "DOCKET_CLAIM_ID=1", removeBuild, "cannot be reached"},
		{"--url=" + stranger.URL, "", removeBuild, "not a decision"},
		{"", "", "", "JSON"},
		{"", "", removeBuild[:60], "JSON"},
		{"", "", removeBuild + removeBuild, "JSON"},
		{"", "", strings.Replace(removeBuild, "rm", "\xff", 1), "UTF-8"},
		{"", "", "null", "tool_name"},
		{"", "", `{"tool_name":"Bash","tool_input":"ls"}`, "tool_input"},
		{"", "", strings.Replace(removeBuild, "PermissionRequest", "Stop", 1), "only for the event"},
		{"", "", written(256<<10 + 1), "too large to show whole"},
		{"", "", written(20 << 20), "too large to show whole"},
	} {
		env := slices.DeleteFunc([]string{"DOCKET_URL=" + p.server.url, "DOCKET_TOKEN=" + p.secret, c.env}, func(v string) bool { return v == "" })
		startHook(t, p.command(strings.Fields("hook "+c.flag)...), strings.NewReader(c.in), env...).denies(c.says)
	}
	p.inbox(0)

	silent := p.command("hook", "--url", p.server.url, "--timeout", "1ms")
	defer must(silent.StdinPipe()).Close()
	startHook(t, silent, silent.Stdin, "DOCKET_TOKEN="+p.secret).denies("in time")
}

func TestAPromptLeavesTheInboxWithItsAsker(t *testing.T) {
	p := newPrompting(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGKILL} {
		run := p.hook()
		path := p.inbox(1)[0]
		must(0, run.Process.Signal(signal))
		if signal == syscall.SIGKILL {
			_ = run.Wait()
		} else {
			run.denies("no approval")
		}
		p.inbox(0)
		p.shows(path, "The agent stopped waiting")
	}

	agent := exec.CommandContext(t.Context(), need(t, "sh"), "-c", `"$0" hook; exit`, binary)
	agent.Env = p.env
	run := startHook(t, agent, strings.NewReader(removeBuild), "DOCKET_URL="+p.server.url, "DOCKET_TOKEN="+p.secret)
	p.inbox(1)
	must(0, agent.Process.Kill())
	run.out.await(t, "the agent has gone")
	_ = run.Wait()
	p.inbox(0)

	run = p.hook()
	p.inbox(1)
	p.run("token", "revoke", "claude")
	run.denies("revoked")
	p.inbox(0)
}

func TestTheHookRidesOutARestartAndAPromptWhoseAskerDiedMeanwhileLapses(t *testing.T) {
	p := newPrompting(t)
	survivor := p.hook()
	kept := p.inbox(1)[0]
	must(0, p.server.Process.Signal(syscall.SIGTERM))
	must(0, p.server.Wait())
	p.server = p.restart(p.server)

	doomed := p.hook()
	p.inbox(2)
	p.server.kill()
	must(0, doomed.Process.Kill())
	_ = doomed.Wait()
	p.server = p.restart(p.server)
	if left := p.inbox(1)[0]; left != kept {
		t.Fatalf("the inbox has %s, want %s", left, kept)
	}
	p.approve(kept)
	survivor.allows()
}

func TestTheConnectPagesHookSettingsWorkAloneAndUnderAWorker(t *testing.T) {
	p := newPrompting(t)
	p.run("project", "add", "ZOO", "--name", "Zoo")
	page := p.ana.read(p.ana.http.PostForm(p.server.url+"/connect", url.Values{"name": {"pasted"}})) //nolint:bodyclose // read closes it
	var settings struct {
		Hooks struct {
			PermissionRequest []struct{ Hooks []struct{ Command string } }
		}
	}
	must(0, json.Unmarshal([]byte(regexp.MustCompile(`(?s)id="hook-codex"[^>]*>(.*?)</pre>`).FindStringSubmatch(page)[1]), &settings))
	key := connect(t, p.server.url+"/mcp", p.secret).call("create_task", object{"title": "Feed", "project": "ZOO"}).Task.Key
	for asker, env := range map[string][]string{
		"pasted": {"DOCKET_TOKEN=dkt_for_another_server"},
		"claude": {"DOCKET_TOKEN=" + p.secret, "DOCKET_URL=" + p.server.url + "/mcp/tasks/" + key, "DOCKET_TASK=" + key, "DOCKET_CLAIM_ID=1"},
	} {
		shell := exec.CommandContext(t.Context(), need(t, "sh"), "-c", settings.Hooks.PermissionRequest[0].Hooks[0].Command)
		shell.Env = slices.Concat(p.env, []string{"PATH=" + filepath.Dir(binary)})
		run := startHook(t, shell, strings.NewReader(removeBuild), env...)
		path := p.inbox(1)[0]
		p.shows(path, asker)
		p.approve(path)
		run.allows()
	}
}
