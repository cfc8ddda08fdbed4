package main

import (
	"context"
	"math/rand/v2"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// fixture is a server of one size, with one assistant and one person, whose calls are timed one at a time.
type fixture struct {
	*server
	size      seed.Size
	assistant *client
	person    session
	r         *rand.Rand
	// unclaimed counts the tasks that were created, less those that were claimed.
	unclaimed int
	// newsSince is the time before the news was made.
	newsSince time.Time
	// shown holds how many cards or questions each page had.
	shown map[string]int
}

func (b *bench) newFixture(ctx context.Context, size seed.Size) (*fixture, error) {
	db, err := b.copyOf(ctx, size)
	if err != nil {
		return nil, err
	}
	tokens, err := b.Docket.addAssistants(ctx, db, 1)
	if err != nil {
		return nil, err
	}
	s := &fixture{size: size, r: newRand(0), shown: map[string]int{}}
	if s.server, err = b.Docket.serve(ctx, db); err != nil {
		return nil, err
	}
	s.assistant = s.client(tokens[0])
	if s.person, err = s.signIn(ctx, seed.People[0].Email); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *fixture) time(ctx context.Context, c call) (time.Duration, error) {
	began := time.Now()
	err := s.assistant.do(ctx, c)
	return time.Since(began), err
}
