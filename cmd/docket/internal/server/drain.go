package server

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"docket/board"
)

const (
	// idleGrace is how long a stopping server waits for connections that have sent nothing yet, which a browser opens ahead of need.
	idleGrace = 3 * time.Second
	// runningGrace is added while requests are running. A write can queue 10 seconds for its lock, and thousands of
	// waits all have their replies to read. Together they stay within the 30 seconds that Kubernetes allows.
	runningGrace = 22 * time.Second
)

// drain takes a server out of service without failing a request.
type drain struct {
	board *board.Board
	// begun is closed by the signal to stop.
	begun   <-chan struct{}
	running atomic.Int64
}

func (d *drain) hasBegun() bool {
	select {
	case <-d.begun:
		return true
	default:
		return false
	}
}

// serveReadiness tells a load balancer whether to send requests here.
func (d *drain) serveReadiness(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if why := d.whyNotReady(r.Context()); why != "" {
		http.Error(w, why, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (d *drain) whyNotReady(ctx context.Context) string {
	if d.hasBegun() {
		return "The server is stopping."
	}
	// Side by side, so that the answer takes no longer than one probe.
	written := make(chan error, 1)
	go func() { written <- d.board.PingWrite(ctx) }()
	if d.board.Ping(ctx) != nil {
		return "The database does not answer."
	}
	if err := <-written; err != nil {
		return "The database takes no writes. " + err.Error()
	}
	return ""
}

func (d *drain) countRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if d.hasBegun() {
			w.Header().Set("Connection", "close") // so that the client reconnects, and a load balancer can send it elsewhere
		}
		d.running.Add(1)
		defer d.running.Add(-1)
		next.ServeHTTP(w, r)
	})
}

// finish ends waits and streams, and returns once the other requests have had their time.
func (d *drain) finish(ctx context.Context, server *http.Server) error {
	idleWithin := func(grace time.Duration) bool {
		ctx, cancel := context.WithTimeout(ctx, grace)
		defer cancel()
		return server.Shutdown(ctx) == nil
	}
	// This runs once the port is closed, so a client whose stream ends cannot come back to this node.
	server.RegisterOnShutdown(d.board.Drain)
	if idleWithin(idleGrace) || d.running.Load() > 0 && idleWithin(runningGrace) {
		return nil
	}
	return server.Close()
}
