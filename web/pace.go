package web

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// Every browser that hears of a change reads its page again. Telling hundreds at once would take all the processors from
// assistants' calls and people's answers, so they are told one to a beat, and beats are skipped while half the processors make pages.
const (
	beatsPerCore = 25 // a second
	// mostSkipped keeps one slow page from holding up everybody's.
	mostSkipped = 5
	// longestPace keeps a browser from taking its stream for dead.
	longestPace = 10 * time.Second
)

type pacer struct {
	beat time.Duration
	turn chan struct{} // holds one from a browser's turn to the next beat
	// making counts the live pages that are being made, of which room leave time for another.
	making atomic.Int64
	room   int64
}

func newPacer() *pacer {
	cores := runtime.GOMAXPROCS(0)
	return &pacer{beat: time.Second / time.Duration(beatsPerCore*cores), turn: make(chan struct{}, 1), room: int64(max(1, cores/2))}
}

// wait returns when one more browser may be told.
func (p *pacer) wait(ctx context.Context) {
	select {
	case p.turn <- struct{}{}:
	case <-time.After(longestPace):
		return
	case <-ctx.Done():
		return
	}
	for skipped := 0; skipped < mostSkipped && p.making.Load() >= p.room; skipped++ {
		time.Sleep(p.beat)
	}
	time.AfterFunc(p.beat, func() { <-p.turn })
}
