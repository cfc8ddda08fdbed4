package listen

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/mcpbridge/internal/stream"
)

// Serve is the middleware that answers a listen for which feeds were offered. It goes inside those that offer them.
func Serve(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		l := Of(ctx, method)
		if l == nil || len(l.feeds) == 0 {
			return next(ctx, method, req)
		}
		if err := l.run(ctx); err != nil {
			return nil, err
		}
		return &mcp.SubscriptionsListenResult{Meta: l.meta()}, nil
	}
}

func (l *Listen) meta() mcp.Meta { return mcp.Meta{mcp.MetaKeySubscriptionID: l.id} }

// feedResult is how a feed returned.
type feedResult struct {
	err   error
	panic string
}

// result passes a feed's panic on to the goroutine of the request, where the server can recover it.
func (e feedResult) result() error {
	if e.panic != "" {
		panic(e.panic)
	}
	return e.err
}

func (l *Listen) run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(l.stream.Request, stop)()

	ack := &acknowledgement{Notifications: map[string][]string{}}
	ended, acknowledged := make(chan feedResult, len(l.feeds)), make(chan struct{})
	for name, feed := range l.feeds {
		out := &Outlet{listen: l, accepted: make(chan []string, 1), acknowledged: acknowledged}
		running.Go(func() { ended <- out.run(ctx, feed) })
		select {
		case e := <-ended:
			return e.result()
		case accepted := <-out.accepted:
			if len(accepted) > 0 {
				ack.Notifications[name] = accepted
			}
		}
	}
	if err := l.send("notifications/subscriptions/acknowledged", ack); err != nil || len(ack.Notifications) == 0 {
		return err
	}
	close(acknowledged)
	for alive := time.Tick(stream.KeepAlive); ; {
		select {
		case e := <-ended:
			return inStream(e.result())
		case <-alive:
			if err := l.stream.Comment(); err != nil {
				return err
			}
		}
	}
}

// inStream gives an error a code that the SDK sends as an event. It answers some others with an HTTP status
// and bare JSON, not knowing that the stream has begun.
func inStream(err error) error {
	if err == nil {
		return nil
	}
	return &jsonrpc.Error{Code: -31000, Message: err.Error()}
}

type acknowledgement struct {
	mcp.ParamsBase
	Notifications map[string][]string `json:"notifications"`
}

func (l *Listen) send(method string, params mcp.Params) error {
	params.SetMeta(l.meta())
	message, err := json.Marshal(struct {
		Version string     `json:"jsonrpc"`
		Method  string     `json:"method"`
		Params  mcp.Params `json:"params"`
	}{"2.0", method, params})
	if err != nil {
		return err
	}
	if l.stream.Send(message) != nil {
		return context.Canceled // the client is gone, which is no fault
	}
	return nil
}

// Outlet is where a feed writes its notifications to the client.
type Outlet struct {
	listen       *Listen
	accepted     chan []string
	acknowledged <-chan struct{}
}

func (o *Outlet) run(ctx context.Context, feed Feed) (e feedResult) {
	defer func() {
		if p := recover(); p != nil {
			e.panic = fmt.Sprintf("%v\n%s", p, debug.Stack())
		}
	}()
	return feedResult{err: feed(ctx, o)}
}

// Accept says what the feed will report on, and returns once the client has been told. Call it once.
func (o *Outlet) Accept(ctx context.Context, accepted []string) error {
	o.accepted <- accepted
	select {
	case <-o.acknowledged:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Send writes a notification. A client that reads slowly holds up only this call.
func (o *Outlet) Send(method string, params mcp.Params) error { return o.listen.send(method, params) }
