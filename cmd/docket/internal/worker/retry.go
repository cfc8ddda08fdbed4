package worker

import (
	"context"
	"sync/atomic"
	"time"

	"docket/cmd/docket/internal/client"
)

const (
	firstRetryDelay = 100 * time.Millisecond
	maxRetryDelay   = 2 * time.Second
	// shutdownTimeout is how long a worker that was told to stop still tries to reach the server.
	shutdownTimeout = 10 * time.Second
)

// outage is true while the server is unreachable, so that the log says so once, however many calls are retrying.
type outage struct{ atomic.Bool }

// call calls a tool, and retries while the server is away. Use it only for calls that are safe to repeat.
func call[R, A any](ctx context.Context, w *worker, c *client.Client, tool string, arguments A) (reply R, err error) {
	err = w.retry(ctx, func() (err error) {
		reply, err = client.Held[R](ctx, c, tool, arguments)
		return err
	})
	return reply, err
}

// retry repeats a step until it succeeds, fails for good, or ctx ends. It waits 100 ms at first, doubling up to 2 seconds.
func (w *worker) retry(ctx context.Context, step func() error) error {
	for pause := firstRetryDelay; ; pause = min(2*pause, maxRetryDelay) {
		err := step()
		if ctx.Err() != nil {
			return err
		}
		if !client.IsTransient(err) {
			if w.outage.Swap(false) {
				w.log.Print("The server is back.")
			}
			return err
		}
		if !w.outage.Swap(true) {
			w.log.Printf("Waiting for the server: %v", err)
		}
		if !client.Sleep(ctx, pause) {
			return err
		}
	}
}
