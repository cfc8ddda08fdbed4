package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestWorkIsRunOnceThroughAPauseLongerThanItsClaim(t *testing.T) {
	t.Parallel()
	for _, paused := range []string{"the server", "the server and the workers"} {
		t.Run(paused, func(t *testing.T) {
			t.Parallel()
			o := operate(newTeam(t))
			const script = `echo run >> runs; ` + untilGo + `echo finished`
			workers := []runningWorker{o.work(script, "--lease", "4s"), o.work(script, "--lease", "4s")}
			o.holds(2)
			key := o.add("Long")
			o.file("runs")
			o.holds(2) // the idle worker's claim_task, and the wait that renews the other's claim

			sleepers := []*os.Process{o.server.Process}
			if paused != "the server" {
				sleepers = append(sleepers, workers[0].Process, workers[1].Process)
			}
			signal := func(s syscall.Signal) {
				for _, p := range sleepers {
					must(0, p.Signal(s))
				}
			}
			signal(syscall.SIGSTOP)
			time.Sleep(7 * time.Second) // a real process has no clock to move
			signal(syscall.SIGCONT)

			holder := o.card(key).ClaimedBy
			o.release()
			wantIn(t, o.ends(key, "completed").Result, "finished")
			log := workers[0].log.String() + workers[1].log.String()
			if holder != "worker" || strings.Count(log, key+" started") != 1 || o.file("runs") != "run" {
				t.Errorf("after the pause the holder was %q, and the runs were %q", holder, o.file("runs"))
			}
		})
	}
}
