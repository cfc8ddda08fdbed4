package main

import (
	"context"
	"math/rand/v2"
	"time"
)

// load is a stream of calls to one server. Each client makes its next call as soon as the last is answered.
type load struct {
	name    string
	server  *server
	clients []*client
	next    func(client int, r *rand.Rand) call
	// writes is set if the calls write, and the server's counts of writes and commits are wanted.
	writes bool
	// meters give the CPU time of processes that are measured one by one.
	meters []func() (used time.Duration, known bool)

	rounds []round
}

// round is what a load did in one stretch of time.
type round struct {
	calls           int64
	took, cpu       time.Duration
	cpuKnown        bool
	writes, commits float64
	// callsOf has each client's calls, and metered what each of the load's meters gained.
	callsOf []int64
	metered []time.Duration
}

func (r round) rate() float64 { return float64(r.calls) / r.took.Seconds() }

// cpuPerCall is the server's, in microseconds.
func (r round) cpuPerCall() float64 { return float64(r.cpu.Microseconds()) / float64(r.calls) }

// interleave runs the loads one at a time in short rounds, so that a noisy minute affects them all alike.
func (b *bench) interleave(ctx context.Context, part string, each time.Duration, loads []*load) error {
	length := each / time.Duration(b.Rounds)
	b.logf("%s: warming up", part)
	for _, l := range loads {
		if _, err := l.run(ctx, 0, length); err != nil {
			return err
		}
	}
	for n := 1; n <= b.Rounds; n++ {
		b.logf("%s: round %d of %d", part, n, b.Rounds)
		// The order changes, so that no load always runs while the same other one's server is still tidying up.
		for _, i := range newRand(n).Perm(len(loads)) {
			if err := loads[i].measure(ctx, n, length); err != nil {
				return err
			}
		}
	}
	return nil
}

// measure runs round n and records it.
func (l *load) measure(ctx context.Context, n int, length time.Duration) error {
	before, err := l.counters(ctx)
	if err != nil {
		return err
	}
	used := l.readMeters()
	r, err := l.run(ctx, n, length)
	if err != nil {
		return err
	}
	for i, now := range l.readMeters() {
		r.metered = append(r.metered, now-used[i])
	}
	after, err := l.counters(ctx)
	if err != nil {
		return err
	}
	gained := func(counter string) float64 { return after[counter] - before[counter] }
	r.writes, r.commits = gained("docket_writes_total"), gained("docket_commits_total")
	l.rounds = append(l.rounds, r)
	return nil
}

func (l *load) readMeters() (all []time.Duration) {
	for _, meter := range l.meters {
		used, _ := meter()
		all = append(all, used)
	}
	return all
}

func (l *load) counters(ctx context.Context) (metrics, error) {
	if !l.writes {
		return nil, nil
	}
	return l.server.metrics(ctx)
}

// run makes calls for length. Round n makes the same calls in the same order in every run, and to every server.
func (l *load) run(ctx context.Context, n int, length time.Duration) (round, error) {
	callsOf := make([]int64, len(l.clients))
	cpuBefore, _ := l.server.cpu()
	began := time.Now()
	err := inParallel(ctx, len(l.clients), func(ctx context.Context, i int) error {
		r := newRand(n*len(l.clients) + i)
		for {
			if err := l.clients[i].do(ctx, l.next(i, r)); err != nil {
				return err
			}
			callsOf[i]++
			if time.Since(began) >= length {
				return nil
			}
		}
	})
	took := time.Since(began)
	cpuAfter, known := l.server.cpu()
	var calls int64
	for _, made := range callsOf {
		calls += made
	}
	return round{calls: calls, callsOf: callsOf, took: took, cpu: cpuAfter - cpuBefore, cpuKnown: known}, err
}

// loadColumns name what [load.figures] returns.
var loadColumns = []string{"calls/s", "server CPU/call", "commits/write"}

func (l *load) figures() []string {
	var rates, micros []float64
	var writes, commits float64
	for _, r := range l.rounds {
		rates, micros = append(rates, r.rate()), append(micros, r.cpuPerCall())
		writes, commits = writes+r.writes, commits+r.commits
	}
	cpu, syncs := notReported, blank
	if l.rounds[0].cpuKnown {
		cpu = count(median(micros)) + " µs"
	}
	if writes > 0 {
		syncs = ratio(commits / writes)
	} else if l.writes {
		syncs = notReported
	}
	return []string{count(median(rates)), cpu, syncs}
}
