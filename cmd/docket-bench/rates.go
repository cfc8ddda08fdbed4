package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"docket/cmd/docket-bench/internal/seed"
)

// handlesEach is how many open handles each client of rates polls.
const handlesEach = 64

// rates measures the throughput of one kind of call at a time.
func (b *bench) rates(ctx context.Context) (table, error) {
	db, err := b.copyOf(ctx, b.Medium)
	if err != nil {
		return table{}, err
	}
	tokens, err := b.Docket.addAssistants(ctx, db, b.Clients)
	if err != nil {
		return table{}, err
	}
	s, err := b.Docket.serve(ctx, db, withMetrics)
	if err != nil {
		return table{}, err
	}
	defer s.stop()
	loads, err := singleCallLoads(ctx, s, db.size, tokens)
	if err != nil {
		return table{}, err
	}
	if err := b.interleave(ctx, "rates", b.Duration, loads); err != nil {
		return table{}, err
	}

	t := table{title: b.loadTitle(), columns: loadColumns}
	for _, l := range loads {
		t.add(l.name, target{}, l.figures()...)
	}
	t.note("A commit is one sync. Checkpoints add a few for each 16 MB of log.")
	return t, nil
}

func (b *bench) loadTitle() string {
	return fmt.Sprintf("%d clients, from %s tasks; medians of %d rounds", b.Clients, count(b.Medium), b.Rounds)
}

func singleCallLoads(ctx context.Context, s *server, size seed.Size, tokens []string) ([]*load, error) {
	clients, polls := s.clients(tokens), make([][handlesEach]call, len(tokens))
	err := inParallel(ctx, len(clients), func(ctx context.Context, i int) error {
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
	return []*load{
		{name: "get_task", server: s, clients: clients,
			next: func(_ int, r *rand.Rand) call { return getTask(size.AnyTask(r)) }},
		{name: "tasks/get", server: s, clients: clients,
			next: func(i int, r *rand.Rand) call { return polls[i][r.IntN(handlesEach)] }},
		{name: "create_task", server: s, clients: clients, writes: true,
			next: func(_ int, r *rand.Rand) call { return createTask(randomTask(r)) }},
		{name: "add_comment", server: s, clients: clients, writes: true,
			next: func(_ int, r *rand.Rand) call { return addComment(size.OpenTask(r), seed.Prose(r, 2)) }},
	}, err
}
