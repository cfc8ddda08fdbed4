package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// handlesEach is how many open handles each client of rates polls.
const handlesEach = 64

// load is one kind of call, made by every client as fast as it is answered.
type load struct {
	name    string
	server  *server
	clients []*client
	next    func(client int, r *rand.Rand) call
	// least is the target, as a share of the do-nothing tool's rate.
	least  float64
	writes bool

	rounds []round
}

// round is what a load did in one stretch of time.
type round struct {
	calls           int64
	took, cpu       time.Duration
	cpuKnown        bool
	writes, commits float64
}

func (r round) rate() float64 { return float64(r.calls) / r.took.Seconds() }

func (b *bench) rates(ctx context.Context) (table, error) {
	db, err := b.copyOf(ctx, b.Medium)
	if err != nil {
		return table{}, err
	}
	tokens, err := b.addAssistants(ctx, db, b.Clients)
	if err != nil {
		return table{}, err
	}
	docket, err := b.serve(ctx, db, withMetrics)
	if err != nil {
		return table{}, err
	}
	defer docket.stop()
	bare, err := startBare(ctx)
	if err != nil {
		return table{}, err
	}
	defer bare.stop()
	paced, err := startBare(ctx, pacedLikeDocket)
	if err != nil {
		return table{}, err
	}
	defer paced.stop()
	loads, err := newLoads(ctx, db.size, bare, paced, docket, tokens)
	if err != nil {
		return table{}, err
	}
	// The loads take turns, so that a noisy minute falls on them all. Round 0 only warms up.
	length := b.Duration / time.Duration(b.Rounds)
	for n := range b.Rounds + 1 {
		b.say("rates: round %d of %d", n, b.Rounds)
		for _, l := range loads {
			if n == 0 {
				_, err = l.run(ctx, n, length/4)
			} else {
				err = l.measure(ctx, n, length)
			}
			if err != nil {
				return table{}, err
			}
		}
	}
	return b.ratesTable(loads), nil
}

// newLoads has the do-nothing tool first.
func newLoads(ctx context.Context, size seed.Size, bare, paced, docket *server, tokens []string) ([]*load, error) {
	clients, polls := docket.clients(tokens), make([][handlesEach]call, len(tokens))
	err := together(ctx, len(clients), func(ctx context.Context, i int) error {
		r := newRand(i)
		for n := range handlesEach {
			id, err := clients[i].value(ctx, handleOnTask(size.OpenTask(r)))
			if err != nil {
				return err
			}
			polls[i][n] = pollHandle(id)
		}
		return nil
	})
	nothing := toolCall(plain, bareTool, `{}`, `"text":"ok"`)
	return []*load{
		{name: "do-nothing tool", server: bare, clients: bare.clients(tokens),
			next: func(int, *rand.Rand) call { return nothing }},
		// This shows how much of a ratio is owed to a setting that any server could have.
		{name: "the same, " + pacedLikeDocket, server: paced, clients: paced.clients(tokens),
			next: func(int, *rand.Rand) call { return nothing }},
		{name: "get_task", server: docket, clients: clients, least: 0.5,
			next: func(_ int, r *rand.Rand) call { return getTask(size.AnyTask(r)) }},
		{name: "tasks/get", server: docket, clients: clients, least: 0.5,
			next: func(i int, r *rand.Rand) call { return polls[i][r.IntN(handlesEach)] }},
		{name: "create_task", server: docket, clients: clients, least: 0.3, writes: true,
			next: func(_ int, r *rand.Rand) call { return createTask(inventTask(r)) }},
		{name: "add_comment", server: docket, clients: clients, least: 0.3, writes: true,
			next: func(_ int, r *rand.Rand) call { return addComment(size.OpenTask(r), seed.Prose(r, 2)) }},
	}, err
}

// measure adds a round, with what the server's counters gained in it.
func (l *load) measure(ctx context.Context, n int, length time.Duration) (err error) {
	var before, after metrics
	if l.writes {
		if before, err = l.server.metrics(ctx); err != nil {
			return err
		}
	}
	r, err := l.run(ctx, n, length)
	if err == nil && l.writes {
		after, err = l.server.metrics(ctx)
	}
	gained := func(counter string) float64 { return after[counter] - before[counter] }
	r.writes, r.commits = gained("docket_writes_total"), gained("docket_commits_total")
	l.rounds = append(l.rounds, r)
	return err
}

func (l *load) run(ctx context.Context, n int, length time.Duration) (round, error) {
	var calls atomic.Int64
	cpuBefore, _ := l.server.cpu()
	began := time.Now()
	err := together(ctx, len(l.clients), func(ctx context.Context, i int) error {
		for r := newRand(n*len(l.clients) + i); ; {
			if err := l.clients[i].do(ctx, l.next(i, r)); err != nil {
				return err
			}
			if calls.Add(1); time.Since(began) >= length {
				return nil
			}
		}
	})
	took := time.Since(began)
	cpuAfter, known := l.server.cpu()
	return round{calls: calls.Load(), took: took, cpu: cpuAfter - cpuBefore, cpuKnown: known}, err
}

func (b *bench) ratesTable(loads []*load) table {
	t := table{
		title:   fmt.Sprintf("%d clients, from %s tasks; medians of %d rounds", b.Clients, count(b.Medium), b.Rounds),
		columns: []string{"calls/s", "ratio", "server CPU/call", "commits/write"},
	}
	for _, l := range loads {
		var rates, shares, micros []float64
		var writes, commits float64
		for n, r := range l.rounds {
			// Each round is set against the do-nothing tool's of the same moment.
			rates, shares = append(rates, r.rate()), append(shares, r.rate()/loads[0].rounds[n].rate())
			micros = append(micros, float64(r.cpu.Microseconds())/float64(r.calls))
			writes, commits = writes+r.writes, commits+r.commits
		}
		against, cpu, syncs := target{}, notReported, blank
		if l.least > 0 {
			against = judge(fmt.Sprint("ratio at least ", l.least), median(shares) >= l.least)
		}
		if l.rounds[0].cpuKnown {
			cpu = count(median(micros)) + " µs"
		}
		if writes > 0 {
			syncs = ratio(commits / writes)
		} else if l.writes {
			syncs = notReported
		}
		t.add(l.name, against, count(median(rates)), ratio(median(shares)), cpu, syncs)
	}
	t.note("A commit is one sync. Folding the log into the database adds a few for each 16 MB.")
	return t
}
