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

// feed sends each task's state, and then every change. A slow client skips states, but always gets the latest.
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
		// Acknowledge only now, so that if the store refuses to follow, the client gets the error and no acknowledgement.
		if err := accept(); err != nil {
			return err
		}
		for _, t := range tasks {
			if news := t.changeKey(); told[t.ID] != news {
				told[t.ID] = news
				if err := out.Send("notifications/tasks", &notification{wireTask: t.wire()}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// changeKey differs whenever a listener should be told of the task again. It leaves out the poll interval, which a listener has no use
// for. It includes the TTL, or the listener would give up on a task that was renewed.
func (t Task) changeKey() string {
	return fmt.Sprintf("%s %q %q %d", t.Status, t.StatusMessage, slices.Sorted(maps.Keys(t.InputRequests)), t.TTL)
}
