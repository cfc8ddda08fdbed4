package web

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestOneBrowserIsNotifiedInEachInterval(t *testing.T) {
	for rendering, skipped := range map[int64]time.Duration{0: 0, 1: maxSkipped} {
		synctest.Test(t, func(t *testing.T) {
			throttle, began := newLiveThrottle(), time.Now()
			throttle.interval, throttle.maxRendering = 30*time.Millisecond, 1
			throttle.rendering.Store(rendering)
			waited := make([]time.Duration, 500)
			var browsers sync.WaitGroup
			for i := range waited {
				browsers.Go(func() {
					throttle.wait(t.Context())
					waited[i] = time.Since(began)
				})
			}
			browsers.Wait()
			slices.Sort(waited)
			for i, got := range waited[:50] {
				if want := (time.Duration(i)*(skipped+1) + skipped) * throttle.interval; got != want {
					t.Fatalf("with %d pages being rendered, browser %d waited %s; want %s", rendering, i, got, want)
				}
			}
			if got := waited[len(waited)-10]; got != maxThrottleWait {
				t.Errorf("the end of the queue waited %s; want %s", got, maxThrottleWait)
			}
			time.Sleep(time.Second) // for the last interval
		})
	}
}
