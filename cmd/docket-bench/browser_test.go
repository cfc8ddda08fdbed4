package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func tabAt(stamp string, hidden bool) *browser {
	return &browser{hidden: hidden, queued: make(chan struct{}, 1), region: region{project: "WEB", stamp: stamp}}
}

func TestATabReadsAgainOnlyWhenItsOwnStampChanges(t *testing.T) {
	b := tabAt("1", false)
	if b.onStamps(map[string]string{"WEB": "1", "": "9"}); len(b.queued) != 0 {
		t.Fatal("it reads a page that is up to date")
	}
	b.onStamps(map[string]string{"WEB": "2"})
	if b.onStamps(map[string]string{"WEB": "3"}); len(b.queued) != 1 {
		t.Fatal("two changes should share one read")
	}
}

func TestAHiddenTabCatchesUpLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := tabAt("1", true)
		for _, stamp := range []string{"2", "3"} {
			if b.onStamps(map[string]string{"WEB": stamp}); len(b.queued) != 0 {
				t.Fatal("it reads too soon")
			}
			time.Sleep(hiddenDelay / 2)
		}
		if synctest.Wait(); len(b.queued) != 1 {
			t.Fatal("the second change put the read off")
		}
	})
}

func TestARegionIsFoundAsABrowserWouldReadIt(t *testing.T) {
	got, err := findRegion(strings.NewReader(`<main><div id="inbox" data-live="/inbox?a=1&amp;b=2" data-project="" data-stamp="z"><p>`))
	if want := (region{"/inbox?a=1&b=2", "", "z"}); got != want || err != nil {
		t.Errorf("got %v (%v), not %v", got, err, want)
	}
	if _, err := findRegion(strings.NewReader(`<main>Sign in</main>`)); err == nil {
		t.Error("a page without a region passed")
	}
}
