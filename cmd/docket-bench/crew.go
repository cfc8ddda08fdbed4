package main

import (
	"context"
	"sync"
	"time"
)

// crew is goroutines that all stop when one of them fails.
type crew struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	all    sync.WaitGroup
}

func newCrew(ctx context.Context) *crew {
	c := new(crew)
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	return c
}

func (c *crew) start(work func(context.Context) error) {
	c.all.Go(func() {
		if err := work(c.ctx); err != nil {
			c.cancel(err)
		}
	})
}

// wait gives the first failure.
func (c *crew) wait() error {
	c.all.Wait()
	defer c.cancel(nil)
	return context.Cause(c.ctx)
}

// dismiss stops work that has no end of its own.
func (c *crew) dismiss() {
	c.cancel(nil)
	c.all.Wait()
}

// together runs work for each number below n at once.
func together(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	c := newCrew(ctx)
	for i := range n {
		c.start(func(ctx context.Context) error { return work(ctx, i) })
	}
	return c.wait()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
