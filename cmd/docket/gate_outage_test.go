package main

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"docket/board"
)

func TestAGateWaitsThroughRestarts(t *testing.T) {
	b := newGating(t)
	b.server.kill()
	g := b.gate(deploy...)
	g.log.await(t, "Trying again")
	b.server = b.restart(b.server)
	id := g.asked()

	b.server.kill()
	g.log.await(t, id+"\ndocket: Trying again")
	b.server = b.restart(b.server)

	must(0, b.server.Process.Signal(syscall.SIGTERM))
	must(0, b.server.Wait())
	b.server = b.restart(b.server)
	b.ana.approve(id)
	g.ends(0, "deployed\n")
	b.wantTasks(1)
}

func TestAGateAsksAndCommentsOnceThoughRepliesAreLost(t *testing.T) {
	b := newGating(t)
	var tries sync.Map
	b.behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		count, _ := tries.LoadOrStore(r.URL.Path, new(atomic.Int32))
		switch try := count.(*atomic.Int32).Add(1); {
		case try == 1:
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case try == 2:
			server.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		case try == 3 && r.Method == http.MethodGet:
			http.NotFound(w, r)
		default:
			server.ServeHTTP(w, r)
		}
	})
	g := b.gate(deploy...)
	id := g.asked()
	b.ana.approve(id)
	g.ends(0, "deployed\n")
	b.wantTasks(1)
	if got, want := b.comments(id), "The [approved command]("+b.question(id).URL+") ran, and ended with exit status 0."; got != want {
		t.Errorf("the comments are %q, want %q", got, want)
	}
}

func TestAGateGivesUpOnAnOutageAtItsTimeout(t *testing.T) {
	b := newGating(t)
	b.behind(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	b.gate(append([]string{"--timeout", "1s"}, deploy...)...).ends(124, "", "502", "Not run: the time ran out")
}

func TestAGateKeepsItsCommandsStatusIfTheServerHasGone(t *testing.T) {
	b := newGating(t)
	cmd := b.gateCommand("Deploy?", "--", "sh", "-c", "echo started; cat; exit 3")
	input := must(cmd.StdinPipe())
	g := startGate(t, cmd)
	b.ana.approve(g.asked())
	g.out.await(t, "started")
	b.server.kill()
	must(0, input.Close())
	g.ends(3, "started\n", "the board was not told")
}

func TestTheQuestionOfAKilledGateExpires(t *testing.T) {
	b := newGating(t)
	g := b.gate(append([]string{"--timeout", "10s"}, deploy...)...)
	id := g.asked()
	g.signal(syscall.SIGKILL)
	_ = g.Wait() // it may have timed out first
	if state := b.question(id + "?wait=100").State; state != board.Expired {
		t.Errorf("the question is %s", state)
	}
}
