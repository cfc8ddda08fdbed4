package worker

import (
	"context"
	"sync/atomic"
	"time"

	"docket/cmd/docket/internal/client"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
	// patienceAtStop is how long a worker that was told to stop still tries to reach the server.
	patienceAtStop = 10 * time.Second
)

// outage lets the terminal say once that the server is away, however many calls wait for it.
type outage struct{ atomic.Bool }

// call is for calls that are safe to repeat.
func call[R, A any](ctx context.Context, w *worker, c *client.Client, tool string, arguments A) (reply R, err error) {
	err = w.persist(ctx, func() (err error) {
		reply, err = client.Held[R](ctx, c, tool, arguments)
		return err
	})
	return reply, err
}

// persist repeats a step for as long as the server is away.
func (w *worker) persist(ctx context.Context, step func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := step()
		if ctx.Err() != nil {
			return err
		}
		if !client.MayPass(err) {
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
