package server

import (
	"os"
	"runtime"
	"runtime/debug"
	gometrics "runtime/metrics"
)

// leastGarbage is how many bytes may be allocated between two collections, however small the heap.
const leastGarbage = 24 << 20

// PaceCollector makes Go collect garbage once there is 24 MB of it, plus a quarter of the live heap. It does nothing if
// GOGC or GOMEMLIMIT is set.
//
// No fixed GOGC suits every server. With the default of 100, a small server collects after every 40 calls, which costs about
// a fifth of its speed. With a higher one, a server that holds thousands of waits would need several times their memory.
func PaceCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		adjustGCPercent(100)
	}
}

// adjustGCPercent sets GOGC to suit the live heap, and arranges to run again after the next collection.
func adjustGCPercent(current int) {
	live := []gometrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	gometrics.Read(live)
	want := percentFor(live[0].Value.Uint64() + live[1].Value.Uint64())
	// Setting it pauses every goroutine, so a change of an eighth or less is skipped.
	if 8*max(want-current, current-want) > current {
		debug.SetGCPercent(want)
		current = want
	}
	// Nothing refers to this new object, so the next collection frees it and runs its cleanup.
	runtime.AddCleanup(new(*byte), adjustGCPercent, current)
}

// percentFor returns the GOGC for a live heap: 625 for 4 MB or less, which Go treats alike, and 35 for 240 MB.
func percentFor(live uint64) int {
	return 25 + int(100*leastGarbage/max(live, 4<<20))
}
