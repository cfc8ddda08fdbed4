package server

import (
	"runtime"
	gometrics "runtime/metrics"
	"testing"
)

func TestTheCollectorsPaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	PaceCollector()
	settles := func(least, most uint64) {
		t.Helper()
		percent := []gometrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 100 {
			runtime.GC()
			if gometrics.Read(percent); least <= percent[0].Value.Uint64() && percent[0].Value.Uint64() <= most {
				return
			}
		}
		t.Fatalf("garbage may be %d%% of what is in use; want %d to %d", percent[0].Value.Uint64(), least, most)
	}
	settles(200, 625)
	large := make([]byte, 240<<20)
	settles(30, 40)
	runtime.KeepAlive(large)
	settles(200, 625)
}
