package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
)

// A full pipe stalls the gate as Ctrl-S does, just as it says who approved.
func TestAGateInterruptedWhileItsLogIsStalledRunsNothing(t *testing.T) {
	b := newGating(t)
	told := make(chan struct{}, 1)
	b.behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes())
		if r.URL.Query().Has("wait") && strings.Contains(reply.Body.String(), `"approved":true`) {
			told <- struct{}{}
		}
	})
	pipe, stderr, err := os.Pipe()
	must(0, err)
	defer pipe.Close()
	defer stderr.Close()
	g := gateRun{b.gateCommand(deploy...), t, new(output), new(output)}
	g.Stdout, g.Stderr = g.out, stderr
	must(0, g.Start())
	log := bufio.NewReader(pipe)
	id := questionLink.FindStringSubmatch(must(log.ReadString('\n')))[1]
	go func() { _, _ = stderr.Write(make([]byte, 2<<20)) }()
	must(log.ReadByte())

	b.ana.approve(id)
	receive(t, told, "the gate to hear of the approval")
	b.comments(id) // by when it has read that reply
	g.signal(syscall.SIGTERM)
	for pending := true; pending; {
		status := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", g.Process.Pid))))
		pending = !strings.Contains(status, "ShdPnd:\t0000000000000000")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	g.ends(143, "")
	wantIn(t, b.comments(id), "did not run")
}
