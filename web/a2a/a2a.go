// Package a2a serves each project as an A2A agent, at /a2a/projects/KEY. It only translates: every rule is in package board,
// and nothing is kept in memory between requests, so any node can serve any of them.
//
// A request is authenticated here, and then goes to the official SDK's handler for JSON-RPC or for HTTP+JSON. Those call the
// methods of [handler], which find the caller with [callOf]. Package reply builds what they return.
package a2a

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2asrv"
	sdklog "github.com/a2aproject/a2a-go/v2/log"

	"docket/board"
	"docket/board/account"
	"docket/board/wire"
)

const (
	root = "/a2a/projects/"
	// keepAlive is how often a quiet stream sends a comment, so that proxies leave it open.
	keepAlive = 15 * time.Second
)

// Options says what to serve.
type Options struct {
	Board *board.Board
	// PublicURL is what the addresses in cards and replies start with, without a final slash.
	PublicURL string
	// Version is the program's, for the cards.
	Version string
	// Logger gets internal errors. The default is [slog.Default].
	Logger *slog.Logger
}

// handler implements [a2asrv.RequestHandler].
type handler struct {
	board   *board.Board
	site    string
	version string
	log     *slog.Logger
}

type binding int

const (
	restBinding binding = iota
	jsonRPCBinding
)

// New returns the handler for everything beneath /a2a/. Only a token signs in, so no page of another site can act through it.
// It leaves checking the Host header to its caller.
func New(o Options) http.Handler {
	h := &handler{o.Board, o.PublicURL, cmp.Or(o.Version, "dev"), cmp.Or(o.Logger, slog.Default())}
	options := []a2asrv.TransportOption{a2asrv.WithTransportKeepAlive(keepAlive)}
	jsonRPC, rest := h.serve(jsonRPCBinding, a2asrv.NewJSONRPCHandler(h, options...)), a2asrv.NewRESTHandler(h, options...)
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+root+"{project}"+a2asrv.WellKnownAgentCardPath, h.serveCard)
	mux.Handle(root+"{project}/jsonrpc", jsonRPC)
	mux.Handle(root+"{project}/jsonrpc/{$}", jsonRPC) // some HTTP clients end a base address with a slash
	mux.Handle(root+"{project}/", h.serve(restBinding, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.StripPrefix(root+r.PathValue("project"), rest).ServeHTTP(w, r)
	})))
	return mux
}

// call is one request.
type call struct {
	*handler
	actor   board.Actor
	project string
	// params is the method's arguments as they were written, since the SDK rounds large integers.
	params json.RawMessage
	// listedState is the filter of a list as it was written, since the SDK reads an unknown state as no filter.
	listedState string
	// refusal is set if the reply needs another HTTP status than the SDK would give it. A stream sets it from another goroutine.
	refusal atomic.Pointer[board.Error]
	// resultless is set by a method that succeeded with nothing to return.
	resultless bool
}

type callKey struct{}

// callOf returns the request that a method serves.
func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func (h *handler) serve(b binding, sdk http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		c, err := h.authenticate(r)
		if err != nil {
			h.turnAway(w, r, b, err)
			return
		}
		body, err := wire.ReadBody(r)
		if err != nil {
			h.turnAway(w, r, b, err)
			return
		}
		body, ok := c.prepare(w, r, b, body)
		if !ok {
			return
		}
		// The SDK logs only failed writes, which are the client's doing.
		ctx := sdklog.AttachLogger(context.WithValue(r.Context(), callKey{}, c), slog.New(slog.DiscardHandler))
		r = r.Clone(ctx)
		// Without this, the SDK opens a stream only to refuse inside it.
		r.Header.Add("Accept", "application/json")
		r.Body = io.NopCloser(bytes.NewReader(body))
		sdk.ServeHTTP(&replyWriter{ResponseWriter: w, call: c, binding: b}, r)
	}
}

// authenticate checks the request's token for its project, and counts the request against the token's rate limit.
func (h *handler) authenticate(r *http.Request) (c *call, err error) {
	c = &call{handler: h, project: strings.ToUpper(r.PathValue("project"))}
	c.actor, err = wire.Authenticate(h.board, r, account.Address{Kind: account.APIAddress, Scope: board.Scope{Project: c.project}})
	if err != nil {
		return nil, err
	}
	return c, h.board.Accounts.CheckRateLimit(c.actor)
}
