package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	linesPerSecond = 20
	// callPause is the time between the other calls that are timed.
	callPause = 10 * time.Millisecond
)

// logs measures a worker whose runs all log, each with a page open. It then lets one log grow, and compares memory.
func (b *bench) logs(ctx context.Context) (table, error) {
	db, err := b.copyOf(ctx, b.Medium)
	if err != nil {
		return table{}, err
	}
	tokens, err := b.Docket.addAssistants(ctx, db, 2)
	if err != nil {
		return table{}, err
	}
	s, err := b.Docket.serve(ctx, db, "--rate-limit", "200") // the default, within which one worker's logs must fit
	if err != nil {
		return table{}, err
	}
	defer s.stop()
	caller := s.client(tokens[0])
	w, err := b.startLoggingWorker(ctx, s, caller, tokens[1])
	if err != nil {
		return table{}, err
	}
	defer w.stop()

	b.logf("logs: %d runs are logging", b.Runs)
	serverBefore, _ := s.cpu()
	workerBefore, _ := w.cpu()
	delays, calls, err := b.timeLines(ctx, w.runs, caller)
	if err != nil {
		return table{}, err
	}
	t := table{title: fmt.Sprintf("%d runs, each with %d lines a second and an open page", b.Runs, linesPerSecond), columns: []string{""}}
	t.add("from line to page, p50", target{}, millis(median(delays)))
	t.add("from line to page, p99", target{}, millis(percentile(delays, 99)))
	t.add("from line to page, slowest", judge("under 1 s", percentile(delays, 100) < time.Second), millis(percentile(delays, 100)))
	t.add("other calls, p50", target{}, millis(median(calls)))
	t.add("other calls, p99", judge("under 50 ms", percentile(calls, 99) < 50*time.Millisecond), millis(percentile(calls, 99)))
	t.note("%s lines and %s calls were timed.", count(len(delays)), count(len(calls)))
	workerAfter, _ := w.cpu()
	if serverAfter, known := s.cpu(); known {
		t.note("In those %s the server used %s of CPU, and the worker %s.", b.Duration, serverAfter-serverBefore, workerAfter-workerBefore)
	}
	return t, b.growLog(ctx, &t, w, s)
}

// timeLines has every run log for --duration. It returns how long each line took to reach its page, and the times of one
// client's calls meanwhile.
func (b *bench) timeLines(ctx context.Context, runs []*loggingRun, caller *client) (delays, calls []time.Duration, _ error) {
	lines := max(1, int(b.Duration.Seconds()*linesPerSecond))
	ctx, cancel := context.WithTimeoutCause(ctx, b.Duration+time.Minute, errLinesMissing)
	defer cancel()
	g, seen := newGroup(ctx), make([][]time.Duration, len(runs))
	for i, r := range runs {
		g.start(func(ctx context.Context) error { return r.printTimes(ctx, lines) })
		g.start(func(ctx context.Context) (err error) {
			// Real pages do not poll in step.
			if err := sleep(ctx, pollPause*time.Duration(i)/time.Duration(len(runs))); err != nil {
				return err
			}
			seen[i], err = r.followTimes(ctx, lines)
			return err
		})
	}
	g.start(func(ctx context.Context) error {
		r := newRand(0)
		for end := time.Now().Add(b.Duration); len(calls) == 0 || time.Now().Before(end); {
			c, began := mixedCall(b.Medium, r), time.Now()
			if err := caller.do(ctx, c); err != nil {
				return err
			}
			calls = append(calls, time.Since(began))
			if err := sleep(ctx, callPause); err != nil {
				return err
			}
		}
		return nil
	})
	err := g.wait()
	for _, some := range seen {
		delays = append(delays, some...)
	}
	return delays, calls, err
}

// growLog lets one log grow to a tenth of --log-megabytes and then to all of it, and adds rows for the memory at each length.
func (b *bench) growLog(ctx context.Context, t *table, w *loggingWorker, s *server) error {
	lengths, written := []int{b.LogMegabytes / 10, b.LogMegabytes}, 0
	oneMegabyte := strings.Repeat(strings.Repeat("x", 99)+"\n", megabyte/100)
	var workerUsed, serverUsed []memory
	for _, length := range lengths {
		b.logf("logs: growing one log to %d MB", length)
		for ; written < length; written++ {
			if err := w.runs[0].printAndAwait(ctx, oneMegabyte, fmt.Sprintf("megabyte %d.", written)); err != nil {
				return err
			}
		}
		workerUsed, serverUsed = append(workerUsed, w.memory()), append(serverUsed, s.memory())
	}
	addGrowth(t, "worker", lengths, workerUsed)
	addGrowth(t, "server", lengths, serverUsed)
	return nil
}

func addGrowth(t *table, program string, lengths []int, used []memory) {
	for i, m := range used {
		name := fmt.Sprintf("%s's memory, with a log of %d MB", program, lengths[i])
		switch {
		case !m.known:
			t.add(name, target{}, notReported)
		case i == 0:
			t.add(name, target{}, megabytes(m.now))
		default: // the garbage collector alone moves it by a few megabytes
			t.add(name, judge("under 10 MB more", m.now < used[0].now+10*megabyte), megabytes(m.now))
		}
	}
}
