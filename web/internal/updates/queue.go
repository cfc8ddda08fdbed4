// Package updates queues the reads with which browsers update their open pages.
//
// One change makes every browser that shows it read its page again. Serving hundreds at once would leave no processor time for
// assistants' calls and people's answers, so only a few run at a time. While they wait, those that want the same page become one.
//
// Nothing is cached. A read is shared only by those who asked before it began, so it has every change that their own would have
// had, whichever node made it.
package updates

import (
	"context"
	"sync"
	"time"
)

// maxTurn is how long a read holds its place, so that one slow page or browser cannot hold up everybody's.
const maxTurn = 100 * time.Millisecond

// Queue runs reads in the order of their arrival. K names a read that can be shared, and R is its result.
type Queue[K comparable, R any] struct {
	places chan struct{}

	mu      sync.Mutex
	waiting map[K]*shared[R] // those that have not begun
}

type shared[R any] struct {
	done   chan struct{}
	result R
	err    error
}

// NewQueue returns a queue that runs atOnce reads at a time.
func NewQueue[K comparable, R any](atOnce int) *Queue[K, R] {
	return &Queue[K, R]{places: make(chan struct{}, atOnce), waiting: map[K]*shared[R]{}}
}

// Run runs read when its turn comes.
func (q *Queue[K, R]) Run(ctx context.Context, read func() error) error {
	select {
	case q.places <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	free := sync.OnceFunc(func() { <-q.places })
	defer free()
	defer time.AfterFunc(maxTurn, free).Stop()
	return read()
}

// Share is [Queue.Run] for a read whose result depends only on key. If another with that key is waiting, it returns that one's
// result, which nobody may change. A failure is never shared: those who had joined then queue again.
func (q *Queue[K, R]) Share(ctx context.Context, key K, read func() (R, error)) (none R, _ error) {
	for {
		s, leads := q.join(key)
		if leads {
			q.lead(ctx, key, s, read)
			return s.result, s.err
		}
		select {
		case <-s.done:
			if s.err == nil {
				return s.result, nil
			}
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

func (q *Queue[K, R]) join(key K) (s *shared[R], leads bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if s = q.waiting[key]; s != nil {
		return s, false
	}
	s = &shared[R]{done: make(chan struct{}), err: context.Canceled} // the error stays if the read panics
	q.waiting[key] = s
	return s, true
}

func (q *Queue[K, R]) lead(ctx context.Context, key K, s *shared[R], read func() (R, error)) {
	stopJoining := sync.OnceFunc(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.waiting, key)
	})
	defer close(s.done)
	defer stopJoining()
	s.err = q.Run(ctx, func() (err error) {
		stopJoining()
		s.result, err = read()
		return err
	})
}
