// Package listen serves MCP's subscriptions/listen request, a stream of notifications. The SDK's own version drops filters that it
// does not know, and sends only what happened in its own process.
//
// [Handler] reads the request, middleware offers a [Feed] for each filter that it knows, and [Serve] runs them.
package listen

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"docket/mcpbridge/internal/peek"
	"docket/mcpbridge/internal/stream"
)

// Method is the request that this package serves.
const Method = "subscriptions/listen"

// Listen is one request.
type Listen struct {
	id     json.RawMessage
	filter peek.Object
	stream *stream.Stream
	feeds  map[string]Feed
}

// Feed follows the things that a filter lists until ctx ends. It calls [Outlet.Accept] before it sends anything.
// The first feed to return ends the listen.
type Feed func(ctx context.Context, out *Outlet) error

type key struct{}

// Handler goes in front of the SDK's handler.
func Handler(next http.Handler) http.Handler {
	return stream.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if peek.Method(r) == Method {
			message := peek.Body(r)
			l := &Listen{id: message["id"], filter: message.At("params").At("notifications"), stream: stream.Of(r.Context()), feeds: map[string]Feed{}}
			r = r.WithContext(context.WithValue(r.Context(), key{}, l))
		}
		next.ServeHTTP(w, r)
	}))
}

// Of returns the current listen request. It is nil for any other method, and for a listen without a filter or without [Handler].
func Of(ctx context.Context, method string) *Listen {
	if l, ok := ctx.Value(key{}).(*Listen); ok && method == Method && l.filter != nil {
		return l
	}
	return nil
}

// Wanted is what the request lists under a name in its filter. l may be nil.
func (l *Listen) Wanted(name string) (wanted []string, err error) {
	if l != nil && l.filter[name] != nil && json.Unmarshal(l.filter[name], &wanted) != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "notifications." + name + " must be a list of strings."}
	}
	return wanted, nil
}

// Offer adds the feed for a name in the filter.
func (l *Listen) Offer(name string, f Feed) { l.feeds[name] = f }
