package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"docket/board"
)

var interrupts = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}

func TestAnInterruptedGateWithdrawsItsQuestion(t *testing.T) {
	b := newGating(t)
	for _, s := range interrupts {
		g := b.gate(deploy...)
		id := g.asked()
		g.signal(s)
		g.signal(s) // as timeout(1) does
		g.ends(128+int(s), "", "Not run: the gate was stopped by a signal")
		if q := b.question(id); q.State != board.Withdrawn || !strings.Contains(q.Reason, "did not run") {
			t.Errorf("after %v the question is %s: %s", s, q.State, q.Reason)
		}
	}
}

func TestAGateInterruptedWhileItAsksLeavesNoOpenQuestion(t *testing.T) {
	for name, arrivesLate := range map[string]bool{"the reply is late": false, "the request is late": true} {
		t.Run(name, func(t *testing.T) {
			b := newGating(t)
			var held atomic.Bool
			deliveries := make(chan func(), 1)
			b.behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if !isAsking(r) || held.Swap(true) {
					server.ServeHTTP(w, r)
					return
				}
				copied := r.Clone(context.WithoutCancel(r.Context()))
				copied.Body = io.NopCloser(bytes.NewReader(must(io.ReadAll(r.Body))))
				deliveries <- func() { server.ServeHTTP(httptest.NewRecorder(), copied) }
				<-r.Context().Done()
			})
			g := b.gate(deploy...)
			deliver := receive(t, deliveries, "the gate to ask")
			if !arrivesLate {
				deliver()
			}
			g.signal(syscall.SIGTERM)
			g.ends(143, "")
			if arrivesLate {
				deliver()
			}
			if tasks := b.get("/tasks?query=Deploy").Tasks; len(tasks) != 1 || tasks[0].Status != board.Cancelled {
				t.Errorf("want one cancelled task, got %+v", tasks)
			}
		})
	}
}

func TestAnApprovalThatRacesAnInterruptRunsNothing(t *testing.T) {
	b := newGating(t)
	b.behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("wait") {
			<-r.Context().Done() // so that the gate does not hear of the approval
			return
		}
		server.ServeHTTP(w, r)
	})
	g := b.gate(deploy...)
	id := g.asked()
	b.ana.approve(id)
	g.signal(syscall.SIGINT)
	g.ends(130, "", "Not run")
	wantIn(t, b.comments(id), "@Ana", "did not run", "stopped by a signal")
	wantIn(t, b.ana.open("/inbox"), "did not run")
}

func TestAGateThatCannotWithdrawSaysSo(t *testing.T) {
	b := newGating(t)
	g := b.gate(deploy...)
	g.asked()
	b.server.kill()
	g.signal(syscall.SIGTERM)
	g.ends(143, "", "could not be withdrawn")
}

func TestAGateUnderNohupOutlivesItsTerminal(t *testing.T) {
	b := newGating(t)
	b.through = []string{need(t, "nohup")}
	g := b.gate(deploy...)
	id := g.asked()
	g.signal(syscall.SIGHUP)
	b.ana.approve(id)
	g.ends(0, "deployed\n")
}

func TestAGatePassesSignalsOnToItsCommand(t *testing.T) {
	b := newGating(t)
	for _, s := range interrupts {
		g := b.gate("Deploy?", "--", "sh", "-c", "echo started; exec sleep 600")
		b.ana.approve(g.asked())
		g.out.await(t, "started")
		g.signal(s)
		g.ends(128+int(s), "started\n")
		wantIn(t, b.comments(g.asked()), "ended with signal: "+s.String())
	}
}
