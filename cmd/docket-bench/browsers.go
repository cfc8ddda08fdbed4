package main

import (
	"context"
	"sync"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

// browserSet is the simulated browsers that keep pages open while questions are answered.
type browserSet struct {
	all []*browser

	mu        sync.Mutex
	refreshes []refresh
	since     time.Time // the last takeRefreshes
}

// refresh is one reload of a page. stale is how long the page had been out of date. Answers come without a pause,
// so that is the time since the server began to read its previous reload.
type refresh struct{ took, stale time.Duration }

// signInBrowsers gives each browser a session of its own. There are more browsers than people, so each person has several.
func (b *bench) signInBrowsers(ctx context.Context, s *server) (*browserSet, error) {
	a := new(browserSet)
	for i := range b.Browsers {
		person, err := s.signIn(ctx, seed.People[i%len(seed.People)].Email)
		if err != nil {
			return nil, err
		}
		a.all = append(a.all, &browser{session: person, hidden: i < b.Hidden, refreshed: a.record})
	}
	return a, nil
}

// open loads a page in each browser: of every ten, four show the board, three a task, two the inbox and one the list.
// All are about the one project, so every answer puts every page out of date.
func (a *browserSet) open(g *group, size seed.Size) error {
	r := newRand(0)
	for i, b := range a.all {
		task := "/t/" + seed.Key(size.OpenTask(r))
		pages := [...]string{boardPath, inboxPath, task, boardPath + "/list", boardPath, task, boardPath, inboxPath, task, boardPath}
		if err := b.open(g, pages[i%len(pages)]); err != nil {
			return err
		}
	}
	return nil
}

func (a *browserSet) record(began, before time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refreshes = append(a.refreshes, refresh{time.Since(began), min(time.Since(before), time.Since(a.since))})
}

// takeRefreshes returns the refreshes since it was last called.
// It waits for those under way, or the slowest would be left out.
func (a *browserSet) takeRefreshes(ctx context.Context) (taken []refresh, err error) {
	err = inParallel(ctx, len(a.all), func(_ context.Context, i int) error {
		a.all[i].finishRead()
		return nil
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	taken, a.refreshes, a.since = a.refreshes, nil, time.Now()
	return taken, err
}

// unreadSince counts the browsers whose pages are older than at.
func (a *browserSet) unreadSince(at time.Time) (n int) {
	for _, b := range a.all {
		if b.finishRead().Before(at) {
			n++
		}
	}
	return n
}
