package mcpbridge

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/record"
	"docket/mcpbridge/internal/listen"
)

// offerUpdates is middleware that lets a subscriptions/listen follow resources. Only protocol 2026-07-28 is offered that, since a
// stateless server has no way to send updates in older ones.
func (b *bridge) offerUpdates(next mcp.MethodHandler) mcp.MethodHandler {
	const filterName = "resourceSubscriptions"
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		l := listen.Of(ctx, method)
		if uris, err := l.Wanted(filterName); err != nil {
			return nil, err
		} else if len(uris) > 0 {
			l.Offer(filterName, func(ctx context.Context, out *listen.Outlet) error {
				return b.protocolError(b.feedUpdates(ctx, uris, out))
			})
		}
		result, err := next(ctx, method, req)
		if discovered, ok := result.(*mcp.DiscoverResult); ok && err == nil {
			discovered.Capabilities.Resources = &mcp.ResourceCapabilities{Subscribe: true}
		}
		return result, err
	}
}

func (b *bridge) feedUpdates(ctx context.Context, uris []string, out *listen.Outlet) error {
	accepted := false
	return b.board.FollowChanges(ctx, actorOf(ctx), record.Each(uris, subjectOf), func(changed []board.Scope) error {
		uris := record.Each(changed, uriOf)
		if !accepted {
			accepted = true
			return out.Accept(ctx, uris)
		}
		for _, uri := range uris {
			if err := out.Send("notifications/resources/updated", &mcp.ResourceUpdatedNotificationParams{URI: uri}); err != nil {
				return err
			}
		}
		return nil
	})
}

func uriOf(s board.Scope) string {
	if s.Task != "" {
		return taskURI + s.Task
	}
	return projectURI + s.Project
}
