// Package mcpbridge serves a board to assistants over MCP. It only translates calls: every rule is in package board.
//
// A request is authenticated by its bearer token and passed to the official SDK, which keeps no state between requests. Each tool
// (tool.go lists them) reads its arguments into a struct, calls the board, and builds its reply with package record.
//
// A call that has to wait, as for a person's answer, is either held open or, if the client supports the MCP Tasks extension, answered
// with a handle: an MCP task that the client polls.
package mcpbridge

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/mcpbridge/internal/listen"
	"docket/mcpbridge/internal/stream"
	"docket/mcpbridge/tasksext"
)

// Options says what to serve.
type Options struct {
	Board *board.Board
	// PublicURL is what the links in replies start with, without a final slash.
	PublicURL string
	// Version is Docket's own, which clients are told.
	Version string
	// NoTasks turns the MCP Tasks extension off, so that every wait is held and none gets a handle.
	NoTasks bool
	// Challenge gives the WWW-Authenticate header for a request without a good token. It is nil if there is no OAuth.
	Challenge func(*http.Request) string
	// Called is told of each call of a tool that exists, with its error code or "". It may be nil.
	Called func(tool string, refusal board.Code)
	// Logger gets internal errors. The default is [slog.Default].
	Logger *slog.Logger
}

type bridge struct {
	board     *board.Board
	site      string
	log       *slog.Logger
	mcp       http.Handler
	challenge func(*http.Request) string
	called    func(string, board.Code)
	running   runningCalls
}

// New returns the handler for /mcp, /mcp/projects/KEY and /mcp/tasks/KEY, and for files and briefs beneath them.
// With ?prompts=1, each also has the tool permission_prompt.
// It leaves checking the Host header to its caller, who knows the names that the server goes by.
func New(o Options) http.Handler {
	b := &bridge{board: o.Board, site: o.PublicURL, challenge: o.Challenge, called: o.Called, log: cmp.Or(o.Logger, slog.Default())}
	b.running.cancel = map[runningCall]context.CancelCauseFunc{}
	plain, prompting := b.newServer(o, tools), b.newServer(o, append(slices.Clip(tools), permissionPrompt))
	serverFor := func(r *http.Request) *mcp.Server {
		if r.URL.Query().Get("prompts") == "1" {
			return prompting
		}
		return plain
	}
	b.mcp = mcp.NewStreamableHTTPHandler(serverFor, &mcp.StreamableHTTPOptions{
		Stateless:       true, // protocol 2026-07-28 needs it, and any node can then serve any call
		StreamKeepAlive: stream.KeepAlive,
		// The SDK's guard would refuse a proxy or a tunnel on the same machine.
		DisableLocalhostProtection: true,
	})
	if o.NoTasks {
		b.mcp = listen.Handler(b.mcp)
	} else {
		b.mcp = tasksext.Handler(b.mcp)
	}

	mux := http.NewServeMux()
	for _, address := range []string{"/mcp", "/mcp/projects/{project}", "/mcp/tasks/{task}"} {
		mux.HandleFunc(address, b.serve)
		mux.HandleFunc(address+"/{$}", b.serve)
	}
	mux.HandleFunc("GET /mcp/attachments/{attachment}", b.serveAttachment)
	mux.HandleFunc("POST /mcp/tasks/{task}/attachments", b.serveTransfer(b.receiveAttachment))
	mux.HandleFunc("GET /mcp/tasks/{task}/brief", b.serveTransfer(b.sendBrief))
	mux.HandleFunc("GET /mcp/tasks/{task}/brief/messages", b.serveTransfer(b.sendMessages))
	mux.HandleFunc("POST /mcp/tasks/{task}/brief/seen", b.serveTransfer(b.receiveSeen))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { b.refuseRequest(w, errAddress) })
	return http.NewCrossOriginProtection().Handler(mux)
}

func (b *bridge) newServer(o Options, tools toolSet) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "docket", Title: "Docket", Version: cmp.Or(o.Version, "dev")}, &mcp.ServerOptions{
		// Set, so that the SDK offers neither logging nor notices of lists that never change.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}, Prompts: &mcp.PromptCapabilities{}},
		Instructions: instructions,
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	for _, t := range tools {
		// The SDK would parse a real schema again for each call, only to look for header annotations. listInOrder shows the real one.
		s.AddTool(&mcp.Tool{Name: t.Name, InputSchema: json.RawMessage(`{"type":"object"}`)}, b.handler(t))
	}
	b.addResources(s)
	addPrompts(s)
	if o.NoTasks {
		s.AddReceivingMiddleware(listen.Serve)
	} else {
		tasksext.Install(s, handles{b})
	}
	s.AddReceivingMiddleware(b.survivePanics, endWithRequest, b.endWithCancel, b.admit, tools.listInOrder, b.listResources, b.offerUpdates)
	return s
}
