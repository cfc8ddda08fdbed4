package server

import (
	"os"
	"runtime"
	"runtime/debug"
	gometrics "runtime/metrics"
)

// leastGarbage is in bytes.
const leastGarbage = 24 << 20

// PaceCollector has the process collect garbage once there is 24 MB of it, plus a quarter of what is in use. Go's own rule, as much
// as is in use, suits neither end: a small server would collect after every 40 calls, and one with thousands of waits would double.
func PaceCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		pace(100)
	}
}

// pace runs again after each collection.
func pace(percent int) {
	used := []gometrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	gometrics.Read(used)
	// Setting it stops the world, so a small change is not worth it.
	if want := percentFor(used[0].Value.Uint64() + used[1].Value.Uint64()); 8*max(want-percent, percent-want) > percent {
		percent = want
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*byte), pace, percent)
}

// percentFor counts at least 4 MB as in use, as Go does.
func percentFor(used uint64) int {
	return 25 + int(100*leastGarbage/max(used, 4<<20))
}
