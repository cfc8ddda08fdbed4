package mcpbridge

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"docket/board"
	"docket/board/account"
	"docket/board/wire"
)

var errAddress = &board.Error{Code: board.NotFound, Message: "The addresses are /mcp, /mcp/projects/WEB and /mcp/tasks/WEB-12."}

type (
	actorKey struct{}
	// batchKey is set where a request may hold several calls, as older clients' can.
	batchKey struct{}
)

func actorOf(ctx context.Context) board.Actor { return ctx.Value(actorKey{}).(board.Actor) }

func (b *bridge) serve(w http.ResponseWriter, r *http.Request) {
	actor, err := b.authenticate(r, account.MCPAddress)
	var body []byte
	if err == nil {
		// Before the SDK's own reading, so that the limit is refused in Docket's words.
		body, err = wire.ReadBody(r)
	}
	if err == nil {
		err = wire.Deliver(b.board, w, r, actor, func(ctx context.Context, w http.ResponseWriter) error {
			return b.serveBody(context.WithValue(ctx, actorKey{}, actor), w, r, body)
		})
	}
	if err != nil {
		b.refusePost(w, r, err)
	}
}

// serveBody hands an authenticated post to the SDK.
func (b *bridge) serveBody(ctx context.Context, w http.ResponseWriter, r *http.Request, body []byte) error {
	if r.URL.RawQuery != "" {
		ctx = withPlace(ctx, r.URL.Query())
	}
	if wire.IsWorker(r) {
		ctx = context.WithValue(ctx, workerKey{}, true)
	}
	if known := r.Header.Get(wire.KnownSpentHeader); known != "" {
		ctx = context.WithValue(ctx, knownSpentKey{}, known)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		ctx = context.WithValue(ctx, batchKey{}, true)
	}
	ctx, body, err := b.nameCalls(ctx, w, r.Header.Get(sessionHeader), body)
	if err != nil {
		return err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	b.mcp.ServeHTTP(w, r.WithContext(ctx))
	return nil
}

func (b *bridge) refusePost(w http.ResponseWriter, r *http.Request, err error) {
	status := wire.Refuse(w.Header(), err)
	if status == http.StatusUnauthorized && b.challenge != nil {
		w.Header().Set("WWW-Authenticate", b.challenge(r))
	}
	http.Error(w, b.explain(err), status)
}

func (b *bridge) authenticate(r *http.Request, kind account.AddressKind) (board.Actor, error) {
	return wire.Authenticate(b.board, r, account.Address{Kind: kind, Scope: board.Scope{Project: r.PathValue("project"), Task: r.PathValue("task")}})
}
