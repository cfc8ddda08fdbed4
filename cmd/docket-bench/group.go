package main

import (
	"context"
	"sync"
	"time"
)

// group runs goroutines that are all cancelled when one of them fails.
type group struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	all    sync.WaitGroup
}

func newGroup(ctx context.Context) *group {
	g := new(group)
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	return g
}

func (g *group) start(work func(context.Context) error) {
	g.all.Go(func() {
		if err := work(g.ctx); err != nil {
			g.cancel(err)
		}
	})
}

// wait returns the first error, once all have ended.
func (g *group) wait() error {
	g.all.Wait()
	defer g.cancel(nil)
	return context.Cause(g.ctx)
}

// stop cancels work that would run for ever, and waits for it.
func (g *group) stop() {
	g.cancel(nil)
	g.all.Wait()
}

// inParallel runs work(0) to work(n-1) at once, and returns the first error.
func inParallel(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	g := newGroup(ctx)
	for i := range n {
		g.start(func(ctx context.Context) error { return work(ctx, i) })
	}
	return g.wait()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
