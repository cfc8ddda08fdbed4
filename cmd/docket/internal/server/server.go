// Package server puts a board's pages, MCP endpoints, JSON API and A2A agents on one port, and sends its notifications.
//
// [Listen] opens the port, before the board is opened. [Server.Serve] then routes requests, after checking their host name and
// handling proxies, the log and metrics. When its context ends it drains: /readyz fails, and running requests get time to finish.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"docket/board"
	"docket/board/inflight"
	"docket/board/notify"
	"docket/board/outbound"
	"docket/mcpbridge"
	"docket/web"
	"docket/web/a2a"
	"docket/web/api"
)

// Options says what to serve.
type Options struct {
	Board   *board.Board
	Version string
	NoTasks bool
	// Mail is nil without a mail server.
	Mail *notify.Mail
	// SignOn is nil without single sign-on.
	SignOn *web.Provider
	// Allowed holds the private networks that addresses from people and clients may reach.
	Allowed []netip.Prefix
	// NoOAuth turns OAuth off. NoDocuments stops the fetching of OAuth clients' metadata documents, so that clients must register.
	NoOAuth, NoDocuments bool
	// MaxWaits is the board's limit on waits. That many clients can also keep a connection between calls, or 10,000 if it is zero.
	MaxWaits int
	// DrainDelay is how long it serves on after /readyz has begun to say that it is stopping.
	DrainDelay time.Duration
	Logger     *slog.Logger
}

func (s *Server) pages(o Options) *web.Handler {
	pages := web.Options{Board: o.Board, PublicURL: s.URL, OAuth: !o.NoOAuth, Mail: o.Mail != nil, SignOn: o.SignOn, Logger: o.Logger}
	if !o.NoDocuments {
		pages.Documents = outbound.Client(o.Allowed)
	}
	return web.New(pages)
}

func (s *Server) routes(o Options, pages *web.Handler, d *drain, m *metrics) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/readyz", d.serveReadiness)
	tools := mcpbridge.Options{Board: o.Board, PublicURL: s.URL, Version: o.Version, NoTasks: o.NoTasks, Called: m.countCall, Logger: o.Logger}
	if !o.NoOAuth {
		tools.Challenge = pages.Challenge
	}
	bridge := mcpbridge.New(tools)
	mux.Handle("/mcp", bridge)
	mux.Handle("/mcp/", bridge)
	mux.Handle("/api/", api.New(api.Options{Board: o.Board, PublicURL: s.URL, Logger: o.Logger}))
	mux.Handle("/a2a/", a2a.New(a2a.Options{Board: o.Board, PublicURL: s.URL, Version: o.Version, Logger: o.Logger}))
	mux.Handle("/", pages)
	return mux
}

// Serve serves until ctx ends, and then drains.
func (s *Server) Serve(ctx context.Context, o Options) error {
	s.warnAtStart(o.Logger)
	pages := s.pages(o)
	d, m := &drain{board: o.Board, begun: ctx.Done()}, newMetrics()
	routes := inflight.Guard(logRequests(o.Logger, m.measure(s.hosts.guard(s.routes(o, pages, d, m)))))
	server := newHTTPServer(o.Logger, d.countRequests(s.warnOnRequests(o.Logger, s.trustProxies(routes))))
	idle := newIdleConnections(maxIdle + cmp.Or(o.MaxWaits, 10_000))
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		s.headers.track(conn, state)
		idle.track(conn, state)
	}
	var sender sync.WaitGroup
	defer sender.Wait()
	working, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	sender.Go(func() {
		notify.Run(working, o.Board.Notifications, notify.Options{
			PublicURL: s.URL, Mail: o.Mail, Allowed: o.Allowed, Calls: a2a.Pushes(o.Board, s.URL), Logger: o.Logger,
		})
	})
	go pages.CheckProvider(working)
	failed := make(chan error, 2)
	go func() { failed <- server.Serve(s.Listener) }()
	if s.metricsPort != nil {
		o.Logger.Info("serving metrics", "url", "http://"+s.metricsPort.Addr().String()+"/metrics")
		scraped := newHTTPServer(o.Logger, m.handler(o))
		defer scraped.Close()
		go func() { failed <- scraped.Serve(s.metricsPort) }()
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	o.Logger.Info("stopping", "after", o.DrainDelay)
	time.Sleep(o.DrainDelay)
	stopWork()
	return d.finish(context.WithoutCancel(ctx), server)
}

func newHTTPServer(log *slog.Logger, h http.Handler) *http.Server {
	return &http.Server{
		Handler:           h,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTime,
		ReadTimeout:       inflight.MaxBodyTime,
		MaxHeaderBytes:    maxHeaders,
		IdleTimeout:       2 * time.Minute,
		HTTP2: &http.HTTP2Config{
			MaxReadFrameSize: 16 << 10, // the default lets each connection hold 1 MiB of an unfinished frame
			// A reply's own deadline ends it by sending a frame, which cannot leave if the client reads nothing at all.
			WriteByteTimeout: inflight.MaxPieceTime,
		},
	}
}
