package main

import (
	"context"
	"sync"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// audience is the browsers that watch while questions are answered.
type audience struct {
	browsers []*browser

	mu        sync.Mutex
	refreshes []refresh
	since     time.Time // the last takeRefreshes
}

// refresh is one read of a page. stale is the age of the oldest answer that the page lacked until then, since they never pause.
type refresh struct{ took, stale time.Duration }

// signInAudience gives each browser a session of its own. The people take turns, so each has several.
func (b *bench) signInAudience(ctx context.Context, s *server) (*audience, error) {
	a := new(audience)
	for i := range b.Browsers {
		person, err := s.signIn(ctx, seed.People[i%len(seed.People)].Email)
		if err != nil {
			return nil, err
		}
		a.browsers = append(a.browsers, &browser{session: person, hidden: i < b.Hidden, refreshed: a.record})
	}
	return a, nil
}

// open gives four browsers of ten the board, three a task, two their inbox and one the list.
// All are about the one project, so every answer puts every page out of date.
func (a *audience) open(c *group, size seed.Size) error {
	r := newRand(0)
	for i, b := range a.browsers {
		task := "/t/" + seed.Key(size.OpenTask(r))
		pages := [...]string{boardPath, inboxPath, task, boardPath + "/list", boardPath, task, boardPath, inboxPath, task, boardPath}
		if err := b.open(c, pages[i%len(pages)]); err != nil {
			return err
		}
	}
	return nil
}

func (a *audience) record(began, before time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refreshes = append(a.refreshes, refresh{time.Since(began), min(time.Since(before), time.Since(a.since))})
}

// takeRefreshes gives those since the last call.
// It waits for those under way, or the slowest would be left out.
func (a *audience) takeRefreshes(ctx context.Context) (taken []refresh, err error) {
	err = inParallel(ctx, len(a.browsers), func(_ context.Context, i int) error {
		a.browsers[i].finishRead()
		return nil
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	taken, a.refreshes, a.since = a.refreshes, nil, time.Now()
	return taken, err
}

// unreadSince counts the browsers whose pages are older than at.
func (a *audience) unreadSince(at time.Time) (n int) {
	for _, b := range a.browsers {
		if b.finishRead().Before(at) {
			n++
		}
	}
	return n
}
