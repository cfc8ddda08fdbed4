package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

const (
	// waitsAtOnce is how many connections are opened together, so that they fit the kernel's accept queue.
	waitsAtOnce = 250
	// waitTimeout is how long a server may take to hold a wait, or to pass on an answer.
	waitTimeout = 3 * time.Minute
)

// loadedServer is a server with the waiting calls and the browsers that load it.
type loadedServer struct {
	*server
	waiters  []waiter
	browsers *browserSet
	person   session
}

// waits measures how soon an answer reaches its waiting call, on a server that holds many waits, handles and browsers.
func (b *bench) waits(ctx context.Context) (table, error) {
	db, err := b.copyOf(ctx, b.Medium)
	if err != nil {
		return table{}, err
	}
	// Each answer ends a wait and a handle. With these extra ones, the last answer still meets the full load.
	waits, handles := b.Waits+b.Answers, b.Handles+b.Answers
	tokens, err := b.Docket.addAssistants(ctx, db, 1+max(waits, handles)/handlesPerAssistant)
	if err != nil {
		return table{}, err
	}
	var c loadedServer
	// Twice what is needed, since one assistant may use only three quarters of --max-waits.
	if c.server, err = b.Docket.serve(ctx, db, withMetrics, fmt.Sprint("--max-waits=", 2*(waits+b.Browsers))); err != nil {
		return table{}, err
	}
	defer c.stop()
	b.logf("waits: asking %s questions", count(waits))
	if c.waiters, err = askQuestions(ctx, c.server, tokens, waits); err != nil {
		return table{}, err
	}
	b.logf("waits: opening %s handles", count(handles))
	if err := openHandles(ctx, c.server, tokens, db.size, c.waiters, handles); err != nil {
		return table{}, err
	}
	b.logf("waits: signing in %s browsers", count(b.Browsers))
	if c.browsers, err = b.signInBrowsers(ctx, c.server); err != nil {
		return table{}, err
	}
	if c.person, err = c.signIn(ctx, seed.People[0].Email); err != nil {
		return table{}, err
	}

	background := newGroup(ctx)
	t, err := b.timeAnswers(background, c)
	// A failure in the background comes first, since it is why the rest stopped.
	err = cmp.Or(context.Cause(background.ctx), err)
	background.stop()
	return t, err
}

func (b *bench) timeAnswers(background *group, c loadedServer) (table, error) {
	ctx := background.ctx
	b.logf("waits: holding the waits, and opening the pages")
	if err := c.holdAll(background, b.Medium); err != nil {
		return table{}, err
	}
	b.logf("waits: answering %s questions", count(b.Answers))
	if _, err := c.browsers.takeRefreshes(ctx); err != nil {
		return table{}, err
	}
	cpuBefore, _ := c.cpu()
	began, delays := time.Now(), make([]time.Duration, b.Answers)
	// No answer waits for the one before, or a slow server would be given less to do.
	err := inParallel(ctx, b.Answers, func(ctx context.Context, i int) (err error) {
		if err := sleep(ctx, time.Duration(i)*b.Pace); err != nil {
			return err
		}
		delays[i], err = c.answer(ctx, c.waiters[i])
		return err
	})
	if err != nil {
		return table{}, err
	}
	refreshes, err := c.browsers.takeRefreshes(ctx)
	if err != nil {
		return table{}, err
	}
	took, used := time.Since(began), c.memory()
	cpuAfter, cpuKnown := c.cpu()

	t := table{
		title: fmt.Sprintf("%s held waits, %s open handles and %s browsers (%s hidden); %s answers, one every %s",
			count(b.Waits), count(b.Handles), count(b.Browsers), count(b.Hidden), count(b.Answers), b.Pace),
		columns: []string{"figure"},
	}
	p99 := percentile(delays, 99)
	t.add("from answer to return, p50", target{}, millis(median(delays)))
	t.add("from answer to return, p99", judge("under 50 ms", p99 < 50*time.Millisecond), millis(p99))
	t.addMemory("peak resident memory", used.peak, used.known, 700)
	// These show whether quick answers were bought with stale pages.
	if len(refreshes) > 0 {
		var reads, stale []time.Duration
		for _, r := range refreshes {
			reads, stale = append(reads, r.took), append(stale, r.stale)
		}
		t.add("from oldest unseen answer to page, p50", target{}, millis(median(stale)))
		t.add("from oldest unseen answer to page, p99", judge("under 1,000 ms", percentile(stale, 99) < time.Second), millis(percentile(stale, 99)))
		t.note("The browsers read %s pages a second, in %s at p50 and %s at p99.",
			count(float64(len(refreshes))/took.Seconds()), millis(median(reads)), millis(percentile(reads, 99)))
	}
	if n := c.browsers.unreadSince(began); n > 0 {
		t.note("%s browsers read no page meanwhile, and are in no figure.", count(n))
	}
	if cpuKnown {
		t.note("The server kept %s cores busy.", ratio(float64(cpuAfter-cpuBefore)/float64(took)))
	}
	return t, nil
}

// holdAll starts every wait and opens every page. It returns once the server's metrics count them all.
func (c loadedServer) holdAll(background *group, size seed.Size) error {
	held := 0
	for some := range slices.Chunk(c.waiters, waitsAtOnce) {
		for _, w := range some {
			background.start(func(ctx context.Context) error { return w.hold(ctx, c.server) })
		}
		held += len(some)
		if err := c.awaitGauge(background.ctx, "docket_held_waits", held); err != nil {
			return err
		}
	}
	if err := c.browsers.open(background, size); err != nil {
		return err
	}
	return c.awaitGauge(background.ctx, "docket_streams", len(c.browsers.all))
}

func (c loadedServer) awaitGauge(ctx context.Context, name string, least int) error {
	for began := time.Now(); ; {
		m, err := c.metrics(ctx)
		if err != nil || int(m[name]) >= least {
			return err
		}
		if time.Since(began) > waitTimeout {
			return fmt.Errorf("%s stays at %.0f, short of %d", name, m[name], least)
		}
		if err := sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// answer approves with the page's own form, and times from before that is sent until the waiting call has returned.
func (c loadedServer) answer(ctx context.Context, w waiter) (time.Duration, error) {
	ctx, stop := context.WithTimeoutCause(ctx, waitTimeout, errors.New("an answer never reached its wait"))
	defer stop()
	began := time.Now()
	if _, err := c.person.post(ctx, "/q/"+w.question, url.Values{"decision": {"accept"}}); err != nil {
		return 0, err
	}
	select {
	case returned := <-w.returned:
		return returned.Sub(began), nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}
