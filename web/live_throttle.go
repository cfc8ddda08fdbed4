package web

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// Every browser that is notified of a change fetches its page again. Notifying hundreds at once would leave no processor
// time for assistants' calls and people's answers. So one browser is notified in each interval (20 ms on two cores),
// and intervals are skipped while half the cores are rendering live pages.
const (
	updatesPerCore = 25 // browsers notified in a second
	// maxSkipped limits the intervals skipped for one browser, so that one slow page cannot hold up everybody's.
	maxSkipped = 5
	// maxThrottleWait is short enough that a waiting browser does not take its stream for dead.
	maxThrottleWait = 10 * time.Second
)

type liveThrottle struct {
	interval time.Duration
	slot     chan struct{} // taken by a browser when it is notified, and freed an interval later
	// rendering counts the live pages that are being rendered. From maxRendering on, intervals are skipped.
	rendering    atomic.Int64
	maxRendering int64
}

func newLiveThrottle() *liveThrottle {
	cores := runtime.GOMAXPROCS(0)
	return &liveThrottle{interval: time.Second / time.Duration(updatesPerCore*cores), slot: make(chan struct{}, 1), maxRendering: int64(max(1, cores/2))}
}

// wait returns when one more browser may be notified.
func (t *liveThrottle) wait(ctx context.Context) {
	select {
	case t.slot <- struct{}{}:
	case <-time.After(maxThrottleWait):
		return
	case <-ctx.Done():
		return
	}
	for skipped := 0; skipped < maxSkipped && t.rendering.Load() >= t.maxRendering; skipped++ {
		time.Sleep(t.interval)
	}
	time.AfterFunc(t.interval, func() { <-t.slot })
}
