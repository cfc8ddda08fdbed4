package wake

import (
	"context"
	"time"

	"docket/board/internal/refusal"
)

// MaxWait is the longest that [Hub.Hold] holds a call.
const MaxWait = 240 * time.Second

// Check reads the database once for a wait, and reports whether the wait is over. It calls watch with the topics whose changes
// could end the wait. If it returns a within above zero, it is run again within that time even if nothing wakes it.
type Check func(watch func(...Topic)) (done bool, within time.Duration, err error)

// Hold runs check, and again whenever something may have changed, until it is done or the timeout passes. It checks a last
// time at the timeout, which is at most [MaxWait]. Running out of time is no error.
func (h *Hub) Hold(ctx context.Context, s *Slot, timeout time.Duration, check Check) error {
	if timeout < 0 {
		return refusal.Invalid.Errorf("The timeout cannot be negative.")
	}
	return h.HoldUntil(ctx, s, time.Now().Add(min(timeout, MaxWait)), check)
}

// HoldUntil is [Hub.Hold] with any deadline. It takes the slot only once a check has shown that there is something
// to wait for, so a full server still answers calls that need no wait. It always releases the slot.
func (h *Hub) HoldUntil(ctx context.Context, s *Slot, deadline time.Time, check Check) error {
	defer s.Release()
	// A change of access can concern every wait. To keep them from all querying at once, it triggers a poll, which goes through
	// pollLimiter, and not an immediate check.
	woken, pollNow := make(chan struct{}, 1), make(chan struct{}, 1)
	access := map[Topic]bool{AccessChanged: true}
	if s != nil {
		for _, t := range s.access {
			access[t] = true
		}
	}
	for t := range access {
		h.Watch(pollNow, t)
	}
	defer h.unwatch(pollNow, access)
	watched := map[Topic]bool{}
	defer h.unwatch(woken, watched)
	watch := func(topics ...Topic) {
		for _, t := range topics {
			if !watched[t] {
				watched[t] = true
				h.Watch(woken, t)
				Signal(woken) // it may have changed between the check's snapshot and now
			}
		}
	}
	for next := check; ; {
		done, within, err := next(watch)
		left := time.Until(deadline)
		if done || err != nil || left <= 0 {
			return err
		}
		if err := s.Take(); err != nil {
			return err
		}
		if within > 0 {
			left = min(left, within)
		}
		next, err = h.nextCheck(ctx, check, woken, pollNow, left)
		if next == nil {
			return err
		}
	}
}

// nextCheck blocks until there is a reason to check again, and for no longer than limit. It returns the check to run, which
// for a poll is wrapped to free its place in pollLimiter. It returns nil if the hub is draining or ctx has ended.
func (h *Hub) nextCheck(ctx context.Context, check Check, woken, pollNow <-chan struct{}, limit time.Duration) (Check, error) {
	due, poll := time.After(limit), time.After(PollInterval(h.PollEvery, h.Count()))
	var limiter Limiter // nil, and so never ready, until a poll is due
	for {
		select {
		case <-woken:
			return check, nil
		case <-due:
			return check, nil
		case <-poll:
			limiter = h.pollLimiter
		case <-pollNow:
			limiter = h.pollLimiter
		case limiter <- struct{}{}:
			return func(watch func(...Topic)) (done bool, within time.Duration, err error) {
				limiter.run(func() { done, within, err = check(watch) })
				return done, within, err
			}, nil
		case <-h.draining:
			return nil, nil
		case <-ctx.Done():
			return nil, refusal.Wrap(ctx.Err())
		}
	}
}
