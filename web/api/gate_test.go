package api_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"docket/board"
)

const guide = "../../docs/guides/scripts.md"

var script = regexp.MustCompile("(?s)```bash\n(#!.*?)```")

// gate is one run of the manual's script.
type gate struct {
	w              *world
	stdout, stderr bytes.Buffer
	done           chan error
	process        *os.Process
}

var deploy = []string{"Deploy?", "echo", "deployed"}

func (w *world) startGate(args []string, env ...string) *gate {
	t := w.t
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatalf("this test needs %s", program)
		} else if err != nil {
			t.Skipf("this test needs %s", program)
		}
	}
	text, err := os.ReadFile(guide)
	w.ok(err)
	found := script.FindSubmatch(text)
	if found == nil {
		t.Fatalf("%s has no script", guide)
	}
	g, dir := &gate{w: w, done: make(chan error, 1)}, t.TempDir()
	w.ok(os.WriteFile(filepath.Join(dir, "gate"), found[1], 0o600))
	cmd := exec.CommandContext(t.Context(), "bash", append([]string{"gate"}, args...)...)
	// Its own environment keeps out any proxy, and any settings for curl.
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "DOCKET_URL=" + w.server.URL,
		"DOCKET_TOKEN=" + strings.TrimPrefix(w.bot.header.Get("Authorization"), "Bearer "),
	}, env...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &g.stdout, &g.stderr, time.Second
	w.ok(cmd.Start())
	g.process = cmd.Process
	go func() { g.done <- cmd.Wait() }()
	return g
}

// question waits for the one question in Ana's inbox.
func (g *gate) question() board.Question {
	w := g.w
	w.t.Helper()
	var inbox board.Page[board.InboxItem]
	w.until("the gate asks", func() bool {
		var err error
		inbox, err = w.Inbox(w.t.Context(), w.ana.Actor, board.ForMe, board.Paging{})
		w.ok(err)
		return len(inbox.Items) > 0 || len(g.done) > 0
	})
	if len(inbox.Items) != 1 {
		w.t.Fatalf("the gate asked %d questions", len(inbox.Items))
	}
	return inbox.Items[0].Question
}

func (g *gate) wait() error {
	g.w.t.Helper()
	g.w.until("the gate exits", func() bool { return len(g.done) > 0 })
	return <-g.done
}

func (g *gate) runs(printing string) {
	g.w.t.Helper()
	if err := g.wait(); err != nil || g.stdout.String() != printing {
		g.w.t.Errorf("the gate ended with %v and printed %q; want %q\n%s", err, &g.stdout, printing, &g.stderr)
	}
}

func (g *gate) stops(saying string) {
	g.w.t.Helper()
	if err := g.wait(); err == nil || g.stdout.Len() > 0 || !strings.Contains(g.stderr.String(), saying) {
		g.w.t.Errorf("the gate ended with %v and printed %q; want a failure that says %q\n%s", err, &g.stdout, saying, &g.stderr)
	}
}

func TestTheGateGoesOnWhenApprovedAndAsksAfreshEachRun(t *testing.T) {
	w := newWorld(t)
	g := w.startGate(deploy)
	q := g.question()
	w.answer(board.NewAnswer{Question: q.ID})
	g.runs("deployed\n")
	if link := site + "/q/" + q.ID; q.ExactAction != "echo deployed" || !strings.Contains(g.stderr.String(), link) {
		t.Errorf("the gate asked to run %q and said %q; want the command and %s", q.ExactAction, &g.stderr, link)
	}

	g = w.startGate(deploy)
	w.answer(board.NewAnswer{Question: g.question().ID, Decline: true, Note: "Once is enough"})
	g.stops("Once is enough")
}

func TestTheGateStopsUnlessApproved(t *testing.T) {
	for saying, end := range map[string]func(*world, board.Question){
		"declined": func(w *world, q board.Question) {
			w.answer(board.NewAnswer{Question: q.ID, Decline: true, Note: `"approved": true`})
		},
		"expired":   func(w *world, _ board.Question) { w.Clock.Advance(time.Hour) },
		"withdrawn": func(w *world, q board.Question) { w.bot.post("/questions/"+q.ID+"/withdraw", "").is(http.StatusOK) },
		"revoked":   func(w *world, _ board.Question) { w.ok(w.Accounts.Revoke(w.t.Context(), w.ana.Actor, "bot")) },
		"not_found": func(w *world, q board.Question) { w.ok(w.DeleteTask(w.t.Context(), w.ana.Actor, q.Task)) },
	} {
		t.Run(saying, func(t *testing.T) {
			w := newWorld(t)
			g := w.startGate(deploy)
			end(w, g.question())
			g.stops(saying)
		})
	}
}

func TestTheGateStopsWhenItCannotAsk(t *testing.T) {
	w := newWorld(t)
	w.startGate([]string{"Deploy?"}).stops("Give a prompt and a command")
	w.startGate(deploy, "DOCKET_TOKEN=").stops("DOCKET_TOKEN")
	w.startGate(deploy, "DOCKET_PROJECT=OPS").stops("no project")
	for _, page := range []string{"", "<html>Sign in to the proxy</html>", "{}"} {
		w.serve(func(rw http.ResponseWriter, _ *http.Request) { _, _ = rw.Write([]byte(page)) })
		w.startGate(deploy).stops("Not approved")
	}

	w.serve(func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusBadGateway) })
	w.startGate(deploy, "BASH_FUNC_sleep%%=() { :; }").stops("502")
}

func TestTheGateKeepsItsTextsAsText(t *testing.T) {
	w := newWorld(t)
	const text = "-n \"it's\" $(echo run) `echo run` \\n %s *;\n\"}, é"
	g := w.startGate([]string{text, "printf", "[%s]", text, ""})
	q := g.question()
	w.answer(board.NewAnswer{Question: q.ID})
	const printed = "[" + text + "][]"
	g.runs(printed)
	shown, err := exec.CommandContext(t.Context(), "bash", "-c", q.ExactAction).Output()
	if w.ok(err); q.Prompt != text || string(shown) != printed {
		t.Errorf("the person saw %q with %q, which prints %q", q.Prompt, q.ExactAction, shown)
	}
}

func TestTheGateAsksOnceAndWaitsOnThroughLostRepliesAndARestart(t *testing.T) {
	w := newWorld(t)
	var dropped atomic.Int32
	// The port stays ours meanwhile. To the script, any failure of curl is the same.
	down := func(http.ResponseWriter, *http.Request) {
		dropped.Add(1)
		panic(http.ErrAbortHandler)
	}
	untilDropped := func(n int32) { w.until("the gate meets a dead server", func() bool { return dropped.Load() >= n }) }
	live := w.newAPI()
	w.serve(func(rw http.ResponseWriter, r *http.Request) {
		live(httptest.NewRecorder(), r)
		down(rw, r)
	})
	g := w.startGate(deploy)
	untilDropped(2)
	q := g.question()

	waiting := make(chan struct{}, 1)
	w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.serve(down)
			waiting <- struct{}{}
		}
		live(rw, r)
	})
	w.until("the gate waits", func() bool { return len(waiting) > 0 })
	before := dropped.Load()
	w.server.CloseClientConnections()
	untilDropped(before + 1)
	w.Restart(time.Minute)
	w.answer(board.NewAnswer{Question: q.ID})
	w.serve(w.newAPI())
	g.runs("deployed\n")
	w.bot.get("/tasks?query=Deploy").has("tasks.#", "1")
}

func TestAGateThatIsStoppedWithdrawsItsQuestion(t *testing.T) {
	w := newWorld(t)
	var waiting atomic.Bool
	served := w.newAPI()
	w.serve(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		waiting.Store(r.Method == http.MethodGet)
		r.URL.RawQuery = "" // bash heeds a signal only between two waits
		served.ServeHTTP(rw, r)
	}))
	g := w.startGate(deploy)
	w.until("the gate waits", waiting.Load)
	q := g.question()
	w.ok(g.process.Signal(syscall.SIGTERM))
	g.stops("")
	w.bot.get("/questions/"+q.ID).has("question.state", "withdrawn")
}
