package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

func TestAGateRunsAnApprovedCommandWithItsInputOutputAndStatus(t *testing.T) {
	b := newGating(t)
	cmd := b.gateCommand("Deploy 2.0?", "--", "sh", "-c", "cat; echo warned >&2; exit 7")
	cmd.Stdin = strings.NewReader("for the command\n")
	g := startGate(t, cmd)
	id := g.asked()
	q := b.question(id)
	if q.Kind != board.Approval || q.Permission || q.Editable || q.ExpiresAt.IsZero() || q.Prompt != "Deploy 2.0?" ||
		q.ExactAction != "sh -c 'cat; echo warned >&2; exit 7'" {
		t.Errorf("the gate asked %+v", q)
	}
	wantIn(t, b.ana.open("/q/"+id), must(os.Hostname()), must(filepath.EvalSymlinks(b.dir)), need(t, "sh"))
	if g.out.String() != "" {
		t.Errorf("before any approval the gate printed %q", g.out)
	}
	b.ana.approve(id)
	g.ends(7, "for the command\n", "Approved by Ana.\nwarned\n")
	wantIn(t, b.comments(id), "ran, and ended with exit status 7.")
}

func TestAGateShowsExactlyTheArgumentsThatRun(t *testing.T) {
	b := newGating(t)
	texts := []string{"", "a b", `"it's"`, "$(echo run) `echo run` $HOME", "*", "~", "a;b", "two\nlines\r", `\n`, "\u202eright", "é", "\xff", "--", "--url", "-h"}
	g := b.gate(append([]string{"Print?", "--", "printf", "[%s]"}, texts...)...)
	id := g.asked()
	b.ana.approve(id)
	printed := "[" + strings.Join(texts, "][") + "]"
	g.ends(0, printed)

	action := b.question(id).ExactAction
	if strings.ContainsAny(action, "\n\r\u202e") {
		t.Errorf("%q holds characters that a person cannot see", action)
	}
	bash := exec.CommandContext(t.Context(), need(t, "bash"), "-c", action)
	bash.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	if read := string(must(bash.Output())); read != printed {
		t.Errorf("the person saw %s, which prints %q", action, read)
	}
}

func TestAGatesCommandDoesNotGetItsToken(t *testing.T) {
	b := newGating(t)
	b.env = append(b.env, "HEADER=Bearer "+b.secret, "REGION=north")
	g := b.gate("Deploy?", "--", "sh", "-c", `echo "${DOCKET_TOKEN-none} ${HEADER-none} $REGION"`)
	b.ana.approve(g.asked())
	g.ends(0, "none none north\n")
}

func TestEachGateGetsAQuestionOfItsOwn(t *testing.T) {
	b := newGating(t)
	first, second := b.gate(deploy...), b.gate(deploy...)
	if first.asked() == second.asked() {
		t.Fatal("two gates share a question")
	}
	b.ana.approve(first.asked())
	first.ends(0, "deployed\n")

	later := b.gate(deploy...)
	for _, g := range []gateRun{second, later} {
		b.ana.submit("/q/"+g.asked(), url.Values{"decision": {"decline"}, "note": {"Once is\n\x1b[2Jenough."}})
		g.ends(122, "", "Not run: declined by Ana: Once is  [2Jenough.\n")
	}
	b.wantTasks(3)
}

func TestAGateRunsNothingOnceItsQuestionIsOver(t *testing.T) {
	b := newGating(t)
	g := b.gate(append([]string{"--timeout", "1s"}, deploy...)...)
	g.ends(124, "", "Not run: the ")

	g = b.gate(deploy...)
	script{b.server.url, b.secret}.do(t, apiCall{path: "/questions/" + g.asked() + "/withdraw", body: object{"reason": "Wrong build."}})
	g.ends(123, "", "Not run: the question was withdrawn. Wrong build.")

	g = b.gate(deploy...)
	g.asked()
	b.run("token", "revoke", "claude")
	g.ends(125, "", "Not run: forbidden", "revoked")
}

func TestAGateRunsNothingOnAnApprovalOfAnotherText(t *testing.T) {
	b := newGating(t)
	b.behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		_, _ = w.Write(bytes.ReplaceAll(reply.Body.Bytes(), []byte("echo deployed"), []byte("echo tested")))
	})
	g := b.gate(deploy...)
	b.ana.approve(g.asked())
	g.ends(125, "", "does not approve this command")
	wantIn(t, b.comments(g.asked()), "did not run")
}

func TestAGateSaysSoIfTheApprovedCommandCannotStart(t *testing.T) {
	b := newGating(t)
	program := filepath.Join(b.dir, "deploy")
	must(0, os.Symlink(need(t, "true"), program))
	g := b.gate("Deploy?", "--", "./deploy")
	id := g.asked()
	must(0, os.Remove(program))
	b.ana.approve(id)
	g.ends(127, "", "Not run: cannot run ./deploy")
	wantIn(t, b.comments(id), "@Ana", "did not run", "cannot run ./deploy")
}

func TestAGateAsksWhereItsTokenOrAddressSays(t *testing.T) {
	b := newGating(t)
	b.run("project", "add", "OPS", "--name", "Operations")
	b.gate(deploy...).ends(125, "", "--project", "OPS", "WEB")
	task := script{b.server.url, b.secret}.do(t, apiCall{path: "/tasks", body: object{"title": "Release", "project": "WEB"}}).Task.Key

	asksOn := func(want string, flags ...string) {
		t.Helper()
		g := b.gate(append(flags, deploy...)...)
		if got := b.question(g.asked()).Task; got != want {
			t.Errorf("the gate asked on %s, want %s", got, want)
		}
		b.ana.approve(g.asked())
		g.ends(0, "deployed\n")
		wantIn(t, b.comments(g.asked()), "exit status 0")
	}
	asksOn("OPS-1", "--project", "ops")
	b.address = b.server.url + "/mcp/projects/OPS"
	asksOn("OPS-2")
	b.address = b.server.url + "/mcp/tasks/" + task
	asksOn(task)
	b.address, b.secret = b.server.url, b.token("project", "--project", "OPS")
	asksOn("OPS-3")
	b.secret = b.token("task", "--task", task)
	asksOn(task)
}

func TestAGateStopsWhenItsClaimedTaskIsCancelled(t *testing.T) {
	b := newGating(t)
	holder := script{b.server.url, b.secret}
	task := holder.do(t, apiCall{path: "/tasks", body: object{"title": "Release"}}).Task.Key
	b.secret = holder.do(t, apiCall{path: "/claims", body: object{"task": task, "with_token": true}}).Token
	g := b.gate(deploy...)
	id := g.asked()
	script{b.server.url, b.token("other")}.do(t, apiCall{path: "/tasks/" + task + "/cancel", body: object{}})
	g.ends(123, "", "Not run: ")
	if state := b.question(id).State; state != board.Withdrawn {
		t.Errorf("the question is %s", state)
	}
}

func TestAGateThatIsMisusedAsksNothing(t *testing.T) {
	b := newGating(t)
	must(0, os.WriteFile(filepath.Join(b.dir, "notes"), nil, 0o600))
	refuses := func(status int, says string, args ...string) {
		t.Helper()
		g := b.gate(args...)
		if g.ends(status, "", says); strings.Count(g.log.String(), "\n") != 1 {
			t.Errorf("%q: want one line, got %q", args, g.log)
		}
	}
	for _, args := range [][]string{{}, {"Deploy?"}, {"Deploy?", "echo", "deployed"}, {"--", "echo", "deployed"}, {"Deploy", "now?", "--", "true"}} {
		refuses(125, "give one prompt, then --, then the command", args...)
	}
	refuses(125, "the prompt is empty", " ", "--", "true")
	refuses(125, "give the command to run after --", "Deploy?", "--")
	refuses(125, "the limit is 1000", strings.Repeat("long ", 300), "--", "true")
	for _, timeout := range []string{"0", "-1h", "10ms", "9000h", "soon", "60"} {
		refuses(125, "--timeout", slices.Concat([]string{"--timeout=" + timeout}, deploy)...)
	}
	refuses(125, `no project "OPS"`, "Deploy?", "--project", "OPS", "--", "true")
	refuses(125, "the gate's own token", "Deploy?", "--", "echo", "Bearer "+b.secret)
	refuses(125, "the gate's own token", b.secret, "--", "true")
	refuses(127, "cannot run no-such-program", "Deploy?", "--", "no-such-program")
	refuses(126, "cannot run ./notes", "Deploy?", "--", "./notes")

	for token, says := range map[string]string{b.token("reader", "--read-only"): "read-only", "": "DOCKET_TOKEN", "dkt_unknown": "401"} {
		writer := b.secret
		b.secret = token
		refuses(125, says, deploy...)
		b.secret = writer
	}
	b.behind(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		_, _ = w.Write([]byte("<p>Sign in to the proxy"))
	})
	refuses(125, "Check --url", deploy...)
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	b.address = untrusted.URL
	refuses(125, "certificate", deploy...)
	b.wantTasks(0)
}
