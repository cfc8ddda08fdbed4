// Package api serves a board as JSON over HTTP, at /api/v1. It only translates requests: every rule is in package board.
//
// route.go lists the routes. A request is authenticated by its bearer token, its query or body is read into the handler's struct of
// arguments, and the handler calls the board. Replies are the records that the MCP tools use, and errors are RFC 9457 problems.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"docket/board"
	"docket/board/account"
	"docket/board/download"
	"docket/board/wire"
	"docket/board/wire/record"
)

const root = "/api/v1"

// Options says what to serve.
type Options struct {
	Board *board.Board
	// PublicURL is what the links in replies start with, without a final slash.
	PublicURL string
	// Logger gets internal errors. The default is [slog.Default].
	Logger *slog.Logger
}

type server struct {
	exports download.Exports
	board   *board.Board
	site    string
	log     *slog.Logger
	// document gives the OpenAPI document, which is built when it is first asked for.
	document func() []byte
}

// New returns the handler for everything beneath /api/. Only a token signs in, so no page of another site can act through it.
// It leaves checking the Host header to its caller, who knows the names that the server goes by.
func New(o Options) http.Handler {
	s := &server{board: o.Board, site: o.PublicURL, log: cmp.Or(o.Logger, slog.Default()), document: sync.OnceValue(buildDocument)}
	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, r := range routes {
		mux.HandleFunc(r.method+" "+root+r.path, s.handler(r))
		if methods[r.path] = append(methods[r.path], r.method); r.method == http.MethodGet {
			methods[r.path] = append(methods[r.path], http.MethodHead)
		}
	}
	// The mux's own refusals would be plain text.
	for path, allowed := range methods {
		mux.HandleFunc(root+path, refuseMethod(strings.Join(allowed, ", ")))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.refuse(w, r, errAddress) })
	return mux
}

func (s *server) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{server: s, w: w, r: r, records: record.Whole(s.site)}
		var err error
		if !route.public {
			err = c.authenticate()
		}
		if err == nil && route.method != http.MethodGet && r.Header.Get("If-Match") != "" {
			// If the header were ignored, the client would believe that it guards the write.
			err = invalid("If-Match is not taken, since tags are weak. To guard an edit, give the task's version.")
		}
		if err == nil {
			err = wire.Deliver(s.board, w, r, c.actor, func(ctx context.Context, w http.ResponseWriter) error {
				c.w, c.r = w, r.WithContext(ctx)
				return route.run(ctx, c)
			})
		}
		if err != nil {
			s.refuse(w, r, err)
		}
	}
}

// call is one request.
type call struct {
	*server
	w       http.ResponseWriter
	r       *http.Request
	actor   board.Actor
	records *record.Maker
	// messages holds the caller's unseen messages on the tasks that the reply is about.
	messages []board.Message
}

// authenticate checks the request's token, and counts the request against that token's rate limit.
func (c *call) authenticate() (err error) {
	if c.actor, err = wire.Authenticate(c.board, c.r, account.Address{Kind: account.APIAddress}); err != nil {
		return err
	}
	return c.board.Accounts.CheckRateLimit(c.actor)
}

// isHead reports whether this is a HEAD request. Its reply has no body, so it must not mark a question's answer as collected.
func (c *call) isHead() bool { return c.r.Method == http.MethodHead }
