package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// probe does one thing to a subject, and says how long it took.
type probe func(context.Context, *subject) (time.Duration, error)

var (
	probeGet    = callProbe(func(s *subject) call { return getTask(s.size.AnyTask(s.r)) })
	probeList   = callProbe(func(s *subject) call { return listTasks(s.size) })
	probeRare   = callProbe(func(s *subject) call { return search(seed.RareWord, s.size.RareHits()) })
	probeCommon = callProbe(func(s *subject) call { return search(seed.CommonWord, int(s.size)/2) })
	probeUpdate = callProbe(func(s *subject) call { return retitle(s.size.OpenTask(s.r), seed.Title(s.r)) })
	probeBoard  = pageProbe(boardPath, `id="card-`)
	probeInbox  = pageProbe(inboxPath, `name="decision" value="accept"`)
)

const (
	boardPath = "/p/" + seed.Project
	inboxPath = "/inbox"
)

func probeCreate(ctx context.Context, s *subject) (time.Duration, error) {
	s.unclaimed++
	return s.time(ctx, createTask(inventTask(s.r)))
}

// probeClaim takes no more tasks than were created, so that a small board never runs out.
func probeClaim(ctx context.Context, s *subject) (time.Duration, error) {
	if s.unclaimed == 0 {
		if _, err := probeCreate(ctx, s); err != nil {
			return 0, err
		}
	}
	s.unclaimed--
	return s.time(ctx, claimNext())
}

func callProbe(next func(*subject) call) probe {
	return func(ctx context.Context, s *subject) (time.Duration, error) { return s.time(ctx, next(s)) }
}

// pageProbe wants a page that has item, once for each thing that it shows.
func pageProbe(path, item string) probe {
	return func(ctx context.Context, s *subject) (time.Duration, error) {
		began := time.Now()
		page, err := s.person.page(ctx, path)
		took := time.Since(began)
		if s.shown[path] = bytes.Count(page, []byte(item)); err == nil && s.shown[path] == 0 {
			err = fmt.Errorf("the page %s has no %s", path, item)
		}
		return took, err
	}
}

const (
	// patience cuts a slow probe's samples short, once it has leastSamples.
	patience     = 20 * time.Second
	leastSamples = 5
)

// p50s gives each subject's median. They take turns, so that noise falls on them alike, after a tenth as many turns to warm up.
func (p probe) p50s(ctx context.Context, samples int, subjects ...*subject) ([]time.Duration, error) {
	times, began := make([][]time.Duration, len(subjects)), time.Now()
	for n := -1 - samples/10; n < samples && (n < leastSamples || time.Since(began) < patience); n++ {
		for i, s := range subjects {
			took, err := p(ctx, s)
			if err != nil {
				return nil, err
			}
			if n >= 0 {
				times[i] = append(times[i], took)
			}
		}
	}
	medians := make([]time.Duration, len(subjects))
	for i := range subjects {
		medians[i] = median(times[i])
	}
	return medians, nil
}
