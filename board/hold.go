package board

import (
	"context"
	"time"

	"docket/board/internal/refusal"
)

// look reads the database once for a wait. It names what to watch, and can ask to be run again within some time.
type look func(watch func(...topic)) (done bool, within time.Duration, err error)

// hold runs look until it is done or the time is up, and once more at that moment.
func (b *Board) hold(ctx context.Context, s *seat, timeout time.Duration, look look) error {
	if timeout < 0 {
		return Invalid.Errorf("The timeout cannot be negative.")
	}
	return b.holdUntil(ctx, s, time.Now().Add(min(timeout, maxWait)), look)
}

// holdUntil takes the seat only once a look has shown that there is something to wait for, and always leaves it.
func (b *Board) holdUntil(ctx context.Context, s *seat, deadline time.Time, look look) error {
	defer s.leave()
	// What wakes all waits at once only brings their polls forward.
	woken, prodded := make(chan struct{}, 1), make(chan struct{}, 1)
	b.waker.watch(prodded, accessChanged)
	defer b.waker.forget(prodded, map[topic]bool{accessChanged: true})
	watched := map[topic]bool{}
	defer b.waker.forget(woken, watched)
	watch := func(topics ...topic) {
		for _, t := range topics {
			if !watched[t] {
				watched[t] = true
				b.waker.watch(woken, t)
				nudge(woken) // it may have changed between the look's snapshot and now
			}
		}
	}
	for next := look; ; {
		done, within, err := next(watch)
		left := time.Until(deadline)
		if done || err != nil || left <= 0 {
			return err
		}
		if err := s.take(); err != nil {
			return err
		}
		if within > 0 {
			left = min(left, within)
		}
		next, err = b.nextLook(ctx, look, woken, prodded, left)
		if next == nil {
			return err
		}
	}
}

// nextLook blocks until there is a reason to look again, and for no longer than limit. It gives nil if the wait must end.
func (b *Board) nextLook(ctx context.Context, look look, woken, prodded <-chan struct{}, limit time.Duration) (look, error) {
	due, poll := time.After(limit), time.After(pollAmong(b.poll, b.waker.count()))
	var turn turns
	for {
		select {
		case <-woken:
			return look, nil
		case <-due:
			return look, nil
		case <-poll:
			turn = b.turns
		case <-prodded:
			turn = b.turns
		case turn <- struct{}{}:
			return func(watch func(...topic)) (done bool, within time.Duration, err error) {
				turn.during(func() { done, within, err = look(watch) })
				return done, within, err
			}, nil
		case <-b.draining:
			return nil, nil
		case <-ctx.Done():
			return nil, refusal.Wrap(ctx.Err())
		}
	}
}
