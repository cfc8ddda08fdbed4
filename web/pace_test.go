package web

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestBrowsersAreToldOneToABeat(t *testing.T) {
	for making, beats := range map[int64]time.Duration{0: 0, 1: mostSkipped} {
		synctest.Test(t, func(t *testing.T) {
			p, began := newPacer(), time.Now()
			p.beat, p.room = 30*time.Millisecond, 1
			p.making.Store(making)
			waited := make([]time.Duration, 500)
			var browsers sync.WaitGroup
			for i := range waited {
				browsers.Go(func() {
					p.wait(t.Context())
					waited[i] = time.Since(began)
				})
			}
			browsers.Wait()
			slices.Sort(waited)
			for i, got := range waited[:50] {
				if want := (time.Duration(i)*(beats+1) + beats) * p.beat; got != want {
					t.Fatalf("with %d pages in the making, browser %d waited %s; want %s", making, i, got, want)
				}
			}
			if got := waited[len(waited)-10]; got != longestPace {
				t.Errorf("the end of the queue waited %s; want %s", got, longestPace)
			}
			time.Sleep(time.Second) // for the last beat
		})
	}
}
