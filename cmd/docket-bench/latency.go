package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// probe makes one request to a fixture, and returns how long it took.
type probe func(context.Context, *fixture) (time.Duration, error)

var (
	probeGet    = callProbe(func(s *fixture) call { return getTask(s.size.AnyTask(s.r)) })
	probeList   = callProbe(func(s *fixture) call { return listTasks(s.size) })
	probeRare   = callProbe(func(s *fixture) call { return search(seed.RareWord, s.size.RareHits()) })
	probeCommon = callProbe(func(s *fixture) call { return search(seed.CommonWord, int(s.size)/2) })
	probeUpdate = callProbe(func(s *fixture) call { return retitle(s.size.OpenTask(s.r), seed.Title(s.r)) })
	probeBoard  = pageProbe(boardPath, `id="card-`)
	probeSorted = pageProbe(boardPath+"/list?sort=priority&label="+seed.Labels[0], `href="/t/`)
	probeLabel  = callProbe(func(*fixture) call { return listing(`{"label":"`+seed.Labels[0]+`"}`, 0) })
	probeInbox  = pageProbe(inboxPath, ` data-waiting>`)
)

const (
	boardPath = "/p/" + seed.Project
	inboxPath = "/inbox"
)

func probeCreate(ctx context.Context, s *fixture) (time.Duration, error) {
	s.unclaimed++
	return s.time(ctx, createTask(randomTask(s.r)))
}

// probeClaim takes no more tasks than were created, so that a small board never runs out.
func probeClaim(ctx context.Context, s *fixture) (time.Duration, error) {
	if s.unclaimed == 0 {
		if _, err := probeCreate(ctx, s); err != nil {
			return 0, err
		}
	}
	s.unclaimed--
	return s.time(ctx, claimNext())
}

// cardsProbe loads the board with a query.
func cardsProbe(query string) probe { return pageProbe(boardPath+query, `id="card-`) }

func callProbe(next func(*fixture) call) probe {
	return func(ctx context.Context, s *fixture) (time.Duration, error) { return s.time(ctx, next(s)) }
}

// pageProbe loads a page. item is the markup of one card or question, which the page must have at least once.
func pageProbe(path, item string) probe {
	return func(ctx context.Context, s *fixture) (time.Duration, error) {
		began := time.Now()
		page, err := s.person.page(ctx, path)
		took := time.Since(began)
		s.shown[path] = bytes.Count(page, []byte(item))
		if err == nil && s.shown[path] == 0 {
			err = fmt.Errorf("the page %s has no %s", path, item)
		}
		return took, err
	}
}

const (
	// probeTimeLimit ends the sampling of a slow probe early, provided that it has leastSamples.
	probeTimeLimit = 20 * time.Second
	leastSamples   = 5
)

// p50s returns each fixture's median time. It alternates between them, so that noise affects them alike.
// A tenth as many samples are taken first, to warm up, and dropped.
func (p probe) p50s(ctx context.Context, samples int, fixtures ...*fixture) ([]time.Duration, error) {
	times, began := make([][]time.Duration, len(fixtures)), time.Now()
	for n := -1 - samples/10; n < samples && (n < leastSamples || time.Since(began) < probeTimeLimit); n++ {
		for i, s := range fixtures {
			took, err := p(ctx, s)
			if err != nil {
				return nil, err
			}
			if n >= 0 {
				times[i] = append(times[i], took)
			}
		}
	}
	medians := make([]time.Duration, len(fixtures))
	for i := range fixtures {
		medians[i] = median(times[i])
	}
	return medians, nil
}
