package store

import (
	"context"
	"sync"
	"time"
)

// jobs holds the runs of [Store.SingleFlight] that are in progress, by name.
type jobs struct {
	mu      sync.Mutex
	running map[string]*job
}

type job struct {
	deadline time.Time
	done     chan struct{}
	err      error
}

// SingleFlight runs work in the background and waits for it. If work of the same name is already running, it waits for that run
// instead, so that a slow database is not sent the same query many times. It stops waiting timeout after the run began, and
// reports whether the run had ended. The run goes on either way.
func (s *Store) SingleFlight(ctx context.Context, name string, timeout time.Duration, work func(context.Context) error) (ended bool, _ error) {
	run := s.jobs.start(context.WithoutCancel(ctx), name, timeout, work)
	select {
	case <-run.done:
		return true, run.err
	case <-time.After(time.Until(run.deadline)):
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (j *jobs) start(ctx context.Context, name string, timeout time.Duration, work func(context.Context) error) *job {
	j.mu.Lock()
	defer j.mu.Unlock()
	if run := j.running[name]; run != nil {
		return run
	}
	if j.running == nil {
		j.running = map[string]*job{}
	}
	run := &job{deadline: time.Now().Add(timeout), done: make(chan struct{})}
	j.running[name] = run
	go func() {
		run.err = work(ctx)
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.running, name)
		close(run.done)
	}()
	return run
}
