package tasksext

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/mcpbridge/internal/listen"
)

const filterName = "taskIds"

type notification struct {
	mcp.ParamsBase
	wireTask
}

func (m methods) offerFeed(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		l := listen.Of(ctx, method)
		switch ids, err := l.Wanted(filterName); {
		case err != nil:
			return nil, err
		case len(ids) == 0:
		case !Declared(ctx):
			return nil, notDeclared()
		default:
			l.Offer(filterName, func(ctx context.Context, out *listen.Outlet) error { return forClient(m.feed(ctx, ids, out)) })
		}
		return next(ctx, method, req)
	}
}

// feed sends each task's state, and then whatever is news. A slow client skips states, but always gets the latest.
func (m methods) feed(ctx context.Context, ids []string, out *listen.Outlet) error {
	known, err := m.store.Known(ctx, ids)
	if err != nil {
		return err
	}
	accept := sync.OnceValue(func() error { return out.Accept(ctx, known) })
	if len(known) == 0 {
		if err := accept(); err != nil {
			return err
		}
		<-ctx.Done() // returning would end the listen's other feeds
		return nil
	}
	told := map[string]string{}
	return m.store.Follow(ctx, known, func(tasks []Task) error {
		// Not sooner, so that a store which refuses to follow does so before the client is told that it listens.
		if err := accept(); err != nil {
			return err
		}
		for _, t := range tasks {
			if news := t.news(); told[t.ID] != news {
				told[t.ID] = news
				if err := out.Send("notifications/tasks", &notification{wireTask: t.wire()}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// news leaves out the poll interval, which a listener has no use for. It needs the TTL, or it would give up on the task.
func (t Task) news() string {
	return fmt.Sprintf("%s %q %q %d", t.Status, t.StatusMessage, slices.Sorted(maps.Keys(t.InputRequests)), t.TTL)
}
